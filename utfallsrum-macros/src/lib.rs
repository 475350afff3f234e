//! The procedural macros of `utfallsrum`. Use them through that crate.
//!
//! A declaration expands to a registration and to a local `macro_rules!`, the *dispatcher*, with an
//! arm per class. `hit!` calls the dispatcher, whose arm hands the class and the hit to `expand!`.
//! A hit that no arm takes goes to `route!`, which picks the space or reports the mistake.

/// `quote!` with the hygiene of `macro_rules!`, so that no local meets one of the user's.
macro_rules! code {
    ($($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*)
    };
}

mod arm;
mod attribute;
mod borders;
mod contract;
mod declaration;
mod each;
mod expr;
mod header;
mod hit;
mod pattern;
mod route;
mod spelling;
mod tokens;
mod unique_name;
mod variables;

use proc_macro::TokenStream;

#[proc_macro_attribute]
#[expect(missing_docs, reason = "documented where `utfallsrum` re-exports it")]
pub fn outcome_space(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(arguments.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn declare(input: TokenStream) -> TokenStream {
    declaration::expand_items(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    let expansion = hit::expand(input.into());
    expansion.unwrap_or_else(tokens::error_expression).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn route(input: TokenStream) -> TokenStream {
    let expansion = route::expand(input.into());
    expansion.unwrap_or_else(tokens::error_expression).into()
}

/// Borrows a receiver again after its call. No type shows whether the output still holds it, so the
/// borrow checker reports that, and its note about this macro's name carries the advice.
#[doc(hidden)]
#[proc_macro]
pub fn if_the_output_borrows_self_then_read_self_in_old(input: TokenStream) -> TokenStream {
    hit::borrow_again(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn with_unique_name(input: TokenStream) -> TokenStream {
    unique_name::expand(input.into()).into()
}
