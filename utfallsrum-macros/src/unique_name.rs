//! Names the runtime's slice after the copy of `utfallsrum` that it belongs to.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use utfallsrum_core::collect::vec_of;

/// Gives the `static` in `item` a name of its own, and re-exports it under the written one.
pub(crate) fn expand(item: TokenStream) -> TokenStream {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), env!("CARGO_MANIFEST_DIR")).hash(&mut hasher);
    let unique = format_ident!("UTFALLSRUM_{:X}", hasher.finish());

    let mut tokens: Vec<TokenTree> = vec_of(item);
    let is_static = |token: &TokenTree| crate::tokens::is_word(token, "static");
    let name = tokens.iter().position(is_static).map_or(0, |at| at + 1);
    let written = std::mem::replace(&mut tokens[name], unique.clone().into());
    quote! {
        #(#tokens)*
        pub use self::#unique as #written;
    }
}
