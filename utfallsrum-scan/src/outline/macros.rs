//! Outlines the input of macros and the bodies of `macro_rules!`, without expanding either.

use std::mem;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Attribute, Block};

use super::attributes::{Attributes, included, predicate, unraw};
use super::items::Outliner;
use super::tokens::{
    identifiers, is_group, is_punct, is_word, mentions, strings, take_until, text,
};
use super::{Call, Item, Kind, MacroRules, Sign, Site};
use crate::Origin;
use crate::cfg::Cfg;

/// Macros whose input is data, however much it looks like code.
const QUOTING: [&str; 6] = [
    "quote",
    "quote_spanned",
    "parse_quote",
    "parse_quote_spanned",
    "stringify",
    "format_ident",
];

impl Outliner<'_> {
    /// Outlines a macro call. `among_items` says that it stands where a `mod` could.
    pub(super) fn invocation(&mut self, call: &syn::Macro, among_items: bool) {
        let Some(last) = call.path.segments.last() else {
            return;
        };
        if last.ident == "outcome_spaces" {
            return self.site(&call.path, &call.tokens, call.delimiter.span().close());
        }
        self.macro_call(&last.ident, call.tokens.clone(), among_items);
    }

    pub(super) fn site(&mut self, path: &syn::Path, input: &TokenStream, end: proc_macro2::Span) {
        let span = self.source.span(path.segments[0].ident.span(), end);
        self.push(Kind::Site(Site {
            lines: span.start.line..=span.end.line,
            text: input.to_string().split_whitespace().collect(),
        }));
    }

    pub(super) fn macro_call(&mut self, ident: &Ident, input: TokenStream, among_items: bool) {
        let (name, line) = (unraw(ident), || self.source.line(ident.span()));
        match name.as_str() {
            "include" => self.push(Kind::Include(included(input), line())),
            "cfg_if" => self.branches(cfg_if_branches(input)),
            "cfg_select" => self.branches(cfg_select_branches(input)),
            "hit" | "sweep" => {
                self.push(Kind::Hit(named_class(input.clone())));
                self.loose_tokens(input);
            }
            name if QUOTING.contains(&name) => {}
            _ => self.other_macro(name, input, among_items),
        }
    }

    /// Outlines the call of a macro that the scan has no special knowledge of.
    fn other_macro(&mut self, name: String, input: TokenStream, among_items: bool) {
        let declaring = if among_items {
            input.clone()
        } else {
            TokenStream::new()
        };
        let block = |token: TokenTree| {
            is_group(Some(&token), Delimiter::Brace)
                .then(|| self.source.span(token.span(), token.span()))
        };
        let call = Call {
            name: name.clone(),
            words: identifiers(declaring.clone()),
            strings: strings(declaring),
            blocks: input.clone().into_iter().filter_map(block).collect(),
        };
        if among_items || mentions(input.clone(), &["fn", "use", "match"]) {
            let origin = match &self.origin {
                Origin::MacroBody(_) => self.origin.clone(),
                _ => Origin::MacroInput(name.clone()),
            };
            let items = self.collect(|outliner| outliner.with_origin(origin, input));
            self.push_group(Cfg::MacroKeepsInput(name.clone()), items);
        } else {
            self.loose_tokens(input);
        }
        let repeats = |last: &Item| matches!(&last.kind, Kind::Call(last) if last.name == name);
        if among_items || !call.blocks.is_empty() || !self.items.last().is_some_and(repeats) {
            self.push(Kind::Call(Box::new(call)));
        }
    }

    /// Outlines the branches of `cfg_if!` or `cfg_select!`. Only the first whose predicate holds is
    /// compiled.
    fn branches(&mut self, branches: Vec<(Cfg, TokenStream)>) {
        let mut no_earlier = Cfg::Always;
        for (cfg, body) in branches {
            let items = self.collect(|outliner| outliner.code(body));
            self.push_group(no_earlier.clone().and(cfg.clone()), items);
            no_earlier = no_earlier.and(cfg.negated());
        }
    }

    fn with_origin(&mut self, origin: Origin, tokens: TokenStream) {
        let outer = mem::replace(&mut self.origin, origin);
        self.code(tokens);
        self.origin = outer;
    }

    /// Outlines tokens as statements if they parse, and otherwise with [`Self::loose_tokens`].
    pub(super) fn code(&mut self, tokens: TokenStream) {
        let is_unread =
            |statement: &syn::Stmt| matches!(statement, syn::Stmt::Item(syn::Item::Verbatim(_)));
        match Block::parse_within.parse2(tokens.clone()) {
            Ok(statements) if !statements.iter().any(is_unread) => self.statements(&statements),
            _ => self.loose_tokens(tokens),
        }
    }

    pub(super) fn macro_rules(
        &mut self,
        name: &Ident,
        attributes: &Attributes<'_>,
        rules: TokenStream,
    ) {
        let name = unraw(name);
        let rules: Vec<TokenTree> = rules.into_iter().collect();
        let groups: Vec<&Group> = rules.iter().filter_map(as_group).collect();
        let items = self.collect(|outliner| {
            for rule in groups.chunks_exact(2) {
                let mut items = outliner.collect(|outliner| {
                    outliner.with_origin(Origin::MacroBody(name.clone()), rule[1].stream());
                });
                keep_templates(&mut items, rule[0]);
                outliner.items.extend(items);
            }
        });
        let keeps_input = match groups.as_slice() {
            [_, only] if only.stream().is_empty() => Cfg::Literal(false),
            [_, only] => cfg_on_input(only.stream()),
            _ => Cfg::Always,
        };
        self.push(Kind::MacroRules(Box::new(MacroRules {
            name,
            is_exported: attributes.named("macro_export").next().is_some(),
            keeps_input,
            items,
        })));
    }
}

/// Decides what becomes of each `fn name() $block` among the `items` of a rule with this `matcher`.
fn keep_templates(items: &mut Vec<Item>, matcher: &Group) {
    items.retain_mut(|item| {
        match &mut item.kind {
            Kind::Group(inner) | Kind::Block(_, inner) | Kind::Impl(_, inner) => {
                keep_templates(inner, matcher)
            }
            Kind::Template(name, _) => {
                // Each call spells the function out, and it is listed there.
                if mentions(matcher.stream(), &["fn"]) {
                    return false;
                }
                // With other braces in the input, there is no telling which are the body.
                let written = text(matcher.stream());
                if written.matches(":block").count() != 1 || written.contains('{') {
                    item.kind = Kind::Sign(Sign::BodyFromInput(name.line));
                }
            }
            _ => {}
        }
        true
    });
}

pub(super) fn as_group(token: &TokenTree) -> Option<&Group> {
    match token {
        TokenTree::Group(group) => Some(group),
        _ => None,
    }
}

/// The attributes among `tokens`, but for those with a `$variable` that keeps them from parsing.
pub(super) fn attributes_among(tokens: &[TokenTree]) -> Vec<Attribute> {
    let pairs = tokens.windows(2).filter(|pair| is_punct(pair.first(), '#'));
    let parse = |pair: &[TokenTree]| Attribute::parse_outer.parse2(pair.iter().cloned().collect());
    pairs.flat_map(parse).flatten().collect()
}

/// The `cfg` of a rule that expands to `$( #[cfg(..)] $item )*` or `#[cfg(..)] $item`.
fn cfg_on_input(expansion: TokenStream) -> Cfg {
    let tokens: Vec<TokenTree> = expansion.into_iter().collect();
    match tokens.as_slice() {
        [dollar, TokenTree::Group(repeated), _] if is_punct(Some(dollar), '$') => {
            cfg_on_input(repeated.stream())
        }
        [before @ .., dollar, TokenTree::Ident(_)]
            if is_punct(Some(dollar), '$')
                && before.chunks(2).all(|pair| is_punct(pair.first(), '#')) =>
        {
            Attributes::new(&attributes_among(before)).cfg
        }
        _ => Cfg::Always,
    }
}

fn cfg_if_branches(input: TokenStream) -> Vec<(Cfg, TokenStream)> {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let branches = tokens.split_inclusive(|token| is_group(Some(token), Delimiter::Brace));
    let branch = |branch: &[TokenTree]| {
        let cfg = match attributes_among(branch).first().map(|only| &only.meta) {
            // `cfg_if!` reads `cfg(a, b)` as `all(a, b)`.
            Some(syn::Meta::List(list)) => {
                let parts = &list.tokens;
                predicate(quote::quote!(all(#parts)))
            }
            _ => Cfg::Always,
        };
        Some((cfg, as_group(branch.last()?)?.stream()))
    };
    branches.filter_map(branch).collect()
}

fn cfg_select_branches(input: TokenStream) -> Vec<(Cfg, TokenStream)> {
    let mut tokens = input.into_iter().peekable();
    let mut branches = Vec::new();
    while tokens.peek().is_some() {
        // Up to the `=>`.
        let mut condition = take_until(&mut tokens, '>');
        condition.pop();
        let body = match tokens.next_if(|token| is_group(Some(token), Delimiter::Brace)) {
            Some(TokenTree::Group(body)) => body.stream(),
            _ => TokenStream::from_iter(take_until(&mut tokens, ',')),
        };
        tokens.next_if(|token| is_punct(Some(token), ','));
        branches.push(match is_word(condition.first(), "_") {
            true => (Cfg::Always, body),
            false => (predicate(condition.into_iter().collect()), body),
        });
    }
    branches
}

/// The class in `hit!(class, ..)` or `hit!(space::class, ..)`.
fn named_class(input: TokenStream) -> Option<String> {
    let written = text(take_until(input, ',')).replace("r#", "");
    let class = written.rsplit("::").next()?;
    let is_name = class.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_name && class != "_").then(|| class.to_owned())
}
