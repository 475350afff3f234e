//! Finds the call of the declared function in an expression.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprPath, Item, Macro, Pat, Token, Type};
use utfallsrum_core::collect::vec_of;

use crate::expr::{bare, operator};
use crate::header::Header;

/// Macros that are known to evaluate their arguments once, in place. Any other may put them in a closure.
const PLAIN_MACROS: [&str; 5] = ["dbg", "format", "matches", "pin", "vec"];

/// Where a call stands in a hit, from the most that is known of it to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Context {
    /// It surely runs, and the hit looks at its output itself, as in `f(x).len() == 2`.
    Direct,
    /// It runs at most once.
    Once,
    /// In a closure, a loop or an async block: any number of times, and perhaps on another thread.
    Repeated,
    /// In an unknown macro or a `const` block, which may do anything with its tokens.
    Opaque,
}

impl Context {
    pub(super) fn repeats(self) -> bool {
        self >= Self::Repeated
    }
}

/// The function that a call or a declaration names.
pub(crate) struct Callee {
    /// The names in its path. `<T as Trait>::f` has those of `T::f`.
    pub(crate) segments: Vec<String>,
    is_method_call: bool,
    /// The number of arguments, the receiver included, where that is known.
    arity: Option<usize>,
}

/// How well a call fits a declared path, best first. This only picks the call: the expansion then
/// has the compiler prove that it is of the declared function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    SamePath,
    LongerOrShorterPath,
    Method,
    MethodOfOtherArity,
    SameName,
}

impl Callee {
    pub(crate) fn new(segments: Vec<String>, arity: Option<usize>) -> Self {
        Self {
            segments,
            is_method_call: false,
            arity,
        }
    }

    pub(crate) fn of_path(path: &ExprPath, arity: Option<usize>) -> Self {
        let name = |segment: &syn::PathSegment| segment.ident.unraw().to_string();
        let mut segments = vec_of(path.path.segments.iter().map(name));
        let qualified = path.qself.as_ref().map(|q| (&*q.ty, q.position));
        match qualified {
            Some((Type::Path(ty), own)) => {
                let mut owner = vec_of(ty.path.segments.iter().map(name));
                owner.extend_from_slice(&segments[own..]);
                segments = owner;
            }
            // The type has no name, as in `<[_]>::first`, but the function may still be a method.
            Some((_, 0)) => segments.insert(0, String::new()),
            _ => {}
        }
        Self::new(segments, arity)
    }

    fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Await(awaited) if !matches!(*awaited.base, Expr::Await(_)) => {
                Self::of(&awaited.base)
            }
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(path) => Some(Self::of_path(path, None)),
                _ => None,
            },
            Expr::MethodCall(call) => Some(Self {
                segments: vec![call.method.unraw().to_string()],
                is_method_call: true,
                arity: Some(call.args.len() + 1),
            }),
            _ => None,
        }
    }

    fn likeness(&self, declared: &Self) -> Option<Likeness> {
        let (ours, theirs) = (&self.segments, &declared.segments);
        Some(match self.is_method_call {
            _ if ours.last() != theirs.last() => return None,
            true if theirs.len() == 1 => return None,
            true if declared.arity.is_none() || declared.arity == self.arity => Likeness::Method,
            true => Likeness::MethodOfOtherArity,
            false if ours == theirs => Likeness::SamePath,
            false if ours.ends_with(theirs) || theirs.ends_with(ours) => {
                Likeness::LongerOrShorterPath
            }
            false => Likeness::SameName,
        })
    }
}

/// Of these pairs of a call and a declared function, the positions of those that are most alike.
pub(crate) fn closest<'a>(pairs: impl Iterator<Item = (&'a Callee, &'a Callee)>) -> Vec<usize> {
    let ranks = vec_of(pairs.map(|(call, declared)| call.likeness(declared)));
    let best = ranks.iter().filter_map(|rank| *rank).min();
    vec_of((0..ranks.len()).filter(|&at| best.is_some() && ranks[at] == best))
}

/// Whether the expression is a call and nothing more, `.await` included.
pub(crate) fn is_call(expr: &Expr) -> bool {
    Callee::of(bare(expr)).is_some()
}

/// Every call, outermost and leftmost first.
pub(crate) fn calls(expr: &mut Expr) -> Vec<Callee> {
    let mut calls = Vec::new();
    visit(expr, &mut |part, _| {
        calls.extend(Callee::of(part));
        None
    });
    calls
}

/// The context of each of the [`calls`].
pub(super) fn contexts(expr: &mut Expr) -> Vec<Context> {
    let mut contexts = Vec::new();
    visit(expr, &mut |part, context| {
        contexts.extend(Callee::of(part).map(|_| context));
        None
    });
    contexts
}

/// The positions among [`calls`] of those that are most like the declared function.
pub(super) fn best(expr: &mut Expr, header: &Header, function: &ExprPath) -> Vec<usize> {
    let declared = Callee::of_path(function, header.parameters.as_ref().map(Vec::len));
    closest(calls(expr).iter().map(|call| (call, &declared)))
}

/// Like [`best`], for a described class, where no types confirm the call. It leaves out a call such as
/// `Other::new()` under `fn = Stack::new`.
pub(super) fn shown(expr: &mut Expr, header: &Header, function: &ExprPath) -> Vec<usize> {
    let mut orders = best(expr, header, function);
    orders.retain(|&order| !is_far(expr, order, function));
    orders
}

/// Whether the call at this position among [`calls`] shares only its name with the declared function.
pub(super) fn is_far(expr: &mut Expr, order: usize, function: &ExprPath) -> bool {
    calls(expr)[order].likeness(&Callee::of_path(function, None)) == Some(Likeness::SameName)
}

/// Replaces a call, given its position among [`calls`].
pub(super) fn replace(
    expr: &mut Expr,
    order: usize,
    with: &mut dyn FnMut(&Expr, Context) -> TokenStream,
) {
    let mut orders = 0..;
    visit(expr, &mut |call, context| {
        Callee::of(call)?;
        (orders.next() == Some(order)).then(|| with(call, context))
    });
}

type Visit<'a> = &'a mut dyn FnMut(&Expr, Context) -> Option<TokenStream>;

struct Walk<'a> {
    visit: Visit<'a>,
    /// That of the expression being visited, unless it is one of `direct`.
    context: Context,
    /// The addresses of the expressions whose context is [`Context::Direct`].
    direct: Vec<*const Expr>,
    has_replaced: bool,
}

/// Visits each part of `expr`, outermost and leftmost first, until `visit` gives a replacement for one.
pub(super) fn visit(expr: &mut Expr, visit: Visit<'_>) {
    let mut walk = Walk {
        visit,
        context: Context::Once,
        direct: vec![expr],
        has_replaced: false,
    };
    walk.visit_expr_mut(expr);
}

impl VisitMut for Walk<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.has_replaced {
            return;
        }
        let mut context = self.context;
        if self.direct.contains(&(expr as *const _)) {
            context = Context::Direct;
            self.direct
                .extend(direct_parts(expr).into_iter().map(std::ptr::from_ref));
        }
        if let Some(checked) = (self.visit)(expr, context) {
            *expr = Expr::Verbatim(code!((#checked)));
            self.has_replaced = true;
            return;
        }
        let outer = self.context;
        self.context = outer.max(match expr {
            Expr::Closure(_) | Expr::Async(_) => Context::Repeated,
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => Context::Repeated,
            Expr::Const(_) => Context::Opaque,
            _ => Context::Once,
        });
        let is_awaited_call = matches!(expr, Expr::Await(_)) && Callee::of(expr).is_some();
        match expr {
            Expr::Await(awaited) if is_awaited_call => {
                visit_mut::visit_expr_mut(self, &mut awaited.base)
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        self.context = outer;
    }

    // A call inside one of these is not evaluated as part of the hit.
    fn visit_attributes_mut(&mut self, _: &mut Vec<syn::Attribute>) {}
    fn visit_expr_repeat_mut(&mut self, array: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut array.expr); // but not its length
    }
    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut Type) {}

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        let name = mac.path.segments.last().map(|last| last.ident.to_string());
        let name = name.unwrap_or_default();
        if self.has_replaced || name == "hit" || name == "sweep" {
            return;
        }
        let outer = self.context;
        if !PLAIN_MACROS.contains(&name.as_str()) {
            self.context = Context::Opaque;
        }
        // Visits the arguments for as long as they parse as expressions. In `matches!(a, PATTERN if b)`
        // it steps over the pattern.
        let arguments = |input: ParseStream| {
            let mut tokens = TokenStream::new();
            while input.fork().parse::<Expr>().is_ok() {
                let mut argument = input.parse()?;
                self.visit_expr_mut(&mut argument);
                argument.to_tokens(&mut tokens);
                if self.has_replaced || !input.peek(Token![,]) {
                    break;
                }
                input.parse::<Token![,]>()?.to_tokens(&mut tokens);
                if name.ends_with("matches") && !input.is_empty() {
                    Pat::parse_multi_with_leading_vert(input)?.to_tokens(&mut tokens);
                    input.parse::<Token![if]>()?.to_tokens(&mut tokens);
                }
            }
            tokens.extend(input.parse::<TokenStream>()?);
            Ok(tokens)
        };
        if let (Ok(tokens), true) = (arguments.parse2(mac.tokens.clone()), self.has_replaced) {
            mac.tokens = tokens;
        }
        self.context = outer;
    }
}

/// The parts of `expr` that are sure to be evaluated with it, and that it uses as no future can be
/// used without being polled: it compares them, negates them, awaits them or looks inside them.
fn direct_parts(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Binary(both) if operator(both.op).is_some() => vec![&both.left, &both.right],
        Expr::Binary(first) if matches!(first.op, BinOp::And(_) | BinOp::Or(_)) => {
            vec![&first.left]
        }
        Expr::Await(inner) => vec![&inner.base],
        Expr::Field(inner) => vec![&inner.base],
        Expr::MethodCall(call) => vec![&call.receiver],
        Expr::Try(inner) => vec![&inner.expr],
        Expr::Unary(inner) => vec![&inner.expr],
        Expr::Paren(inner) => vec![&inner.expr],
        _ => Vec::new(),
    }
}
