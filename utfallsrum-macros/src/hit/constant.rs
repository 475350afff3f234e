//! Expressions whose value the function under test cannot affect, and that so prove nothing.

use syn::punctuated::Punctuated;
use syn::{BinOp, Error, Expr, ExprPath, Lit, Result, Stmt, Token};

use super::check::Checker;
use crate::borders::bare;

pub(super) fn reject_assertion(assertion: &Expr, checker: &Checker) -> Result<()> {
    // A checked result is proof by itself, and a checked call that `true ||` skips fails the hit.
    if is_literal(assertion)
        || (!checker.has_result() && is_always_true(assertion, !checker.is_checked()))
    {
        let message = "a constant assertion proves nothing; assert on what the function gives";
        return Err(Error::new_spanned(assertion, message));
    }
    Ok(())
}

pub(super) fn reject_output(out: &Expr) -> Result<()> {
    if is_value(out) {
        let message = "a constant `out` proves nothing; bind it to what the function gives";
        return Err(Error::new_spanned(out, message));
    }
    Ok(())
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

/// Like [`is_literal`], but with the user's constants and variants. An operator on those may be the
/// very function under test.
fn is_value(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Struct(value) => {
            value.rest.is_none() && value.fields.iter().all(|field| is_value(&field.expr))
        }
        other => is_literal(other) || is_built_from(other, is_capitalised, is_value),
    }
}

pub(super) fn is_capitalised(path: &ExprPath) -> bool {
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

/// Whether it ends in `true`, or with `anywhere`, has that in any alternative.
fn is_always_true(expr: &Expr, anywhere: bool) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => matches!(&literal.lit, Lit::Bool(bool) if bool.value),
        Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(Stmt::Expr(last, None)) if is_always_true(last, anywhere))
        }
        Expr::Binary(or) if matches!(or.op, BinOp::Or(_)) => {
            (anywhere && is_always_true(&or.left, anywhere)) || is_always_true(&or.right, anywhere)
        }
        _ => false,
    }
}
