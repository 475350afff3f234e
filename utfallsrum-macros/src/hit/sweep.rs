//! `sweep!`: the check of one call, in a loop over the values of its `_`s.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};

use syn::{
    parse_quote, BinOp, Error, Expr, ExprCast, ExprMatch, ExprParen, ExprPath, ExprReference,
    ExprUnary, Result, Token, UnOp,
};

use super::check::{Checker, Context};
use super::{call, function, is_call, locate, site};
use crate::arm::Arm;
use crate::borders::{bare, is_constant};
use crate::tokens::{source_text, written};

pub(super) struct Sweep {
    call: Expr,
    source: String,
}

impl Parse for Sweep {
    fn parse(input: ParseStream) -> Result<Self> {
        let (call, tokens) = written(input)?;
        input.parse::<Option<Token![,]>>()?;
        let source = source_text(tokens);
        Ok(Self { call, source })
    }
}

pub(super) fn expand(arm: &Arm, Sweep { call, source }: Sweep) -> Result<TokenStream> {
    let mut call = bare(&call).clone();
    let declared = function(arm, &call)?;
    let name = arm.header.target.name();
    let mut checker = Checker::new(arm);
    checker.has_assertion = false;
    if !is_call(&call) || locate::best(&mut call, &arm.header, declared) != Some(0) {
        let message = format!("a sweep is one call of the function, as in `sweep!({name}(_))`");
        return Err(Error::new_spanned(call, message));
    } else if !checker.has_result() {
        let message =
            format!("`{name}` has no class with a checked result, so a sweep proves nothing");
        return Err(Error::new_spanned(call, message));
    }
    let template = template(&mut call, declared);
    if template.len() == 1 {
        let message = "a sweep needs a `_` for each argument to vary; for one input, use `hit!`";
        return Err(Error::new_spanned(call, message));
    }

    let check = call::expand(&mut checker, declared, &call, Context::Once)?;
    let (p, site) = (&arm.private, site(arm, &source, &checker.names));
    Ok(code!({
        let mut hit = #p::Sweep::begin(#site, &[#(#template),*]);
        while hit.advance() { #check; }
    }))
}

/// The source of the call, cut at each `_`. A `_` has no methods, so as a receiver it becomes an
/// argument of the declared path.
fn template(call: &mut Expr, declared: &ExprPath) -> Vec<String> {
    let text = |node: &dyn ToTokens| source_text(node.to_token_stream());
    let is_hole = |expr: &Expr| matches!(bare(expr), Expr::Infer(_));
    let (callee, arguments) = match call {
        Expr::Await(awaited) => {
            let mut pieces = template(&mut awaited.base, declared);
            pieces
                .last_mut()
                .into_iter()
                .for_each(|last| last.push_str(".await"));
            return pieces;
        }
        Expr::MethodCall(method) if is_hole(&method.receiver) => {
            let (receiver, arguments) = (&method.receiver, &method.args);
            *call = parse_quote!(#declared(#receiver, #arguments));
            return template(call, declared);
        }
        Expr::MethodCall(method) => {
            let (receiver, name) = (text(&method.receiver), &method.method);
            (
                format!("{receiver}.{name}{}", text(&method.turbofish)),
                &method.args,
            )
        }
        Expr::Call(function) => (text(&function.func), &function.args),
        _ => return Vec::new(),
    };
    let (mut pieces, mut piece) = (Vec::new(), callee + "(");
    for (index, argument) in arguments.iter().enumerate() {
        piece.push_str(if index == 0 { "" } else { ", " });
        match is_hole(argument) {
            true => pieces.push(std::mem::take(&mut piece)),
            false => piece.push_str(&text(argument)),
        }
    }
    pieces.push(piece + ")");
    pieces
}

/// Makes integer `+`, `-`, `*` and `abs` in a guard give up on overflow. A release build would wrap,
/// and put the limits of a type in the wrong class.
pub(super) fn refuse_overflow(p: &TokenStream, guard: &mut Expr) {
    if is_constant(guard) {
        return;
    }
    let operands: Vec<&mut Expr> = match guard {
        Expr::Binary(binary) => vec![&mut binary.left, &mut binary.right],
        Expr::Call(call) => call.args.iter_mut().collect(),
        Expr::MethodCall(call) => [&mut *call.receiver]
            .into_iter()
            .chain(&mut call.args)
            .collect(),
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
        Expr::Unary(ExprUnary {
            op: UnOp::Neg(_),
            expr,
            ..
        }) => {
            code!((match #expr { operand => { let value = &operand; #negation -operand } }))
        }
        Expr::MethodCall(call) if call.method == "abs" && call.args.is_empty() => {
            let receiver = &call.receiver;
            code!((match &(#receiver) { value => { #negation value.abs() } }))
        }
        _ => return,
    });
}
