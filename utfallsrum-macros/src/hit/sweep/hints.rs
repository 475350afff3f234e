//! What a space's guards and `#[each]` lists say about the values of one parameter.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Lit, Pat};
use utfallsrum_core::collect::{flat_vec_of, vec_of};

use crate::arm::Arm;
use crate::borders::conditions;
use crate::each::Each;
use crate::expr::{bare, is_constant, literal, spelling};
use crate::hit::locate;
use crate::tokens::{is_mark, mention, rebuilt_text, source_text};

/// The first and last of each range that one of `u8`'s `is_ascii..` methods accepts.
const ASCII_EDGES: &[u8] = b"\t\r 09AFZafz~\x7f";

/// Expressions that give the runtime's `Hint`s.
#[derive(Default)]
pub(super) struct Hints {
    /// Those in patterns and lists. No border is derived from them.
    pub(super) in_patterns: Vec<TokenStream>,
    pub(super) others: Vec<TokenStream>,
}

impl Hints {
    /// The literals and constants in the conditions and the lists that mention `parameter`.
    pub(super) fn of(arm: &Arm, parameter: &Ident) -> Self {
        let (p, name, mut hints) = (&arm.private, parameter.to_string(), Self::default());
        for class in &arm.classes {
            if let Some(guard) = class.guard.rust() {
                conditions(&mut guard.clone(), &mut |condition| {
                    if mention(condition.to_token_stream(), &name).is_some() {
                        hints.add(p, condition.to_token_stream(), false);
                    }
                });
            }
            for each in class
                .lists
                .iter()
                .filter(|each| mention(each.subject.clone(), &name).is_some())
            {
                hints.add(p, each.subject.clone(), false);
                for case in &each.cases {
                    hints.add(p, case.tokens.clone(), true);
                }
            }
        }
        hints
    }

    fn add(&mut self, p: &TokenStream, tokens: TokenStream, is_pattern: bool) {
        self.add_literals(p, tokens.clone(), is_pattern);
        let Ok(mut expr) = syn::parse2(tokens) else {
            return;
        };
        locate::visit(&mut expr, &mut |part, _| {
            match part {
                // A single capital is more often a generic parameter than a constant.
                Expr::Path(_) if is_constant(part) && spelling(part).len() > 1 => {
                    self.push(code!(#p::Spelling(&#part).hint()), is_pattern);
                }
                Expr::Array(array) => {
                    let digits = array
                        .elems
                        .iter()
                        .map(|item| Some(literal(item)?.to_string()));
                    if let Some(digits) = digits.collect::<Option<Vec<_>>>() {
                        self.push(code!(#p::Hint::List(&[#(#digits),*])), false);
                    }
                }
                _ => {}
            }
            None
        });
    }

    fn add_literals(&mut self, p: &TokenStream, tokens: TokenStream, is_pattern: bool) {
        let tokens = vec_of(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let follows = |distance, mark| at >= distance && is_mark(&tokens[at - distance], mark);
            let hint = match token {
                TokenTree::Group(group) => {
                    let has_patterns =
                        follows(1, '!') || group.delimiter() != Delimiter::Parenthesis;
                    self.add_literals(p, group.stream(), is_pattern || has_patterns);
                    continue;
                }
                TokenTree::Ident(name) if name.to_string().starts_with("is_ascii") => {
                    let edges = ASCII_EDGES.iter().map(|edge| code!(#p::Hint::Byte(#edge)));
                    edges.for_each(|edge| self.push(edge, true));
                    continue;
                }
                // The `0` of `self.0` is no number.
                TokenTree::Literal(_) if follows(1, '.') && !follows(2, '.') => continue,
                TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
                    Lit::Str(text) => code!(Text(#text.as_bytes())),
                    Lit::ByteStr(bytes) => code!(Text(#bytes)),
                    Lit::Char(c) => code!(Char(#c)),
                    Lit::Byte(byte) => code!(Byte(#byte)),
                    Lit::Int(_) | Lit::Float(_) => {
                        let is_operand = |token: &TokenTree| !matches!(token, TokenTree::Punct(_));
                        let is_negative =
                            follows(1, '-') && !(at >= 2 && is_operand(&tokens[at - 2]));
                        let digits = format!("{}{literal}", if is_negative { "-" } else { "" });
                        code!(Digits(#digits))
                    }
                    _ => continue,
                },
                _ => continue,
            };
            self.push(code!(#p::Hint::#hint), is_pattern);
        }
    }

    fn push(&mut self, hint: TokenStream, is_pattern: bool) {
        let list = if is_pattern {
            &mut self.in_patterns
        } else {
            &mut self.others
        };
        let text = hint.to_string();
        if !list.iter().any(|known| known.to_string() == text) {
            list.push(hint);
        }
    }
}

/// The patterns that are values in the lists that split `parameter`, each with its source. It is empty
/// if the patterns show a type that a `_` can vary by itself, and then they are hints.
pub(super) fn pattern_values(arm: &Arm, parameter: &Ident) -> Vec<(TokenStream, String)> {
    let splits = |each: &&Each| {
        parameter == source_text(each.subject.clone()).trim_start_matches(['*', '&'])
    };
    let lists = flat_vec_of(&arm.classes, |class| &class.lists)
        .into_iter()
        .filter(splits);
    let (mut values, mut is_foreign) = (Vec::<(TokenStream, String)>::new(), false);
    for case in flat_vec_of(lists, |each| &each.cases) {
        let patterns = match &case.pattern {
            Pat::Or(either) => vec_of(&either.cases),
            pattern => vec![pattern],
        };
        for pattern in patterns {
            if matches!(pattern, Pat::Lit(_) | Pat::Range(_)) {
                return Vec::new();
            }
            // A pattern that is a value has the syntax of an expression.
            let value = syn::parse2::<Expr>(pattern.to_token_stream());
            let Some(value) = value.ok().filter(|value| is_value(value) && !case.is_never) else {
                continue;
            };
            is_foreign |= !is_variable_by_type(&value);
            let source = rebuilt_text(value.to_token_stream()).replace("::<>", "");
            if !values.iter().any(|(_, known)| *known == source) {
                values.push((value.into_token_stream(), source));
            }
        }
    }
    values.retain(|_| is_foreign);
    values
}

fn is_value(pattern: &Expr) -> bool {
    match bare(pattern) {
        Expr::Lit(_) | Expr::Path(_) | Expr::Unary(_) => true,
        Expr::Reference(inner) => is_value(&inner.expr),
        Expr::Call(variant) => variant.args.iter().all(is_value),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_value),
        Expr::Array(array) => array.elems.iter().all(is_value),
        Expr::Struct(value) => {
            value.dot2_token.is_none() && value.fields.iter().all(|it| is_value(&it.expr))
        }
        _ => false,
    }
}

/// Whether the value is made of literals, `Option`s and slices alone.
fn is_variable_by_type(value: &Expr) -> bool {
    match bare(value) {
        Expr::Path(_) => spelling(value).trim_end_matches("::<>") == "None",
        Expr::Reference(inner) => is_variable_by_type(&inner.expr),
        Expr::Call(variant) => {
            spelling(&variant.func) == "Some" && variant.args.iter().all(is_variable_by_type)
        }
        Expr::Array(array) => array.elems.iter().all(is_variable_by_type),
        other => matches!(other, Expr::Lit(_) | Expr::Unary(_)),
    }
}
