//! What the shape of an expression says about it. A macro sees no types, so names are judged by
//! Rust's conventions for upper and lower case.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{BinOp, Expr, ExprPath, Lit, Stmt, Token};
use utfallsrum_core::notation::{Literal, Operator};

/// The expression inside any parentheses.
pub(crate) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

pub(crate) fn operator(op: BinOp) -> Option<Operator> {
    Some(match op {
        BinOp::Lt(_) => Operator::Less,
        BinOp::Le(_) => Operator::AtMost,
        BinOp::Gt(_) => Operator::Greater,
        BinOp::Ge(_) => Operator::AtLeast,
        BinOp::Eq(_) => Operator::Equal,
        BinOp::Ne(_) => Operator::Unequal,
        _ => return None,
    })
}

/// Whether it may be a numeric constant: numbers, names in upper case, and arithmetic on them.
pub(crate) fn is_constant(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Byte(_)),
        Expr::Path(path) => {
            let name = path.path.segments.last().map(|last| last.ident.to_string());
            name.is_some_and(|name| !name.contains(char::is_lowercase))
        }
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Field(field) => is_constant(&field.base),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::MethodCall(call) if call.method == "len" || call.method == "pow" => {
            is_constant(&call.receiver) && call.args.iter().all(is_constant)
        }
        _ => false,
    }
}

/// The text of an expression without its spacing or its outer parentheses.
pub(crate) fn spelling(expr: &Expr) -> String {
    bare(expr).to_token_stream().to_string().replace(' ', "")
}

/// The number that the expression is, if it is a literal with an optional minus.
pub(crate) fn literal(expr: &Expr) -> Option<Literal> {
    is_constant(expr).then(|| Literal::parse(&spelling(expr)))?
}

/// Whether it is made of literals, and of nothing that the user's code defines.
pub(crate) fn is_literal(expr: &Expr) -> bool {
    let is_prelude = |path: &ExprPath| {
        let variants = ["Some", "None", "Ok", "Err"];
        variants.iter().any(|variant| path.path.is_ident(variant))
    };
    match bare(expr) {
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        other => is_built_from(other, is_prelude, is_literal),
    }
}

/// Like [`is_literal`], but also takes the user's constants and variants. It takes no operator on
/// those, since the operator may be the very function under test.
pub(crate) fn is_value(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Struct(value) => {
            value.rest.is_none() && value.fields.iter().all(|field| is_value(&field.expr))
        }
        other => is_literal(other) || is_built_from(other, is_capitalised, is_value),
    }
}

pub(crate) fn is_capitalised(path: &ExprPath) -> bool {
    let name = path.path.segments.last().map(|last| last.ident.to_string());
    name.is_some_and(|name| name.starts_with(char::is_uppercase))
}

fn is_built_from(expr: &Expr, name: fn(&ExprPath) -> bool, part: fn(&Expr) -> bool) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            let items = call
                .mac
                .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
            items.is_ok_and(|items| items.iter().all(part))
        }
        Expr::Path(path) => name(path),
        Expr::Reference(reference) => part(&reference.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().all(part),
        Expr::Array(array) => array.elems.iter().all(part),
        Expr::Call(call) => part(&call.func) && call.args.iter().all(part),
        Expr::Block(block) => matches!(&*block.block.stmts, [Stmt::Expr(only, None)] if part(only)),
        _ => false,
    }
}
