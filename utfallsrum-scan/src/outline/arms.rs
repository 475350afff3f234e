//! Outlines `match`, `if` and `let .. else`, among which a program's dispatch of subcommands is found.

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprIf, ExprMatch, Local, Pat, Stmt};

use super::attributes::Attributes;
use super::items::Outliner;
use super::patterns::{self, Extent, Selector, Selectors, is_capitalized};
use super::{Kind, Path};
use crate::{Position, Span};

/// An arm of a `match`, or a block that a condition guards.
#[derive(Clone, Debug)]
pub(crate) struct MatchArm {
    /// What the `match` looks at, as [`patterns::subject`] gives it.
    pub(crate) subject: Option<String>,
    pub(crate) selectors: Selectors,
    /// What the arms that it stands in have matched.
    pub(crate) enclosing: Vec<Selector>,
    /// What stands first inside its pattern, if that is a `Some(..)`.
    pub(crate) inside_some: Option<Selector>,
    pub(crate) extent: Extent,
    /// Whether it takes every value of the variants that it names, with no guard.
    pub(crate) takes_all_it_names: bool,
    /// The innermost other arm, or side of an `if`, that it stands in.
    pub(crate) enclosing_branch: Option<Span>,
    /// Whether its body ends in a `return`, an `exit` or a panic.
    pub(crate) leaves: bool,
    /// Whether its body is only a value or a panic, as where the command is handled elsewhere.
    pub(crate) is_placeholder: bool,
    /// The functions that its body calls, if it may match the name of a subcommand.
    pub(crate) calls: Vec<Path>,
    /// Whether its body calls anything, and is not just a value such as a name.
    pub(crate) does_work: bool,
    pub(crate) whole: Span,
    pub(crate) body: Span,
    /// See [`crate::Arm::bindings`].
    pub(crate) bindings: Vec<Span>,
}

impl MatchArm {
    /// The compiler places an `else` that is not written, and the code after an `if`, at its last brace.
    fn without_closing_brace(mut self) -> Self {
        self.body.end.column -= 1;
        self
    }

    fn note_calls(&mut self, visit_body: impl FnOnce(&mut Calls)) {
        let is_text = |selector: &Selector| matches!(selector, Selector::Text(_));
        if self.subject.as_deref() == Some(patterns::SUBCOMMAND)
            || self.selectors.possibly.iter().any(is_text)
        {
            let mut calls = Calls(Vec::new());
            visit_body(&mut calls);
            self.calls = calls.0;
        }
    }
}

impl Outliner<'_> {
    pub(super) fn match_expression(&mut self, expression: &ExprMatch) {
        self.visit_expr(&expression.expr);
        let mut arms = Vec::new();
        for arm in &expression.arms {
            let mut selectors = Selectors::default();
            if self.source.wants_arms && !is_unreachable(&arm.body) {
                selectors = Selectors::of_pattern(&arm.pat);
                let outlined = MatchArm {
                    selectors: selectors.clone(),
                    ..self.arm(&expression.expr, arm.pat.span(), &arm.body)
                };
                let mut outlined = self.with_pattern(outlined, &arm.pat);
                if matches!(arm.pat, Pat::TupleStruct(_) | Pat::Tuple(_)) {
                    // With no variable to bind, the arm's first basic block stands at its first byte.
                    let start = outlined.whole.start;
                    let end = Position {
                        column: start.column + 1,
                        ..start
                    };
                    outlined.bindings.push(Span { start, end });
                }
                outlined.note_calls(|calls| calls.visit_expr(&arm.body));
                // A `cfg` may remove the arm, and so leave its variant to a later one.
                if outlined.extent == Extent::WholeVariant && !arm.attrs.is_empty() {
                    outlined.extent = Extent::Part;
                }
                arms.push(outlined);
            }
            let items = self.collect(|outliner| {
                outliner.inside(
                    selectors,
                    || span_of(&arm.body),
                    |it| visit::visit_arm(it, arm),
                );
            });
            self.push_group(Attributes::new(&arm.attrs).cfg, items);
        }
        self.push_match(arms);
    }

    pub(super) fn if_expression(&mut self, expression: &ExprIf) {
        let condition = &*expression.cond;
        self.visit_expr(condition);
        let mut selectors = Selectors::default();
        if self.source.wants_arms {
            selectors = Selectors::of_condition(condition);
            let block = &expression.then_branch;
            let mut work = Work::default();
            work.visit_block(block);
            let spans = (expression.if_token.span, block.brace_token.span.join());
            let mut arm = self.arm_at(condition, spans, work).without_closing_brace();
            arm.selectors = selectors.clone();
            arm.leaves = block_leaves(block);
            arm.takes_all_it_names = patterns::holds_for_all_it_names(condition);
            arm.note_calls(|calls| calls.visit_block(block));
            let mut otherwise = None;
            match condition {
                Expr::Let(binding) => {
                    arm = self.with_pattern(arm, &binding.pat);
                    let block = expression.else_branch.as_ref().map(|(_, block)| &**block);
                    otherwise = block.and_then(|it| self.else_arm(&binding.pat, &binding.expr, it));
                }
                Expr::MethodCall(call) if call.method == "is_none" => arm.extent = Extent::Absent,
                _ => {}
            }
            self.push_match([arm].into_iter().chain(otherwise).collect());
        }
        let then = &expression.then_branch;
        self.inside(
            selectors,
            || then.brace_token.span.join(),
            |it| it.visit_block(then),
        );
        if let Some((_, otherwise)) = &expression.else_branch {
            let span = || match &**otherwise {
                Expr::If(chained) => chained.then_branch.brace_token.span.join(),
                block => span_of(block),
            };
            self.inside(Selectors::default(), span, |it| it.visit_expr(otherwise));
        }
    }

    /// Outlines the `else` of a `let`, if it has one.
    pub(super) fn let_else(&mut self, local: &Local) {
        if let Some(value) = local.init.as_ref().filter(|_| self.source.wants_arms)
            && let Some((_, block)) = &value.diverge
        {
            self.push_match(Vec::from_iter(self.else_arm(
                &local.pat,
                &value.expr,
                block,
            )));
        }
    }

    /// The `else` after `let Some(x) = subject` is the arm for `None`.
    fn else_arm(&self, pattern: &Pat, subject: &Expr, block: &Expr) -> Option<MatchArm> {
        let is_some =
            matches!(pattern, Pat::TupleStruct(_)) && patterns::extent(pattern) == Extent::Rest;
        let is_plain = matches!(block, Expr::Block(_)) && !is_unreachable(block);
        let is_named =
            matches!(subject, Expr::MethodCall(call) if call.method == "subcommand_matches");
        (is_some && is_plain && !is_named).then(|| MatchArm {
            extent: Extent::Absent,
            ..(self.arm(subject, span_of(block), block)).without_closing_brace()
        })
    }

    /// Keeps the arms if any could be that of a command.
    fn push_match(&mut self, arms: Vec<MatchArm>) {
        let is_of_interest = |arm: &MatchArm| {
            !arm.selectors.possibly.is_empty()
                || (arm.extent == Extent::Absent && arm.subject.is_some())
        };
        if arms.iter().any(is_of_interest) {
            self.push(Kind::Match(arms));
        }
    }

    fn arm(&self, subject: &Expr, start: proc_macro2::Span, body: &Expr) -> MatchArm {
        let mut work = Work::default();
        work.visit_expr(body);
        MatchArm {
            leaves: leaves(body),
            is_placeholder: !work.found || sole_macro(body).is_some_and(gives_up),
            ..self.arm_at(subject, (start, span_of(body)), work)
        }
    }

    fn arm_at(
        &self,
        subject: &Expr,
        (start, body): (proc_macro2::Span, proc_macro2::Span),
        work: Work,
    ) -> MatchArm {
        MatchArm {
            subject: patterns::subject(subject),
            selectors: Selectors::default(),
            enclosing: self.enclosing_selectors.clone(),
            inside_some: None,
            extent: Extent::Part,
            takes_all_it_names: false,
            enclosing_branch: self.enclosing_branch,
            leaves: false,
            is_placeholder: !work.found,
            calls: Vec::new(),
            does_work: work.found,
            whole: self.source.span(start, body),
            body: self.source.span(body, body),
            bindings: Vec::new(),
        }
    }

    fn with_pattern(&self, arm: MatchArm, pattern: &Pat) -> MatchArm {
        let bindings = match pattern {
            Pat::Guard(_) => Vec::new(),
            _ => patterns::bindings(pattern),
        };
        MatchArm {
            inside_some: patterns::inside_some(pattern),
            extent: patterns::extent(pattern),
            takes_all_it_names: patterns::takes_all_it_names(pattern),
            bindings: (bindings.into_iter().map(|it| self.source.span(it, it))).collect(),
            ..arm
        }
    }

    fn inside(
        &mut self,
        selectors: Selectors,
        branch: impl FnOnce() -> proc_macro2::Span,
        visit: impl FnOnce(&mut Self),
    ) {
        let (depth, outer) = (self.enclosing_selectors.len(), self.enclosing_branch);
        self.enclosing_selectors.extend(selectors.always);
        self.enclosing_branch =
            (self.source.wants_arms.then(branch)).map(|it| self.source.span(it, it));
        visit(self);
        self.enclosing_branch = outer;
        self.enclosing_selectors.truncate(depth);
    }
}

/// `Spanned` turns a whole block into tokens, which is slow.
fn span_of(body: &Expr) -> proc_macro2::Span {
    match body {
        Expr::Block(body) => body.block.brace_token.span.join(),
        other => other.span(),
    }
}

fn sole_macro(body: &Expr) -> Option<&syn::Macro> {
    match body {
        Expr::Macro(call) => Some(&call.mac),
        Expr::Block(body) => match body.block.stmts.as_slice() {
            [Stmt::Expr(only, _)] => sole_macro(only),
            [Stmt::Macro(call)] => Some(&call.mac),
            _ => None,
        },
        _ => None,
    }
}

fn is_unreachable(body: &Expr) -> bool {
    sole_macro(body).is_some_and(|call| call.path.is_ident("unreachable"))
}

fn gives_up(call: &syn::Macro) -> bool {
    let names = ["panic", "unimplemented", "bail"];
    (call.path.segments.last()).is_some_and(|last| names.iter().any(|name| last.ident == name))
}

fn leaves(body: &Expr) -> bool {
    match body {
        Expr::Return(_) | Expr::Continue(_) => true,
        Expr::Block(body) => block_leaves(&body.block),
        Expr::Macro(call) => gives_up(&call.mac),
        Expr::Call(call) => matches!(&*call.func, Expr::Path(function)
            if function.path.segments.last().is_some_and(|last| last.ident == "exit")),
        _ => false,
    }
}

fn block_leaves(block: &Block) -> bool {
    match block.stmts.last() {
        Some(Stmt::Expr(last, _)) => leaves(last),
        Some(Stmt::Macro(call)) => gives_up(&call.mac),
        _ => false,
    }
}

/// Collects the paths of the functions that are called.
struct Calls(Vec<Path>);

impl Visit<'_> for Calls {
    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(function) = &*call.func {
            self.0.push((&function.path).into());
        }
        visit::visit_expr_call(self, call);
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
