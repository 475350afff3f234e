//! Small questions about raw tokens.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;
use syn::ext::IdentExt;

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

/// The identifiers among the tokens, but for those in braces. They are sorted and distinct.
pub(super) fn identifiers(tokens: TokenStream) -> Vec<String> {
    let (mut words, mut streams) = (Vec::new(), vec![tokens]);
    while let Some(stream) = streams.pop() {
        for token in stream {
            match token {
                TokenTree::Ident(ident) => words.push(ident.unraw().to_string()),
                TokenTree::Group(it) if it.delimiter() != Delimiter::Brace => {
                    streams.push(it.stream())
                }
                _ => {}
            }
        }
    }
    words.sort_unstable();
    words.dedup();
    words
}

/// The values of the string literals among the tokens, but for those in braces.
pub(super) fn strings(tokens: TokenStream) -> Vec<String> {
    let mut texts = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Literal(literal) => {
                if let Lit::Str(text) = Lit::new(literal) {
                    texts.push(text.value());
                }
            }
            TokenTree::Group(it) if it.delimiter() != Delimiter::Brace => {
                texts.extend(strings(it.stream()))
            }
            _ => {}
        }
    }
    texts
}

/// The string literals in a file that may be paths, each with whether it is in the input of
/// `include_str!`, `include_dir!` or another macro with such a name.
pub(crate) fn path_literals(text: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    let mut streams = Vec::from_iter(text.parse::<TokenStream>().map(|all| (all, false)));
    while let Some((stream, is_included)) = streams.pop() {
        let tokens = Vec::from_iter(stream);
        for (index, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                let includes = matches!(&tokens[..index], [.., name, bang]
                    if is_punct(Some(bang), '!') && name.to_string().starts_with("include_"));
                streams.push((group.stream(), is_included || includes));
            } else {
                found.extend(
                    strings(token.clone().into())
                        .pop()
                        .map(|it| (it, is_included)),
                );
            }
        }
    }
    found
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
