//! `sweep!`: the check of one call, in a loop over the values of its `_`s.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{parse_quote, Error, Expr, ExprPath, Result, Token};

use super::check::{Context, Expander};
use super::locate::{self, is_call};
use super::{call, meter};
use crate::arm::Arm;
use crate::expr::bare;
use crate::tokens::{parse_all, source_text, written};

pub(super) fn expand(arm: &Arm, tokens: TokenStream) -> Result<TokenStream> {
    let (call, source) = parse_all(tokens, |input| {
        let (call, tokens) = written::<Expr>(input)?;
        input.parse::<Option<Token![,]>>()?;
        Ok((call, source_text(tokens)))
    })?;
    let mut call = bare(&call).clone();
    let declared = arm.header.function(&call)?;
    let name = arm.header.subject.name();
    let mut expander = Expander::new(arm);
    expander.has_assertion = false;
    if !is_call(&call) || locate::best(&mut call, &arm.header, declared).first() != Some(&0) {
        let message = format!("a sweep is one call of the function, as in `sweep!({name}(_))`");
        return Err(Error::new_spanned(call, message));
    } else if !expander.has_result() {
        let message =
            format!("`{name}` has no class with a checked result, so a sweep proves nothing");
        return Err(Error::new_spanned(call, message));
    }
    let template = template(&mut call, declared);
    if template.len() == 1 {
        let message = "a sweep needs a `_` for each argument to vary; for one input, use `hit!`";
        return Err(Error::new_spanned(call, message));
    }

    let check = call::expand(&mut expander, declared, &call, Context::Direct)?;
    let (p, site) = (&arm.private, expander.site(&source));
    let (begin, passed) = (meter::begin(p), meter::passed(true));
    let (runs, require_run) = expander.witness_checks();
    Ok(code!({
        #site
        let mut sweep = #p::Sweep::begin(&UTFALLSRUM_SITE, &[#(#template),*]);
        while let #p::Some(mut hit) = sweep.next_hit() {
            #begin #runs #check; #require_run sweep.end(&mut hit); #passed
        }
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
            let last = pieces.pop().unwrap_or_default();
            pieces.push(last + ".await");
            return pieces;
        }
        Expr::MethodCall(method) if is_hole(&method.receiver) => {
            let (receiver, arguments) = (&method.receiver, &method.args);
            *call = parse_quote!(#declared(#receiver, #arguments));
            return template(call, declared);
        }
        Expr::MethodCall(method) => {
            let (receiver, name) = (text(&method.receiver), &method.method);
            let turbofish = text(&method.turbofish);
            (format!("{receiver}.{name}{turbofish}"), &method.args)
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
