//! Finds the call of the declared function in an expression.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprPath, Item, Macro, Pat, Token, Type};

use crate::borders::bare;
use crate::declaration::Header;

/// Macros that evaluate their arguments once, in place.
const PLAIN_MACROS: [&str; 4] = ["dbg", "format", "matches", "vec"];

/// What a call or a declaration names.
pub(crate) struct Callee {
    /// For `<T as Trait>::f`, those of `T::f`.
    pub(crate) segments: Vec<String>,
    /// For a method call, the number of its arguments.
    method_arguments: Option<usize>,
}

/// How well a call fits a declared path, best first. The types have the last word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    SamePath,
    LongerOrShorterPath,
    Method,
    SameName,
}

impl Callee {
    pub(crate) fn declared(path: &ExprPath) -> Self {
        let name = |segment: &syn::PathSegment| segment.ident.unraw().to_string();
        let mut segments = Vec::new();
        if let Some(Type::Path(owner)) = path.qself.as_ref().map(|qself| &*qself.ty) {
            segments.extend(owner.path.segments.iter().map(name));
        }
        let skipped = path.qself.as_ref().filter(|_| !segments.is_empty());
        let own = path
            .path
            .segments
            .iter()
            .skip(skipped.map_or(0, |q| q.position));
        segments.extend(own.map(name));
        Self {
            segments,
            method_arguments: None,
        }
    }

    fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Await(awaited) if !matches!(*awaited.base, Expr::Await(_)) => {
                Self::of(&awaited.base)
            }
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(path) => Some(Self::declared(path)),
                _ => None,
            },
            Expr::MethodCall(call) => Some(Self {
                segments: vec![call.method.unraw().to_string()],
                method_arguments: Some(call.args.len()),
            }),
            _ => None,
        }
    }

    pub(crate) fn likeness(&self, declared: &[String]) -> Option<Likeness> {
        if self.segments.last() != declared.last() {
            None
        } else if self.method_arguments.is_some() {
            (declared.len() > 1).then_some(Likeness::Method)
        } else if self.segments == declared {
            Some(Likeness::SamePath)
        } else if self.segments.ends_with(declared) || declared.ends_with(&self.segments) {
            Some(Likeness::LongerOrShorterPath)
        } else {
            Some(Likeness::SameName)
        }
    }
}

/// Whether the expression is a call and nothing more, `.await` included.
pub(crate) fn is_call(expr: &Expr) -> bool {
    Callee::of(bare(expr)).is_some()
}

/// Every call, outermost and leftmost first.
pub(crate) fn calls(expr: &mut Expr) -> Vec<Callee> {
    let mut calls = Vec::new();
    Walk::over(expr, &mut |_, callee, _| {
        calls.push(callee);
        None
    });
    calls
}

/// The position among [`calls`] of the one that is most like the declared function.
pub(super) fn best(expr: &mut Expr, header: &Header, function: &ExprPath) -> Option<usize> {
    let mut declared = Callee::declared(function).segments;
    if function.qself.is_some() && declared.len() == 1 {
        declared.insert(0, String::new());
    }
    let arity = header.parameters.as_ref().map(Vec::len);
    let ranked = calls(expr)
        .into_iter()
        .enumerate()
        .filter_map(|(order, call)| {
            let counts = call.method_arguments.zip(arity);
            let other_arity = counts.is_some_and(|(arguments, arity)| arguments + 1 != arity);
            Some((call.likeness(&declared)?, other_arity, order))
        });
    ranked.min().map(|(.., order)| order)
}

/// Replaces a call, given its position among [`calls`]. `with` also learns whether the call may run
/// many times or elsewhere.
pub(super) fn replace(
    expr: &mut Expr,
    order: usize,
    with: &mut dyn FnMut(&Expr, bool) -> TokenStream,
) {
    let mut orders = 0..;
    Walk::over(expr, &mut |call, _, repeats| {
        (orders.next() == Some(order)).then(|| with(call, repeats))
    });
}

type Visit<'a> = &'a mut dyn FnMut(&Expr, Callee, bool) -> Option<TokenStream>;

struct Walk<'a> {
    visit: Visit<'a>,
    repeats: bool,
    has_replaced: bool,
}

impl<'a> Walk<'a> {
    fn over(expr: &mut Expr, visit: Visit<'a>) {
        let mut walk = Self {
            visit,
            repeats: false,
            has_replaced: false,
        };
        walk.visit_expr_mut(expr);
    }
}

impl VisitMut for Walk<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.has_replaced {
            return;
        }
        let callee = Callee::of(expr);
        let is_call = callee.is_some();
        if let Some(checked) = callee.and_then(|callee| (self.visit)(expr, callee, self.repeats)) {
            *expr = Expr::Verbatim(code!((#checked)));
            self.has_replaced = true;
            return;
        }
        let outer = self.repeats;
        self.repeats |= matches!(
            expr,
            Expr::Closure(_) | Expr::Async(_) | Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)
        );
        match expr {
            Expr::Await(awaited) if is_call => visit_mut::visit_expr_mut(self, &mut awaited.base),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        self.repeats = outer;
    }

    // These hold no call that runs here.
    fn visit_attributes_mut(&mut self, _: &mut Vec<syn::Attribute>) {}
    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut Type) {}

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        let name = mac.path.segments.last().map(|last| last.ident.to_string());
        let name = name.unwrap_or_default();
        if self.has_replaced || name == "hit" || name == "sweep" {
            return;
        }
        let outer = self.repeats;
        self.repeats |= !PLAIN_MACROS.contains(&name.as_str());
        // The leading arguments that are expressions. In `matches!`, a pattern stands between two.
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
        self.repeats = outer;
    }
}
