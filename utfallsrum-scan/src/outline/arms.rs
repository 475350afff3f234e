//! Outlines `match` and `if let`, among which a program's dispatch of subcommands is found.

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprIf, ExprMatch, Local, Pat, Stmt, UnOp};

use super::attributes::Attributes;
use super::items::Outliner;
use super::{Kind, Path};
use crate::Span;

#[derive(Clone, Debug)]
pub(crate) struct MatchArm {
    /// The variants that have matched whenever the arm is taken.
    pub(crate) variants: Vec<Path>,
    /// Those of the arms that it stands in.
    pub(crate) enclosing: Vec<Path>,
    /// Whether it takes every value of its one variant or, with no variant, every value.
    pub(crate) takes_all: bool,
    /// Whether its body calls anything, and is not just a value such as a name.
    pub(crate) does_work: bool,
    /// See [`crate::Arm::is_direct`].
    pub(crate) is_direct: bool,
    pub(crate) whole: Span,
    pub(crate) body: Span,
}

impl Outliner<'_> {
    pub(super) fn match_expression(&mut self, expression: &ExprMatch) {
        self.visit_expr(&expression.expr);
        let is_wanted = self.source.wants_arms
            && (expression.arms.iter()).any(|arm| is_of_interest(&variants(&arm.pat)));
        let is_direct = self
            .direct_matches
            .contains(&std::ptr::from_ref(expression));
        let mut arms = Vec::new();
        for arm in &expression.arms {
            let variants = if is_wanted {
                variants(&arm.pat)
            } else {
                Vec::new()
            };
            if is_wanted && !is_unreachable(&arm.body) {
                let mut work = Work::default();
                work.visit_expr(&arm.body);
                let body = match &*arm.body {
                    Expr::Block(body) => body.block.brace_token.span.join(),
                    other => other.span(),
                };
                let takes_all = takes_all(&arm.pat) && arm.attrs.is_empty();
                arms.push(MatchArm {
                    takes_all,
                    is_direct,
                    ..self.arm(variants.clone(), work, arm.pat.span(), body)
                });
            }
            let items = self.collect(|outliner| {
                outliner.inside(variants, |outliner| visit::visit_arm(outliner, arm));
            });
            self.push_group(Attributes::new(&arm.attrs).cfg, items);
        }
        if is_wanted {
            self.push(Kind::Match(arms));
        }
    }

    pub(super) fn if_expression(&mut self, expression: &ExprIf) {
        self.visit_expr(&expression.cond);
        let variants = bound_variants(&expression.cond);
        if self.source.wants_arms && is_of_interest(&variants) {
            let mut work = Work::default();
            work.visit_block(&expression.then_branch);
            let body = expression.then_branch.brace_token.span.join();
            let arm = self.arm(variants.clone(), work, expression.if_token.span, body);
            self.push(Kind::Match(vec![arm]));
        }
        self.inside(variants, |outliner| {
            outliner.visit_block(&expression.then_branch)
        });
        if let Some((_, otherwise)) = &expression.else_branch {
            self.visit_expr(otherwise);
        }
    }

    fn arm(
        &self,
        variants: Vec<Path>,
        work: Work,
        start: proc_macro2::Span,
        body: proc_macro2::Span,
    ) -> MatchArm {
        MatchArm {
            variants,
            enclosing: self.enclosing_variants.clone(),
            takes_all: false,
            is_direct: false,
            does_work: work.found,
            whole: self.source.span(start, body),
            body: self.source.span(body, body),
        }
    }

    fn inside(&mut self, variants: Vec<Path>, visit: impl FnOnce(&mut Self)) {
        let depth = self.enclosing_variants.len();
        self.enclosing_variants.extend(variants);
        visit(self);
        self.enclosing_variants.truncate(depth);
    }
}

/// The `match` that `body` starts with if it has no guard and only looks at a place, and those
/// that its arms start with in turn.
pub(super) fn direct_matches(body: &Block) -> Vec<*const ExprMatch> {
    match body
        .stmts
        .iter()
        .find(|statement| !matches!(statement, Stmt::Item(_)))
    {
        Some(Stmt::Expr(first, _)) => starting_matches(first),
        Some(Stmt::Local(Local {
            init: Some(first), ..
        })) => starting_matches(&first.expr),
        _ => Vec::new(),
    }
}

fn starting_matches(expression: &Expr) -> Vec<*const ExprMatch> {
    let has_guard = |arm: &syn::Arm| matches!(arm.pat, Pat::Guard(_));
    match expression {
        Expr::Block(inner) => direct_matches(&inner.block),
        Expr::Match(first) if is_place(&first.expr) && !first.arms.iter().any(has_guard) => {
            let nested = first
                .arms
                .iter()
                .flat_map(|arm| starting_matches(&arm.body));
            nested.chain([std::ptr::from_ref(first)]).collect()
        }
        _ => Vec::new(),
    }
}

fn is_place(expression: &Expr) -> bool {
    match expression {
        Expr::Path(_) => true,
        Expr::Field(field) => is_place(&field.base),
        Expr::Reference(reference) => is_place(&reference.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_place(&unary.expr),
        _ => false,
    }
}

fn is_of_interest(variants: &[Path]) -> bool {
    variants.iter().any(|path| path.segments != ["None"])
}

fn is_capitalized(ident: &syn::Ident) -> bool {
    ident.to_string().starts_with(char::is_uppercase)
}

/// The variants that have matched whenever `pattern` has, but for `Some`, `Ok` and `Err`.
fn variants(pattern: &Pat) -> Vec<Path> {
    let with = |path: &syn::Path, inner: Vec<&Pat>| {
        let is_wrapper = ["Some", "Ok", "Err"].iter().any(|name| path.is_ident(name));
        let own = (!is_wrapper).then(|| Path::from(path));
        own.into_iter()
            .chain(inner.into_iter().flat_map(variants))
            .collect()
    };
    match pattern {
        Pat::Ident(binding) => match &binding.subpat {
            Some((_, inner)) => variants(inner),
            None if is_capitalized(&binding.ident) => with(&binding.ident.clone().into(), vec![]),
            None => Vec::new(),
        },
        Pat::Path(unit) => with(&unit.path, Vec::new()),
        Pat::TupleStruct(tuple) => with(&tuple.path, tuple.elems.iter().collect()),
        Pat::Struct(record) => with(
            &record.path,
            record.fields.iter().map(|f| &*f.pat).collect(),
        ),
        Pat::Tuple(tuple) => tuple.elems.iter().flat_map(variants).collect(),
        Pat::Guard(inner) => variants(&inner.pat),
        Pat::Paren(inner) => variants(&inner.pat),
        Pat::Reference(inner) => variants(&inner.pat),
        Pat::Or(choice) => {
            let common = choice.cases.iter().map(variants).reduce(|mut all, case| {
                all.retain(|path| case.contains(path));
                all
            });
            common.unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// The variants that have matched whenever `condition` holds.
fn bound_variants(condition: &Expr) -> Vec<Path> {
    match condition {
        Expr::Let(binding) => variants(&binding.pat),
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [bound_variants(&both.left), bound_variants(&both.right)].concat()
        }
        _ => Vec::new(),
    }
}

fn takes_all(pattern: &Pat) -> bool {
    let is_binding = |pattern: &Pat| match pattern {
        Pat::Ident(binding) => binding.subpat.is_none() && !is_capitalized(&binding.ident),
        other => matches!(other, Pat::Wild(_) | Pat::Rest(_)),
    };
    match pattern {
        Pat::Path(_) => true,
        Pat::TupleStruct(tuple) => tuple.elems.iter().all(is_binding),
        Pat::Struct(record) => record.fields.iter().all(|field| is_binding(&field.pat)),
        other => is_binding(other),
    }
}

fn is_unreachable(body: &Expr) -> bool {
    match body {
        Expr::Macro(call) => call.mac.path.is_ident("unreachable"),
        Expr::Block(body) => match body.block.stmts.as_slice() {
            [Stmt::Expr(only, _)] => is_unreachable(only),
            [Stmt::Macro(call)] => call.mac.path.is_ident("unreachable"),
            _ => false,
        },
        _ => false,
    }
}

/// Looks for a call that does more than build a value.
#[derive(Clone, Copy, Default)]
struct Work {
    found: bool,
}

impl Visit<'_> for Work {
    fn visit_expr(&mut self, expression: &Expr) {
        let builds = |name: &syn::Ident| is_capitalized(name) || name == "from";
        self.found |= match expression {
            Expr::MethodCall(call) => !matches!(*call.receiver, Expr::Lit(_)),
            Expr::Call(call) => !matches!(&*call.func, Expr::Path(function)
                if function.path.segments.last().is_some_and(|last| builds(&last.ident))),
            _ => false,
        };
        if !self.found {
            visit::visit_expr(self, expression);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.found |= !["format", "vec", "matches"]
            .iter()
            .any(|name| call.path.is_ident(name));
    }
}
