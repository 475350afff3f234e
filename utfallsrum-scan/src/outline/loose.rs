//! Finds items among tokens that do not parse as Rust, such as a macro's body with its
//! `$variables`. It looks for `fn`, `impl`, `mod` and `trait`, and takes the next braces for the
//! body.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::attributes::{Attributes, unraw};
use super::items::Outliner;
use super::macros::{as_group, attributes_among};
use super::recipe::Recipes;
use super::tokens::{is_group, is_punct, is_word, outside_angles, text};
use super::{Function, Impl, Kind, Module, Name, Visibility};
use crate::{Origin, Position};

const KEYWORDS: [&str; 4] = ["fn", "impl", "mod", "trait"];

/// The tokens of what may be an item.
struct Candidate<'a> {
    /// Its attributes and qualifiers.
    before: &'a [TokenTree],
    keyword: &'a TokenTree,
    /// Between the keyword and the body or the end.
    header: &'a [TokenTree],
    body: Option<&'a Group>,
}

impl Outliner<'_> {
    pub(super) fn loose_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let (mut start, mut index) = (0, 0);
        while let Some(token) = tokens.get(index) {
            let rest = &tokens[index + 1..];
            match (token, rest) {
                _ if starts_item(&tokens[index..]) && !is_punct(tokens[..index].last(), '$') => {
                    let candidate = Candidate::new(&tokens[start..index], token, rest);
                    index += candidate.header.len() + usize::from(candidate.body.is_some());
                    start = index + 1;
                    let attributes = attributes_among(candidate.before);
                    self.under(&attributes, |outliner, read| {
                        outliner.loose_item(&candidate, read)
                    });
                }
                (TokenTree::Ident(name), [bang, TokenTree::Group(input), ..])
                    if is_punct(Some(bang), '!') =>
                {
                    let attributes = attributes_among(&tokens[start..index]);
                    self.under(&attributes, |outliner, _| {
                        outliner.macro_call(name, input.stream(), false);
                    });
                    index += 2;
                    start = index + 1;
                }
                (TokenTree::Group(group), _) if !is_punct(tokens[..index].last(), '#') => {
                    let attributes = attributes_among(&tokens[start..index]);
                    if group.delimiter() == Delimiter::Brace {
                        self.under(&attributes, |outliner, _| {
                            outliner.loose_tokens(group.stream())
                        });
                        start = index + 1;
                    } else {
                        self.loose_tokens(group.stream());
                    }
                }
                _ if is_punct(Some(token), ';') || is_punct(Some(token), ',') => start = index + 1,
                _ => {}
            }
            index += 1;
        }
    }

    fn loose_item(&mut self, candidate: &Candidate<'_>, attributes: &Attributes<'_>) {
        let keyword = candidate.keyword.to_string();
        let Position { line, column } = self.source.start(candidate.keyword.span());
        let name = Name {
            text: candidate.name(),
            line,
            column,
            visibility: match candidate.has("pub") {
                true => Visibility::Public,
                false => Visibility::Private,
            },
        };
        let Some(body) = candidate.body else {
            let in_rule = matches!(self.origin, Origin::MacroBody(_));
            // `fn $name() $body` has a body, while `fn name() -> $ty;` has none.
            let ends_in_input = matches!(candidate.header, [.., before, dollar, _]
                if is_punct(Some(dollar), '$') && !is_punct(Some(before), '>'));
            if keyword == "mod" {
                let paths = attributes.paths();
                self.push(Kind::Module(name, Module { paths, items: None }));
            } else if keyword == "fn" && in_rule && ends_in_input {
                let function = self.loose_function(candidate, candidate.keyword.span());
                self.push(Kind::Template(name, Box::new(function)));
            }
            return;
        };
        let items = self.collect(|outliner| {
            outliner.sites(attributes);
            outliner.code(body.stream());
        });
        let kind = match keyword.as_str() {
            "fn" => Kind::Function(
                name,
                Box::new(self.loose_function(candidate, body.span())),
                items,
            ),
            "mod" => {
                let (paths, items) = (attributes.paths(), Some(items));
                Kind::Module(name, Module { paths, items })
            }
            "trait" => Kind::Block(Some(name.text), items),
            _ => {
                let header = candidate.header;
                match syn::parse2(quote::quote!(impl #(#header)* {})) {
                    Ok(item) => Kind::Impl(Box::new(Impl::new(&item, attributes)), items),
                    Err(_) => Kind::Block(Some(impl_label(header)), items),
                }
            }
        };
        self.push(kind);
    }

    fn loose_function(&self, candidate: &Candidate<'_>, body: proc_macro2::Span) -> Function {
        let qualifiers = ["pub", "const", "async", "unsafe", "extern"];
        let is_qualifier =
            |token: &&TokenTree| qualifiers.iter().any(|word| is_word(Some(token), word));
        let first = (candidate.before.iter().find(is_qualifier)).unwrap_or(candidate.keyword);
        let start = candidate.before.first().unwrap_or(first);
        Function {
            spans: self.spans(start.span(), first.span(), body, candidate.has("async")),
            tool: None,
            takes_one_argument: false,
            parameters: Vec::new(),
            is_trivial: false,
            recipes: Recipes::default(),
        }
    }
}

fn starts_item(tokens: &[TokenTree]) -> bool {
    let next = tokens.get(1);
    let has_name = matches!(next, Some(TokenTree::Ident(_)))
        || is_punct(next, '$')
        || is_group(next, Delimiter::Bracket);
    is_word(tokens.first(), "impl")
        || (has_name && KEYWORDS.iter().any(|word| is_word(tokens.first(), word)))
}

impl<'a> Candidate<'a> {
    fn new(before: &'a [TokenTree], keyword: &'a TokenTree, rest: &'a [TokenTree]) -> Self {
        let ends = |&index: &usize| {
            let token = rest.get(index);
            is_group(token, Delimiter::Brace)
                || is_punct(token, ';')
                || (is_word(token, "fn") && starts_item(&rest[index..]))
        };
        let length = outside_angles(rest).find(ends).unwrap_or(rest.len());
        Self {
            before,
            keyword,
            header: &rest[..length],
            body: rest.get(length).and_then(as_group),
        }
    }

    fn has(&self, qualifier: &str) -> bool {
        (self.before.iter()).any(|token| is_word(Some(token), qualifier))
    }

    /// The item's name: an identifier, a `$variable`, or the `[<..>]` of `paste!`.
    fn name(&self) -> String {
        match self.header {
            [TokenTree::Ident(name), ..] => unraw(name),
            [dollar, name, ..] if is_punct(Some(dollar), '$') => format!("${name}"),
            other => text(other.first().cloned()),
        }
    }
}

/// The label of an `impl` whose header has metavariables, such as `<$ty as Display>`.
fn impl_label(header: &[TokenTree]) -> String {
    let outside: Vec<usize> = outside_angles(header).collect();
    let find = |word| (outside.iter().copied()).find(|&index| is_word(header.get(index), word));
    let part = |range: std::ops::Range<usize>| text(header.get(range).unwrap_or_default().to_vec());
    let start = outside.first().copied().unwrap_or(0);
    let end = find("where").unwrap_or(header.len());
    match find("for").filter(|&index| index < end) {
        Some(index) => format!("<{} as {}>", part(index + 1..end), part(start..index)),
        None => part(start..end),
    }
}
