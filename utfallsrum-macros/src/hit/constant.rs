//! Refuses an assertion or an `out` that the function under test cannot affect.

use syn::{BinOp, Error, Expr, Lit, Result, Stmt};

use super::check::Expander;
use crate::expr::{bare, is_literal, is_value};

pub(super) fn reject_assertion(assertion: &Expr, expander: &Expander) -> Result<()> {
    // With a checked result, `f(x) == 0 || true` still proves something. And `true || f(x) == 0` is
    // refused only for a described class: with any other, the skipped call fails the hit when it runs.
    if is_literal(assertion)
        || (!expander.has_result() && is_always_true(assertion, !expander.is_checked()))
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

/// Whether it is `true`, `{ ..; true }` or `.. || true`. With `anywhere`, `true || ..` counts too.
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
