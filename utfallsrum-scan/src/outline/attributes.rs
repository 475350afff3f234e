//! Reads attributes, with each `cfg_attr` unfolded.

use std::borrow::Cow;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token};

use super::tokens::{is_punct, mentions};
use super::{Doc, Included};
use crate::cfg::Cfg;

/// The attributes that turn a function into a test.
const TEST_ATTRIBUTES: [&str; 7] = [
    "test",
    "bench",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "wasm_bindgen_test",
];

/// A predicate with a macro's `$variable` in it. The code under it counts as built, and is
/// measured.
const UNKNOWN: Cfg = Cfg::Literal(true);

/// The attributes and the tools that leave a function's coverage counters as they are.
const HARMLESS: [&str; 19] = [
    "allow",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "diagnostic",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "inline",
    "link_section",
    "must_use",
    "no_mangle",
    "outcome_space",
    "rustfmt",
    "target_feature",
    "track_caller",
    "warn",
];

/// The attributes of one item.
pub(super) struct Attributes<'a> {
    /// When the item is compiled.
    pub(super) cfg: Cfg,
    /// The other attributes, and when each applies.
    others: Vec<(Cfg, Cow<'a, Meta>)>,
}

impl<'a> Attributes<'a> {
    pub(super) fn new(attributes: &'a [Attribute]) -> Self {
        let mut all = Self {
            cfg: Cfg::Always,
            others: Vec::new(),
        };
        for attribute in attributes {
            all.add(Cfg::Always, Cow::Borrowed(&attribute.meta));
        }
        all
    }

    fn add(&mut self, when: Cfg, meta: Cow<'a, Meta>) {
        let required = match &*meta {
            Meta::List(list) if list.path.is_ident("cfg") => predicate(list.tokens.clone()),
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let mut parts = arguments(list.tokens.clone()).into_iter();
                let when = when.and(parts.next().map_or(UNKNOWN, predicate));
                for meta in parts.filter_map(|part| syn::parse2(part).ok()) {
                    self.add(when.clone(), Cow::Owned(meta));
                }
                return;
            }
            _ if TEST_ATTRIBUTES.iter().any(|name| is_named(&meta, name)) => Cfg::Test,
            _ => return self.others.push((when, meta)),
        };
        let required = match when {
            Cfg::Always => required,
            // A function under `cfg_attr(x, test)` is written as a test, whether `x` holds or not.
            // Only `cfg_attr(test, test)` means to ship it too.
            _ if required == Cfg::Test && when != Cfg::Test && !is_named(&meta, "cfg") => required,
            when => Cfg::Any(vec![when.negated(), required]),
        };
        self.cfg = std::mem::replace(&mut self.cfg, Cfg::Always).and(required);
    }

    /// The attributes whose path ends in `name`.
    pub(super) fn named(&self, name: &'static str) -> impl Iterator<Item = &Meta> {
        let all = self.others.iter().map(|(_, meta)| &**meta);
        all.filter(move |meta| is_named(meta, name))
    }

    /// The arguments of all attributes whose path ends in `name`.
    pub(super) fn arguments(&self, name: &'static str) -> impl Iterator<Item = TokenStream> {
        let lists = self.named(name).filter_map(|meta| meta.require_list().ok());
        lists.flat_map(|list| arguments(list.tokens.clone()))
    }

    /// The name of the first attribute that may leave a function without a coverage counter: a
    /// macro, `automatically_derived`, `coverage` or `naked`.
    pub(super) fn hiding_counters(&self) -> Option<String> {
        self.others.iter().find_map(|(_, meta)| {
            let segments = &meta.path().segments;
            let name = match meta.require_list() {
                Ok(inner) if segments[0].ident == "unsafe" => setting(inner.tokens.clone())?.0,
                _ if HARMLESS.iter().any(|name| segments[0].ident == name) => return None,
                _ => unraw(&segments.last()?.ident),
            };
            (!HARMLESS.contains(&name.as_str())).then_some(name)
        })
    }

    pub(super) fn derives(&self, names: &[&str]) -> bool {
        self.arguments("derive").any(|path| mentions(path, names))
    }

    /// Each `#[path]`, and when it applies.
    pub(super) fn paths(&self) -> Vec<(Cfg, String)> {
        let paths = self.others.iter().filter(|(_, it)| is_named(it, "path"));
        let value = |meta: &Meta| string(&meta.require_name_value().ok()?.value);
        (paths.filter_map(|(when, meta)| Some((when.clone(), value(meta)?)))).collect()
    }

    /// The documentation, if it may declare a space.
    pub(super) fn docs(&self, file_mentions_spaces: bool) -> Option<Vec<Doc>> {
        let values = || self.named("doc").flat_map(Meta::require_name_value);
        let may_declare = values().any(|doc| match &doc.value {
            Expr::Macro(_) => true,
            value => {
                file_mentions_spaces
                    && string(value).is_some_and(|text| text.contains("outcome_space"))
            }
        });
        let doc = |value: &Expr| match value {
            Expr::Macro(call) if call.mac.path.is_ident("include_str") => {
                Some(Doc::File(included(call.mac.tokens.clone())))
            }
            other => string(other).map(Doc::Text),
        };
        may_declare.then(|| values().filter_map(|pair| doc(&pair.value)).collect())
    }
}

fn is_named(meta: &Meta, name: &str) -> bool {
    ends_in(meta.path(), name)
}

pub(super) fn ends_in(path: &syn::Path, name: &str) -> bool {
    (path.segments.last()).is_some_and(|segment| segment.ident == name)
}

pub(super) fn unraw(ident: &Ident) -> String {
    ident.unraw().to_string()
}

fn string(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// Splits tokens at the commas that no bracket encloses.
fn arguments(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let parts = tokens.split(|token| is_punct(Some(token), ','));
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(|part| part.iter().cloned().collect()).collect()
}

/// Splits `name`, `name = value` or `name(value)` into the name and the tokens of the value.
pub(super) fn setting(argument: TokenStream) -> Option<(String, TokenStream)> {
    let mut tokens = argument.into_iter();
    let Some(TokenTree::Ident(name)) = tokens.next() else {
        return None;
    };
    let value = match tokens.next() {
        Some(TokenTree::Group(group)) => group.stream(),
        _ => tokens.collect(),
    };
    Some((unraw(&name), value))
}

pub(super) fn string_value(tokens: TokenStream) -> Option<String> {
    Some(syn::parse2::<LitStr>(tokens).ok()?.value())
}

/// Reads the tokens between the parentheses of `cfg(..)`.
pub(super) fn predicate(tokens: TokenStream) -> Cfg {
    let Some((name, value)) = arguments(tokens).pop().and_then(setting) else {
        return UNKNOWN;
    };
    let parts = || Vec::from_iter(arguments(value.clone()).into_iter().map(predicate));
    match (name.as_str(), string_value(value.clone())) {
        ("all", _) => Cfg::All(parts()),
        ("any", _) => Cfg::Any(parts()),
        ("not", _) if value.to_string().contains('$') => UNKNOWN,
        ("not", _) => predicate(value).negated(),
        ("feature", Some(feature)) => Cfg::Feature(feature),
        (_, Some(text)) => Cfg::Option(format!("{name}=\"{text}\"")),
        _ if !value.is_empty() => UNKNOWN,
        ("test" | "doctest", _) => Cfg::Test,
        ("true" | "false", _) => Cfg::Literal(name == "true"),
        _ => Cfg::Option(name),
    }
}

/// Reads the input of `include!` or `include_str!`.
pub(super) fn included(tokens: TokenStream) -> Included {
    let parse = |tokens: &TokenStream| -> Vec<Expr> {
        let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.clone());
        list.into_iter().flatten().collect()
    };
    // The name in `env!("NAME")`.
    let variable = |part: &Expr| match part {
        Expr::Macro(call) => string(parse(&call.mac.tokens).first()?),
        _ => None,
    };
    let mut parts = parse(&tokens);
    if let [Expr::Macro(call)] = parts.as_slice()
        && ends_in(&call.mac.path, "concat")
    {
        parts = parse(&call.mac.tokens);
    }
    let joined = |parts: &[Expr]| parts.iter().map(string).collect::<Option<String>>();
    let path = match parts.first().and_then(variable).as_deref() {
        Some("OUT_DIR") => Some(Included::Generated),
        Some("CARGO_MANIFEST_DIR") => joined(&parts[1..]).map(Included::InPackage),
        _ => (joined(&parts).filter(|path| !path.is_empty())).map(Included::Beside),
    };
    path.unwrap_or(Included::Unknown)
}

/// The attributes of `$value` if it is one of these variants of `$ty`. syn has no accessor for them.
macro_rules! attributes_of {
    ($value:ident, $ty:ident: $($variant:ident)*) => {
        match $value {
            $(syn::$ty::$variant(inner) => &inner.attrs,)*
            _ => &[],
        }
    };
}

/// The attributes of the items that are outlined, but for functions.
pub(super) fn item_attributes(item: &syn::Item) -> &[Attribute] {
    attributes_of!(item, Item: Const Static Mod Impl Trait Struct Union Enum Type Use ExternCrate Macro)
}

/// The attributes of the expressions that can be statements under a `cfg`.
pub(super) fn statement_attributes(expression: &Expr) -> &[Attribute] {
    attributes_of!(expression, Expr: Block Unsafe If Match ForLoop While Loop Call MethodCall Macro Return)
}
