//! Walks a function's body, and notes each branch in it.

use std::ops::Range;

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Item, Local, Macro, Stmt, Token};

use super::Branch;
use super::body::Body;
use super::macro_input::{self, Piece};

type Bytes = Range<usize>;

pub(super) struct Found {
    pub(super) branch: Branch,
    /// Its code with the condition that leads to it, where the code alone leaves that out.
    pub(super) longer: Option<String>,
}

pub(super) struct Finder<'a> {
    body: &'a Body<'a>,
    pub(super) found: Vec<Found>,
    /// The branch that the walk is in.
    parent: Option<usize>,
    /// The end of the outermost loop that the walk is in.
    loop_end: Option<usize>,
    /// Where the calls stand whose arguments the walk is in.
    calls: Vec<usize>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(body: &'a Body<'a>) -> Self {
        Self {
            body,
            found: Vec::new(),
            parent: None,
            loop_end: None,
            calls: Vec::new(),
        }
    }

    fn code(&self, bytes: Bytes) -> String {
        self.body.on_one_line(bytes)
    }

    /// Notes a branch that is marked at `place`, and gives its index.
    fn add(&mut self, place: usize, code: String, inside: Bytes) -> usize {
        let branch = Branch {
            place: self.body.position(place),
            code,
            argument_of: self
                .calls
                .iter()
                .filter(|_| self.loop_end.is_none())
                .map(|&at| self.body.position(at))
                .collect(),
            end: self.body.position(self.loop_end.unwrap_or(inside.end)),
            inside: self.body.span(inside),
            parent: self.parent,
            arm_of: None,
            is_bare_closure: false,
        };
        let longer = None;
        self.found.push(Found { branch, longer });
        self.found.len() - 1
    }

    fn within(&mut self, branch: usize, walk: impl FnOnce(&mut Self)) {
        let outer = self.parent.replace(branch);
        walk(self);
        self.parent = outer;
    }

    /// The arguments of the call at `place`. They are evaluated before it, though written after it.
    fn arguments(&mut self, place: Bytes, arguments: &Punctuated<Expr, Token![,]>) {
        self.calls.push(place.start);
        arguments
            .iter()
            .for_each(|argument| self.visit_expr(argument));
        self.calls.pop();
    }

    /// A written side of an `if` or of a `let .. else`. `head` is what leads to it.
    fn side(&mut self, head: &str, block: &Block) {
        if is_unreachable_block(block) {
            return;
        }
        let whole = braced(block);
        let content = self.code(whole.start + 1..whole.end - 1);
        let content = content.trim_end_matches(';');
        let (place, code) = match block.stmts.first() {
            Some(first) => (bytes(first).start, content.to_owned()),
            None => (whole.start, format!("{head} {{}}")),
        };
        let branch = self.add(place, code, up_to_closing_brace(block));
        if !content.is_empty() {
            self.found[branch].longer = Some(format!("{head} {{ {content} }}"));
        }
        self.within(branch, |finder| finder.visit_block(block));
    }

    /// A loop that starts at `start`. `walk_head` walks what is evaluated before each round.
    fn repeat(&mut self, start: usize, block: &Block, walk_head: impl FnOnce(&mut Self)) {
        let (whole, outer) = (braced(block), self.loop_end);
        self.loop_end = outer.or(Some(whole.end));
        walk_head(self);
        if !is_unreachable_block(block) {
            let code = format!("{} {{ .. }}", self.code(start..whole.start));
            // A side of an `if` is marked at its first statement, which this loop may be.
            let around = self.parent.map(|parent| self.found[parent].branch.place);
            let place = match around == Some(self.body.position(start)) {
                true => whole.start,
                false => start,
            };
            let branch = self.add(place, code, up_to_closing_brace(block));
            self.within(branch, |finder| finder.visit_block(block));
        }
        self.loop_end = outer;
    }

    /// Both sides of a `let .. else` in a block that ends at `block_end`. The side where the
    /// pattern matched is the rest of that block.
    fn let_else(&mut self, local: &Local, block_end: usize) -> Option<usize> {
        let init = local.init.as_ref()?;
        let (else_token, otherwise) = init.diverge.as_ref()?;
        let Expr::Block(otherwise) = &**otherwise else {
            return None;
        };
        let start = bytes(&local.let_token).start;
        let head = self.code(start..bytes(else_token).start);
        self.visit_expr(&init.expr);
        self.side(&format!("{head} else"), &otherwise.block);
        Some(self.add(start, head, bytes(&local.semi_token).end..block_end))
    }
}

impl<'ast> Visit<'ast> for Finder<'_> {
    /// A function that is declared in the body has branches of its own.
    fn visit_item(&mut self, _: &'ast Item) {}

    fn visit_block(&mut self, block: &'ast Block) {
        let outer = self.parent;
        for statement in &block.stmts {
            let matched = match statement {
                Stmt::Local(local) => self.let_else(local, up_to_closing_brace(block).end),
                _ => None,
            };
            match matched {
                Some(branch) => self.parent = Some(branch),
                None => self.visit_stmt(statement),
            }
        }
        self.parent = outer;
    }

    fn visit_expr_if(&mut self, node: &'ast syn::ExprIf) {
        self.visit_expr(&node.cond);
        let (start, then) = (bytes(&node.if_token).start, braced(&node.then_branch));
        let head = self.code(start..then.start);
        self.side(&head, &node.then_branch);
        match node.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
            Some(Expr::Block(otherwise)) => {
                self.side(&format!("{head} {{ .. }} else"), &otherwise.block);
            }
            Some(Expr::If(next)) => {
                let head = bytes(&next.if_token).start..braced(&next.then_branch).start;
                let code = format!("else {}", self.code(head.clone()));
                let branch = self.add(head.start, code, head);
                self.within(branch, |finder| finder.visit_expr_if(next));
            }
            // The compiler counts an `else` that is not written at the closing brace before it.
            _ => {
                let code = format!("{head} {{ .. }} else {{}}");
                self.add(then.end - 1, code, then.end - 1..then.end);
            }
        }
    }

    fn visit_expr_match(&mut self, node: &'ast syn::ExprMatch) {
        self.visit_expr(&node.expr);
        let start = bytes(&node.match_token).start;
        let head = self.code(start..node.brace_token.span.open().byte_range().start);
        for arm in &node.arms {
            self.visit_pat(&arm.pat);
            if is_unreachable(&arm.body) {
                continue;
            }
            let whole = bytes(&arm.pat).start..bytes(&arm.body).end;
            let branch = self.add(whole.start, self.code(whole), inside(&arm.body));
            let found = &mut self.found[branch];
            found.branch.arm_of = Some(self.body.position(start));
            found.longer = Some(format!("{head} {{ {} }}", found.branch.code));
            self.within(branch, |finder| finder.visit_expr(&arm.body));
        }
    }

    fn visit_expr_try(&mut self, node: &'ast syn::ExprTry) {
        visit::visit_expr_try(self, node);
        let mark = bytes(&node.question_token);
        let code = self.code(bytes(&node.expr).start..mark.start) + "?";
        self.add(mark.start, code, mark);
    }

    fn visit_expr_binary(&mut self, node: &'ast syn::ExprBinary) {
        if !matches!(node.op, BinOp::And(_) | BinOp::Or(_)) {
            return visit::visit_expr_binary(self, node);
        }
        self.visit_expr(&node.left);
        if !is_unreachable(&node.right) {
            let (operator, right) = (bytes(&node.op), bytes(&node.right));
            let branch = self.add(operator.start, self.code(operator.start..right.end), right);
            self.within(branch, |finder| finder.visit_expr(&node.right));
        }
    }

    fn visit_expr_for_loop(&mut self, node: &'ast syn::ExprForLoop) {
        self.visit_expr(&node.expr);
        self.repeat(bytes(&node.for_token).start, &node.body, |_| {});
    }

    fn visit_expr_while(&mut self, node: &'ast syn::ExprWhile) {
        let condition = |finder: &mut Self| finder.visit_expr(&node.cond);
        self.repeat(bytes(&node.while_token).start, &node.body, condition);
    }

    fn visit_expr_loop(&mut self, node: &'ast syn::ExprLoop) {
        self.repeat(bytes(&node.loop_token).start, &node.body, |_| {});
    }

    fn visit_expr_closure(&mut self, node: &'ast syn::ExprClosure) {
        if !is_unreachable(&node.body) {
            let body = bytes(&node.body);
            let whole = bytes(&node.inputs_begin).start..body.end;
            let branch = self.add(whole.start, self.code(whole), body);
            self.found[branch].branch.is_bare_closure = !matches!(*node.body, Expr::Block(_));
            self.within(branch, |finder| finder.visit_expr(&node.body));
        }
    }

    fn visit_expr_call(&mut self, node: &'ast syn::ExprCall) {
        self.visit_expr(&node.func);
        self.arguments(bytes(&node.func), &node.args);
    }

    fn visit_expr_method_call(&mut self, node: &'ast syn::ExprMethodCall) {
        self.visit_expr(&node.receiver);
        if !initialises_a_static(node) {
            self.arguments(bytes(&node.method), &node.args);
        }
    }

    /// The arguments of `format!`, `vec!` and their like are code too. Those of an assertion decide
    /// no outcome.
    fn visit_macro(&mut self, node: &'ast Macro) {
        let name = last_name(&node.path);
        if name.contains("assert") {
            return;
        }
        // A macro may stop before it has evaluated them, so it is no call that they come before.
        for Piece { arm_start, code } in macro_input::pieces(node) {
            match arm_start.filter(|_| name.starts_with("select") && !is_unreachable(&code)) {
                Some(start) => {
                    let arm = self.add(start, self.code(start..bytes(&code).end), inside(&code));
                    self.within(arm, |finder| finder.visit_expr(&code));
                }
                None => self.visit_expr(&code),
            }
        }
    }
}

/// As in `TABLE.get_or_init(|| ..)`. Which test runs that closure depends on their order, and not
/// on any input.
fn initialises_a_static(call: &syn::ExprMethodCall) -> bool {
    const METHODS: [&str; 3] = ["get_or_init", "get_or_try_init", "call_once"];
    let is_static = |path| !last_name(path).contains(char::is_lowercase);
    METHODS.iter().any(|name| call.method == name)
        && matches!(&*call.receiver, Expr::Path(receiver) if is_static(&receiver.path))
}

fn bytes(node: &impl Spanned) -> Bytes {
    node.span().byte_range()
}

fn braced(block: &Block) -> Bytes {
    block.brace_token.span.join().byte_range()
}

/// A region at a block's closing brace may count the way around the block.
fn up_to_closing_brace(block: &Block) -> Bytes {
    let whole = braced(block);
    whole.start..whole.end - 1
}

fn inside(body: &Expr) -> Bytes {
    match body {
        Expr::Block(body) => up_to_closing_brace(&body.block),
        body => bytes(body),
    }
}

/// Whether the code only says that it cannot run: `unreachable!()`, `unreachable_unchecked()`,
/// `debug_unreachable!()` or `match never {}`.
fn is_unreachable(code: &Expr) -> bool {
    match code {
        Expr::Macro(call) => says_unreachable(&call.mac.path),
        Expr::Call(call) => matches!(&*call.func, Expr::Path(f) if says_unreachable(&f.path)),
        Expr::Match(empty) => empty.arms.is_empty(),
        Expr::Block(code) => is_unreachable_block(&code.block),
        Expr::Unsafe(code) => is_unreachable_block(&code.block),
        _ => false,
    }
}

fn is_unreachable_block(block: &Block) -> bool {
    match block.stmts.as_slice() {
        [Stmt::Expr(only, _)] => is_unreachable(only),
        [Stmt::Macro(only)] => says_unreachable(&only.mac.path),
        _ => false,
    }
}

fn says_unreachable(path: &syn::Path) -> bool {
    const NAMES: [&str; 3] = ["unreachable", "unreachable_unchecked", "debug_unreachable"];
    NAMES.contains(&&*last_name(path))
}

fn last_name(path: &syn::Path) -> String {
    let last = path.segments.last();
    last.map(|last| last.ident.to_string()).unwrap_or_default()
}
