//! Calls through traits: `.parse()`, `.to_string()`, `.into()`, `.try_into()` and the operators.
//!
//! Each is rewritten as a call of the trait's method by its path in `core`. That call is then checked
//! like any other, so the compiler proves that it is of the declared function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote_spanned, ToTokens};
use syn::{parse_quote, Expr, ExprMethodCall, ExprPath, GenericArgument, Type, UnOp};
use utfallsrum_core::collect::vec_of;

use super::locate::{self, Callee};
use crate::expr::{bare, is_literal};
use crate::tokens::located_at;

/// A method of one of `core`'s traits: the module, the trait and the name.
#[derive(Clone, Copy)]
pub(super) struct Method(&'static str, &'static str, &'static str);

/// Each binary operator that takes its operands by value, with its trait and method. With a `=` after
/// it, the trait ends in `Assign`.
const ARITHMETIC: [(&str, [&str; 4]); 10] = [
    ("+", ["Add", "add", "AddAssign", "add_assign"]),
    ("-", ["Sub", "sub", "SubAssign", "sub_assign"]),
    ("*", ["Mul", "mul", "MulAssign", "mul_assign"]),
    ("/", ["Div", "div", "DivAssign", "div_assign"]),
    ("%", ["Rem", "rem", "RemAssign", "rem_assign"]),
    ("&", ["BitAnd", "bitand", "BitAndAssign", "bitand_assign"]),
    ("|", ["BitOr", "bitor", "BitOrAssign", "bitor_assign"]),
    ("^", ["BitXor", "bitxor", "BitXorAssign", "bitxor_assign"]),
    ("<<", ["Shl", "shl", "ShlAssign", "shl_assign"]),
    (">>", ["Shr", "shr", "ShrAssign", "shr_assign"]),
];

const ORDERINGS: [(&str, &str); 4] = [("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];

impl Method {
    pub(super) fn is_display(self) -> bool {
        self.1 == "Display"
    }

    pub(super) fn is_index(self) -> bool {
        self.1 == "Index"
    }

    /// Whether its first parameter is `self`.
    pub(super) fn has_receiver(self) -> bool {
        !matches!(self.0, "str" | "convert")
    }
}

/// One way to read an expression as a call of a trait's method.
pub(crate) struct Sugar {
    pub(super) method: Method,
    /// The path of the function and its arguments.
    call: TokenStream,
    /// The name of the type in `.parse::<T>()`.
    owner: Option<Ident>,
    finish: Finish,
}

/// What makes the method's output the value of the expression.
enum Finish {
    Nothing,
    /// `!=` is `eq`, negated.
    Negate,
    /// `list[0]` is what `index` points to.
    Dereference,
    /// `<` holds for some of the outputs of `partial_cmp`.
    Compare(TokenStream),
}

/// Every reading of every part of `expr`, outermost and leftmost first.
pub(crate) fn all(expr: &mut Expr) -> Vec<Sugar> {
    let mut all = Vec::new();
    locate::visit(expr, &mut |part, _| {
        all.extend(Sugar::readings(part));
        None
    });
    all
}

impl Sugar {
    /// The reading of `expr` as a call of `declared`, if it has one.
    pub(super) fn of(expr: &Expr, declared: &ExprPath) -> Option<Self> {
        let named_trait = declared
            .qself
            .as_ref()
            .and_then(|it| it.position.checked_sub(1));
        let named_trait = named_trait.map(|at| &declared.path.segments[at].ident);
        let path = Callee::of_path(declared, None).segments;
        let path = vec_of(path.iter().map(String::as_str));
        let mut readings = Self::readings(expr).into_iter();
        readings.find(|it| it.fits(&path) && named_trait.is_none_or(|name| name == it.method.1))
    }

    /// Whether it may be a call of the function with this path, as [`Callee`] has it.
    pub(crate) fn fits(&self, path: &[&str]) -> bool {
        let Method(_, of_trait, name) = self.method;
        let is_owner = |ty: &str| ty == of_trait || self.owner.as_ref().is_none_or(|it| it == ty);
        matches!(*path, [.., ty, last] if last == name && is_owner(ty))
    }

    pub(crate) fn is_comparison(&self) -> bool {
        self.method.0 == "cmp"
    }

    /// Whether the expression's value is the method's output, or for an index what that points to.
    pub(super) fn is_the_call(&self) -> bool {
        matches!(self.finish, Finish::Nothing | Finish::Dereference)
    }

    pub(super) fn call(&self) -> Expr {
        let call = &self.call;
        parse_quote!(#call)
    }

    /// The value of the expression, given the checked call.
    pub(super) fn finish(&self, checked: TokenStream) -> TokenStream {
        match &self.finish {
            Finish::Nothing => checked,
            Finish::Negate => code!(!(#checked)),
            Finish::Dereference => code!(*(#checked)),
            Finish::Compare(operator) => {
                code!((#checked).is_some_and(|order| order #operator ::core::cmp::Ordering::Equal))
            }
        }
    }

    fn new(method: Method, ty: Option<&Type>, arguments: &TokenStream, span: Span) -> Self {
        let [module, of_trait, name] =
            [method.0, method.1, method.2].map(|it| Ident::new(it, span));
        let is_generic = !matches!(method.1, "FromStr" | "Display" | "Neg" | "Not");
        let generic = is_generic.then(|| quote_spanned!(span=> <_>));
        let owner = match ty {
            Some(Type::Path(ty)) => ty.path.segments.last().map(|last| last.ident.clone()),
            _ => None,
        };
        let ty = ty.map_or_else(|| quote_spanned!(span=> _), ToTokens::to_token_stream);
        Self {
            method,
            call: quote_spanned!(span=> <#ty as ::core::#module::#of_trait #generic>::#name(#arguments)),
            owner,
            finish: Finish::Nothing,
        }
    }

    fn then(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    fn readings(expr: &Expr) -> Vec<Self> {
        let new = |method, arguments| Self::new(method, None, &arguments, located_at(expr));
        match expr {
            Expr::MethodCall(call) if call.args.is_empty() => vec_of(Self::of_method(call)),
            // `1 + 2` is not the user's operator.
            _ if is_literal(expr) => Vec::new(),
            Expr::Unary(unary) => vec_of(match unary.op {
                UnOp::Neg(_) => Some(new(
                    Method("ops", "Neg", "neg"),
                    unary.expr.to_token_stream(),
                )),
                UnOp::Not(_) => Some(new(
                    Method("ops", "Not", "not"),
                    unary.expr.to_token_stream(),
                )),
                _ => None,
            }),
            Expr::Index(indexed) => {
                let (base, index) = (&indexed.expr, &indexed.index);
                let call = new(Method("ops", "Index", "index"), code!(&(#base), #index));
                vec![call.then(Finish::Dereference)]
            }
            Expr::Binary(binary) => Self::of_operator(binary, &new),
            _ => Vec::new(),
        }
    }

    fn of_method(call: &ExprMethodCall) -> Option<Self> {
        let receiver = &call.receiver;
        let (method, argument) = match call.method.to_string().as_str() {
            "parse" => (Method("str", "FromStr", "from_str"), code!(&(#receiver))),
            "to_string" => (Method("fmt", "Display", "fmt"), code!(&(#receiver))),
            "into" => (Method("convert", "From", "from"), code!(#receiver)),
            "try_into" => (Method("convert", "TryFrom", "try_from"), code!(#receiver)),
            _ => return None,
        };
        let ty = match call.turbofish.as_ref().and_then(|it| it.args.first()) {
            Some(GenericArgument::Type(ty)) => Some(ty),
            _ => None,
        };
        Some(Self::new(method, ty, &argument, located_at(&call.method)))
    }

    fn of_operator(
        binary: &syn::ExprBinary,
        new: &dyn Fn(Method, TokenStream) -> Self,
    ) -> Vec<Self> {
        let (left, right, operator) = (&binary.left, &binary.right, binary.op.to_token_stream());
        let compare =
            |of_trait, name| new(Method("cmp", of_trait, name), code!(&(#left), &(#right)));
        let is_bool =
            |side| matches!(bare(side), Expr::Lit(it) if matches!(it.lit, syn::Lit::Bool(_)));
        let sign = operator.to_string();
        if let Some((_, name)) = ORDERINGS.iter().find(|(it, _)| *it == sign) {
            let by_order = compare("PartialOrd", "partial_cmp").then(Finish::Compare(operator));
            return vec![compare("PartialOrd", name), by_order];
        }
        let arithmetic = |(it, names): &(&str, [&'static str; 4])| match sign.strip_prefix(it)? {
            "" => Some(new(Method("ops", names[0], names[1]), code!(#left, #right))),
            "=" => Some(new(
                Method("ops", names[2], names[3]),
                code!(&mut #left, #right),
            )),
            _ => None,
        };
        match sign.as_str() {
            // In `(a == b) == false`, the user's operator is the inner one.
            "==" | "!=" if is_bool(left) || is_bool(right) => Vec::new(),
            "==" => vec![compare("PartialEq", "eq")],
            "!=" => vec![
                compare("PartialEq", "ne"),
                compare("PartialEq", "eq").then(Finish::Negate),
            ],
            _ => vec_of(ARITHMETIC.iter().filter_map(arithmetic)),
        }
    }
}
