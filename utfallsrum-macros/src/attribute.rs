//! `#[outcome_space]`: puts the declarations at the top of the item's body, and leaves the rest of
//! the item as the tokens that it was.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{quote, ToTokens};
use syn::Error;
use utfallsrum_core::collect::{flat_vec_of, vec_of};

use crate::declaration::{self, Expansion, Form};
use crate::tokens::{is_mark, is_word, regrouped};

pub(crate) fn expand(mut arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut head = take_stacked(item, &mut arguments);
    let is_keyword = |token: &TokenTree| is_word(token, "mod") || is_word(token, "fn");
    let name = head.iter().skip_while(|token| !is_keyword(token)).nth(1);
    let (Some(name), Some(body)) = (name.map(ToString::to_string), head.last().and_then(body))
    else {
        let message = "this attribute goes on an inline module or a test function; \
                       in a file, write `outcome_spaces! { .. }`";
        let error = Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#error #(#head)*);
    };

    match declaration::expand(arguments, quote!(::utfallsrum), &Form::Attribute(name)) {
        Expansion::Split(krate, variants) => {
            let [holding, failing] = variants.map(|(predicate, arguments)| {
quote!(#[cfg_attr(#predicate, #krate::outcome_space(#arguments))])
});
            quote!(#holding #failing #(#head)*)
        }
        Expansion::Items(items) => {
            head.pop();
            let refusal = refuse_file_module(&body);
            let items = quote!(#refusal #items);
            head.push(regrouped(&body, prepend(items, body.stream())));
            head.into_iter().collect()
        }
    }
}

/// Moves the arguments of the other `#[outcome_space]`s on the item to `arguments`.
fn take_stacked(item: TokenStream, arguments: &mut TokenStream) -> Vec<TokenTree> {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in item {
        let stacked = match (kept.last(), &token) {
            (Some(pound), TokenTree::Group(attribute)) if is_mark(pound, '#') => {
                arguments_of_space(attribute)
            }
            _ => None,
        };
        match stacked {
            Some(stacked) => {
                kept.pop();
                arguments.extend(quote!(; #stacked));
            }
            None => kept.push(token),
        }
    }
    kept
}

fn arguments_of_space(attribute: &Group) -> Option<TokenStream> {
    match vec_of(attribute.stream()).as_slice() {
        [.., name, TokenTree::Group(list)] if is_word(name, "outcome_space") => Some(list.stream()),
        [TokenTree::Group(forwarded)] => arguments_of_space(forwarded),
        _ => None,
    }
}

fn body(last: &TokenTree) -> Option<Group> {
    match last {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.clone()),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            body(&group.stream().into_iter().last()?)
        }
        _ => None,
    }
}

/// Rust lets no attribute macro have `mod name;` in its input, and its own error names no remedy.
fn refuse_file_module(body: &Group) -> Option<TokenStream> {
    let tokens = vec_of(body.stream());
    let is_file = |three: &&[TokenTree]| is_mark(&three[2], ';') && is_word(&three[0], "mod");
    let module = &tokens.windows(3).find(is_file)?[1];
    let message =
        "Rust allows no `mod name;` under an attribute macro; remove the attribute, and write \
                   `outcome_spaces! { .. }` above this line";
    Some(Error::new(module.span(), message).into_compile_error())
}

/// Inner attributes and docs must stay first.
fn prepend(mut items: TokenStream, body: TokenStream) -> TokenStream {
    let tokens = vec_of(body.clone());
    let is_inner = |three: &&[TokenTree]| is_mark(&three[0], '#') && is_mark(&three[1], '!');
    let inner = 3 * tokens.chunks_exact(3).take_while(is_inner).count();
    if inner == 0 {
        body.to_tokens(&mut items);
        return items;
    }
    let (attributes, rest) = tokens.split_at(inner);
    let rest = TokenStream::from_iter(flat_vec_of(rest, crate::tokens::keep_operand));
    quote!(#(#attributes)* #items #rest)
}
