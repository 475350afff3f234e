//! Rewrites the guards of a sweep, which meet the limits of their types.

use std::iter::once;

use proc_macro2::TokenStream;
use syn::{BinOp, Expr, ExprCast, ExprMatch, ExprParen, ExprReference, ExprUnary, UnOp};
use utfallsrum_core::collect::vec_of;

use crate::expr::is_constant;

/// Makes integer `+`, `-`, `*` and `abs` in a guard give up on overflow. A release build would wrap,
/// and put the limits of a type in the wrong class.
pub(super) fn refuse_overflow(p: &TokenStream, guard: &mut Expr) {
    if is_constant(guard) {
        return;
    }
    let operands: Vec<&mut Expr> = match guard {
        Expr::Binary(binary) => vec![&mut binary.left, &mut binary.right],
        Expr::Call(call) => vec_of(call.args.iter_mut()),
        Expr::MethodCall(call) => vec_of(once(&mut *call.receiver).chain(&mut call.args)),
        Expr::Tuple(tuple) => vec_of(tuple.elems.iter_mut()),
        Expr::Cast(ExprCast { expr, .. })
        | Expr::Match(ExprMatch { expr, .. })
        | Expr::Paren(ExprParen { expr, .. })
        | Expr::Reference(ExprReference { expr, .. })
        | Expr::Unary(ExprUnary { expr, .. }) => vec![expr],
        _ => Vec::new(),
    };
    for operand in operands {
        refuse_overflow(p, operand);
    }

    let negation = code!(#p::Operands(&0, value).refuse_overflow('-'););
    *guard = Expr::Verbatim(match &*guard {
        Expr::Binary(binary) => {
            let (left, op, right) = (&binary.left, binary.op, &binary.right);
            let operator = match op {
                BinOp::Add(_) => '+',
                BinOp::Sub(_) => '-',
                BinOp::Mul(_) => '*',
                _ => return,
            };
            code!((match (#left, #right) { (left, right) => {
                #p::Operands(&left, &right).refuse_overflow(#operator);
                left #op right
            }}))
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            let expr = &unary.expr;
            code!((match #expr { operand => { let value = &operand; #negation -operand } }))
        }
        Expr::MethodCall(call) if call.method == "abs" && call.args.is_empty() => {
            let receiver = &call.receiver;
            code!((match &(#receiver) { value => { #negation value.abs() } }))
        }
        _ => return,
    });
}
