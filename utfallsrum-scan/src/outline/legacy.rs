//! Rewrites what editions 2015 and 2018 allow and syn does not read.

use cargo_metadata::Edition;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use super::tokens::{is_group, is_punct, is_word, outside_angles};

/// Adds the `dyn` before a bare `Fn(..)`, names a trait method's unnamed parameters, and makes
/// raw identifiers of the words that later became keywords.
pub(super) fn modernize(tokens: TokenStream, edition: Edition) -> TokenStream {
    let mut output: Vec<TokenTree> = Vec::new();
    let mut signature_start = None;
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => {
                let mut inner = modernize(group.stream(), edition);
                let signature = signature_start.map_or(&[][..], |start| &output[start..]);
                let with_group = [signature, &[group.clone().into()]].concat();
                // The parameters are the first group after `fn` that is not among the generics.
                let is_next = outside_angles(&with_group).any(|index| index == signature.len());
                if !signature.is_empty() && is_next {
                    inner = name_parameters(inner);
                    signature_start = None;
                }
                let mut rewritten = Group::new(group.delimiter(), inner);
                rewritten.set_span(group.span());
                output.push(rewritten.into());
            }
            TokenTree::Ident(ident) => {
                let word = ident.to_string();
                let next = tokens.peek();
                let before_name = matches!(next, Some(TokenTree::Ident(name)) if name != "as");
                let is_plain_word = match word.as_str() {
                    "async" | "await" | "try" => true,
                    "dyn" => !before_name && !is_punct(next, '\''),
                    _ => false,
                };
                if word == "fn" && before_name {
                    signature_start = Some(output.len());
                }
                if matches!(word.as_str(), "Fn" | "FnMut" | "FnOnce")
                    && is_group(next, Delimiter::Parenthesis)
                {
                    add_missing_dyn(&mut output, &ident);
                }
                output.push(match is_plain_word && edition == Edition::E2015 {
                    true => Ident::new_raw(&word, ident.span()).into(),
                    false => ident.into(),
                });
            }
            other => output.push(other),
        }
    }
    output.into_iter().collect()
}

/// Turns `Box<Fn(u8)>` into `Box<dyn Fn(u8)>`. `before` ends just before `name`.
fn add_missing_dyn(before: &mut Vec<TokenTree>, name: &Ident) {
    let mut start = before.len();
    while let [rest @ .., TokenTree::Punct(first), second] = &before[..start]
        && (first.as_char(), first.spacing()) == (':', Spacing::Joint)
        && is_punct(Some(second), ':')
    {
        let has_segment = matches!(rest.last(), Some(TokenTree::Ident(word)) if word != "dyn");
        start = rest.len() - usize::from(has_segment);
    }
    let previous = before[..start].last();
    let is_type = ['<', '&', '=', ','].iter().any(|&c| is_punct(previous, c))
        || (["mut", "const", "for", "as"].iter()).any(|word| is_word(previous, word))
        || is_punct(start.checked_sub(2).map(|index| &before[index]), '\'')
        || previous.is_none();
    if is_type {
        before.insert(start, Ident::new("dyn", name.span()).into());
    }
}

/// Turns the `fn put(&self, u8)` of a trait into `fn put(&self, _: u8)`.
fn name_parameters(parameters: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = parameters.into_iter().collect();
    let commas = outside_angles(&tokens).filter(|&index| is_punct(tokens.get(index), ','));
    let mut output = Vec::new();
    let mut start = 0;
    for end in commas.map(|comma| comma + 1).chain([tokens.len()]) {
        let parameter = &tokens[start..end];
        let colon = |index: usize| is_punct(parameter.get(index), ':');
        let is_named = (0..parameter.len()).any(|index| {
            is_word(parameter.get(index), "self")
                || (index > 0 && colon(index) && !colon(index - 1) && !colon(index + 1))
        });
        if let (Some(first), false) = (parameter.first(), is_named) {
            output.push(Ident::new("_", first.span()).into());
            output.push(Punct::new(':', Spacing::Alone).into());
        }
        output.extend_from_slice(parameter);
        start = end;
    }
    output.into_iter().collect()
}
