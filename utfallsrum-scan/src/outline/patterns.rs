//! Reads what a pattern or a condition says about the subcommand that it matches.

use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Pat, Token};

use super::types::Path;

/// Something in a pattern that may stand for a subcommand.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selector {
    /// A variant, or a constant.
    Path(Path),
    Text(String),
}

/// How much a pattern takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent {
    /// It is `None`.
    Absent,
    /// Any value that the earlier arms have left: `_`, `other`, `Some((name, matches))`.
    Rest,
    /// Every value of one variant, such as `Add { title }`.
    WholeVariant,
    Part,
}

/// What holds whenever a pattern matches or a condition is true.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selectors {
    /// These have all matched.
    pub(crate) always: Vec<Selector>,
    /// These too, and those in the alternatives of a `|`.
    pub(crate) possibly: Vec<Selector>,
}

impl Selectors {
    fn one(selector: Selector) -> Self {
        Self {
            always: vec![selector.clone()],
            possibly: vec![selector],
        }
    }

    fn and(mut self, other: Self) -> Self {
        self.always.extend(other.always);
        self.possibly.extend(other.possibly);
        self
    }

    fn or(mut self, other: Self) -> Self {
        self.always.retain(|it| other.always.contains(it));
        self.possibly.extend(other.possibly);
        self
    }

    /// `Some`, `None`, `Ok` and `Err` are left out.
    pub(super) fn of_pattern(pattern: &Pat) -> Self {
        let with = |path: &syn::Path, inner: Vec<&Pat>| {
            let is_wrapper = ["Some", "None", "Ok", "Err"]
                .iter()
                .any(|it| path.is_ident(it));
            let own = (!is_wrapper).then(|| Self::one(Selector::Path(path.into())));
            (inner.into_iter().map(Self::of_pattern)).fold(own.unwrap_or_default(), Self::and)
        };
        match pattern {
            Pat::Ident(binding) => match &binding.subpat {
                Some((_, inner)) => Self::of_pattern(inner),
                None if is_capitalized(&binding.ident) => {
                    with(&binding.ident.clone().into(), vec![])
                }
                None => Self::default(),
            },
            Pat::Lit(literal) => Self::of_literal(&literal.lit),
            Pat::Path(unit) => with(&unit.path, Vec::new()),
            Pat::TupleStruct(tuple) => with(&tuple.path, tuple.elems.iter().collect()),
            Pat::Struct(it) => with(
                &it.path,
                it.fields.iter().map(|field| &*field.pat).collect(),
            ),
            Pat::Tuple(it) => {
                (it.elems.iter().map(Self::of_pattern)).fold(Self::default(), Self::and)
            }
            Pat::Guard(inner) => Self::of_pattern(&inner.pat),
            Pat::Paren(inner) => Self::of_pattern(&inner.pat),
            Pat::Reference(inner) => Self::of_pattern(&inner.pat),
            Pat::Or(it) => {
                (it.cases.iter().map(Self::of_pattern).reduce(Self::or)).unwrap_or_default()
            }
            _ => Self::default(),
        }
    }

    fn of_literal(literal: &Lit) -> Self {
        match literal {
            Lit::Str(text) => Self::one(Selector::Text(text.value())),
            _ => Self::default(),
        }
    }

    /// Reads `let`, `matches!` and `== Command::Add`, and clap's `subcommand_matches("add")` and
    /// `subcommand_name() == Some("add")`.
    pub(super) fn of_condition(condition: &Expr) -> Self {
        match condition {
            Expr::Let(binding) if extent(&binding.pat) == Extent::Absent => Self::default(),
            Expr::Let(binding) => {
                Self::of_pattern(&binding.pat).and(Self::of_condition(&binding.expr))
            }
            Expr::Binary(binary) => match binary.op {
                BinOp::And(_) => {
                    Self::of_condition(&binary.left).and(Self::of_condition(&binary.right))
                }
                BinOp::Eq(_) if subject(&binary.left).is_some_and(|it| it == SUBCOMMAND) => {
                    Self::of_name(&binary.right)
                }
                BinOp::Eq(_) => unit_variant(&binary.right)
                    .map_or_else(Self::default, |path| Self::one(Selector::Path(path.into()))),
                BinOp::Or(_) => {
                    let [left, right] =
                        [&binary.left, &binary.right].map(|it| Self::of_condition(it));
                    left.or(right)
                }
                _ => Self::default(),
            },
            Expr::Macro(call) => matches_input(&call.mac)
                .map_or_else(Self::default, |(pattern, _)| Self::of_pattern(&pattern)),
            Expr::MethodCall(call) if call.method == "is_some" => {
                Self::of_condition(&call.receiver)
            }
            Expr::MethodCall(call) if call.method == "subcommand_matches" => {
                call.args.first().map(Self::of_name).unwrap_or_default()
            }
            _ => Self::default(),
        }
    }

    /// `"add"`, `ADD` or either in a `Some`.
    fn of_name(name: &Expr) -> Self {
        match name {
            Expr::Lit(literal) => Self::of_literal(&literal.lit),
            Expr::Path(constant) => Self::one(Selector::Path((&constant.path).into())),
            Expr::Call(some) => some.args.first().map(Self::of_name).unwrap_or_default(),
            _ => Self::default(),
        }
    }
}

/// `Command::Add`, alone or in a `Some`.
fn unit_variant(value: &Expr) -> Option<&syn::Path> {
    match value {
        Expr::Path(it) if is_capitalized(&it.path.segments.last()?.ident) => {
            Some(&it.path).filter(|path| !path.is_ident("None"))
        }
        Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some")) => {
            unit_variant(call.args.first()?)
        }
        Expr::Reference(inner) => unit_variant(&inner.expr),
        _ => None,
    }
}

/// The pattern of a `matches!`, and whether a guard follows it.
fn matches_input(call: &syn::Macro) -> Option<(Pat, bool)> {
    let parse = |input: ParseStream<'_>| {
        input.parse::<Expr>()?;
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let has_guard = input.peek(Token![if]);
        input.parse::<proc_macro2::TokenStream>()?;
        Ok((pattern, has_guard))
    };
    let is_matches = call.path.is_ident("matches");
    is_matches.then(|| call.parse_body_with(parse).ok())?
}

/// Whether a pattern takes every value of the variants that it names, also inside a `Some`.
pub(super) fn takes_all_it_names(pattern: &Pat) -> bool {
    match pattern {
        Pat::TupleStruct(some) if some.path.is_ident("Some") => {
            some.elems.iter().all(takes_all_it_names)
        }
        Pat::Or(it) => it.cases.iter().all(takes_all_it_names),
        Pat::Reference(inner) => takes_all_it_names(&inner.pat),
        Pat::Guard(_) => false,
        _ => matches!(extent(pattern), Extent::WholeVariant | Extent::Absent),
    }
}

/// Whether a condition holds for every value of the variants that it names.
pub(super) fn holds_for_all_it_names(condition: &Expr) -> bool {
    match condition {
        Expr::Let(binding) => takes_all_it_names(&binding.pat),
        Expr::Binary(binary) => matches!(binary.op, BinOp::Eq(_)),
        Expr::MethodCall(call) => call.method == "is_none",
        Expr::Macro(call) => matches_input(&call.mac)
            .is_some_and(|(pattern, has_guard)| !has_guard && takes_all_it_names(&pattern)),
        _ => false,
    }
}

/// The [`subject`] that stands for all of clap's methods which give the subcommand.
pub(crate) const SUBCOMMAND: &str = "subcommand()";

/// What an expression looks at: the last field or variable in it, or [`SUBCOMMAND`].
pub(super) fn subject(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Field(field) => match &field.member {
            syn::Member::Named(name) => Some(name.to_string()),
            syn::Member::Unnamed(_) => None,
        },
        Expr::Path(variable) => variable.path.get_ident().map(ToString::to_string),
        Expr::MethodCall(call) => match call.method.to_string().as_str() {
            "subcommand" | "subcommand_name" | "subcommand_matches" | "remove_subcommand" => {
                Some(SUBCOMMAND.to_owned())
            }
            "as_ref" | "as_mut" | "as_deref" | "clone" | "take" | "unwrap" | "expect"
            | "is_some" | "is_none" => subject(&call.receiver),
            _ => None,
        },
        Expr::Binary(binary) => subject(&binary.left),
        Expr::Let(binding) => subject(&binding.expr),
        Expr::Reference(inner) => subject(&inner.expr),
        _ => None,
    }
}

/// What stands first inside the `Some(..)` that a pattern is, such as `Add` in `Some(Add { .. })`.
pub(super) fn inside_some(pattern: &Pat) -> Option<Selector> {
    match pattern {
        Pat::Guard(inner) => inside_some(&inner.pat),
        Pat::Or(choice) => inside_some(choice.cases.first()?),
        Pat::TupleStruct(some) if some.path.is_ident("Some") => {
            let inner = Selectors::of_pattern(some.elems.first()?);
            inner.possibly.into_iter().next()
        }
        _ => None,
    }
}

pub(super) fn extent(pattern: &Pat) -> Extent {
    let is_rest = |pattern: &Pat| extent(pattern) == Extent::Rest;
    match pattern {
        Pat::Ident(name) if name.ident == "None" => Extent::Absent,
        Pat::Guard(inner) if extent(&inner.pat) == Extent::Absent => Extent::Absent,
        Pat::Ident(name) if name.subpat.is_some() => Extent::Part,
        Pat::Ident(name) if is_capitalized(&name.ident) => Extent::WholeVariant,
        Pat::Ident(_) | Pat::Wild(_) | Pat::Rest(_) => Extent::Rest,
        Pat::Tuple(tuple) if tuple.elems.iter().all(is_rest) => Extent::Rest,
        Pat::Path(_) => Extent::WholeVariant,
        Pat::TupleStruct(it) if it.elems.iter().all(is_rest) && it.path.is_ident("Some") => {
            Extent::Rest
        }
        Pat::TupleStruct(it) if it.elems.iter().all(is_rest) => Extent::WholeVariant,
        Pat::Struct(it) if it.fields.iter().all(|field| is_rest(&field.pat)) => {
            Extent::WholeVariant
        }
        _ => Extent::Part,
    }
}

/// The variables of a pattern. They are assigned only once it has matched, and before any guard.
pub(super) fn bindings(pattern: &Pat) -> Vec<proc_macro2::Span> {
    struct Bindings(Vec<proc_macro2::Span>);

    impl Visit<'_> for Bindings {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            if name.subpat.is_none() && !is_capitalized(&name.ident) {
                self.0.push(name.span());
            }
            visit::visit_pat_ident(self, name);
        }
    }

    let mut found = Bindings(Vec::new());
    found.visit_pat(pattern);
    found.0
}

pub(super) fn is_capitalized(ident: &syn::Ident) -> bool {
    ident.to_string().starts_with(char::is_uppercase)
}
