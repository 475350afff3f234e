//! Expressions whose value the function under test cannot affect, and that so prove nothing.

use syn::{BinOp, Error, Expr, ExprPath, Lit, Result, Stmt};

use crate::borders::bare;

pub(super) fn reject_assertion(assertion: &Expr, is_checked: bool) -> Result<()> {
    // For a checked class, `true || f(x) == 0` fails when it runs, since the call does not.
    if is_literal(assertion) || (!is_checked && is_or_true(assertion)) {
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
    let is_capitalised = |path: &ExprPath| {
        let name = path.path.segments.last().map(|last| last.ident.to_string());
        name.is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    is_literal(expr) || is_built_from(bare(expr), is_capitalised, is_value)
}

fn is_built_from(expr: &Expr, name: fn(&ExprPath) -> bool, part: fn(&Expr) -> bool) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(path) => name(path),
        Expr::Reference(reference) => part(&reference.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().all(part),
        Expr::Array(array) => array.elems.iter().all(part),
        Expr::Call(call) => part(&call.func) && call.args.iter().all(part),
        Expr::Block(block) => matches!(&*block.block.stmts, [Stmt::Expr(only, None)] if part(only)),
        _ => false,
    }
}

fn is_or_true(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => matches!(&literal.lit, Lit::Bool(bool) if bool.value),
        Expr::Binary(or) if matches!(or.op, BinOp::Or(_)) => {
            is_or_true(&or.left) || is_or_true(&or.right)
        }
        _ => false,
    }
}
