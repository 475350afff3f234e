//! Small questions about raw tokens.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub(super) fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

pub(super) fn is_punct(token: Option<&TokenTree>, c: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == c)
}

pub(super) fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// The tokens before the first `end`, which is consumed too.
pub(super) fn take_until(tokens: impl IntoIterator<Item = TokenTree>, end: char) -> Vec<TokenTree> {
    Vec::from_iter(tokens.into_iter().take_while(|it| !is_punct(Some(it), end)))
}

/// The indices of the tokens that no `<..>` encloses.
pub(super) fn outside_angles(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (0..tokens.len()).filter(move |&index| {
        let token = tokens.get(index);
        let is_arrow = is_punct(tokens[..index].last(), '-');
        if is_punct(token, '<') {
            depth += 1;
        } else if is_punct(token, '>') && !is_arrow {
            depth = depth.saturating_sub(1);
            return false;
        }
        depth == 0
    })
}

/// Whether any of `words` is among the tokens, at any depth.
pub(super) fn mentions(tokens: TokenStream, words: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => words.iter().any(|word| ident == word),
        TokenTree::Group(group) => mentions(group.stream(), words),
        _ => false,
    })
}

/// The tokens as text with normalized spacing, so that reformatting the source changes no id.
pub(super) fn text(tokens: impl IntoIterator<Item = TokenTree>) -> String {
    let mut output = String::new();
    for token in tokens {
        let part = match &token {
            TokenTree::Group(group) => match (group.delimiter(), text(group.stream())) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) => format!("{{{inner}}}"),
                (Delimiter::None, inner) => inner,
            },
            other => other.to_string(),
        };
        let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
        let joins_words = output.ends_with(in_word) && part.starts_with(in_word);
        if output.ends_with([',', ';']) || (joins_words && !output.ends_with('$')) {
            output.push(' ');
        }
        output.push_str(&part);
    }
    output
}
