//! The code that runs before a call: the guards in Rust, and the numbers that the runtime watches.

use proc_macro2::TokenStream;
use quote::{quote_spanned, ToTokens};
use syn::{BinOp, Expr, ExprParen, ExprUnary};

use super::check::{Expander, Input};
use super::compared::Stored;
use super::overflow::refuse_overflow;
use crate::arm::{Choice, Class, Guard};
use crate::borders::conditions;
use crate::expr::{bare, is_literal};

impl Expander<'_> {
    /// The array of the call's numbers, with at least `slots` slots.
    pub(super) fn numbers(&self, inputs: &[Input], slots: usize) -> TokenStream {
        let p = &self.arm.private;
        let mut numbers = vec![code!(#p::None); slots];
        for input in inputs {
            let (Some(slot), variable) = (input.slot, &input.variable) else {
                continue;
            };
            let number = if self.needs_number(slot) {
                let mut variable = variable.clone();
                variable.set_span(variable.span().located_at(input.span));
                quote_spanned!(input.span=> #p::number(&#variable))
            } else if self.arm.watched.parameters.contains(&slot) {
                code!(#p::MaybeNumber(&#variable).get())
            } else {
                continue;
            };
            numbers.resize(numbers.len().max(slot + 1), code!(#p::None));
            numbers[slot] = number;
        }
        code!([#(#numbers),*])
    }

    /// On the first hit, hands the runtime the named constants and the types of the compared expressions.
    /// `compared` are the slots of the guards that this hit evaluates. Of any other guard only a length
    /// is described, since the rest may not compile here if the function is generic or under `with(..)`.
    pub(super) fn describe(&self, inputs: &[Input], compared: &[usize]) -> Option<TokenStream> {
        let (p, watched) = (&self.arm.private, &self.arm.watched);
        if watched.constants.is_empty() && watched.expressions.is_empty() {
            return None;
        }
        let first = self.arm.header.parameter_slots();
        let expression = |slot: usize| Some(bare(&watched.expressions[slot.checked_sub(first)?]));
        let subject = |slot: usize| match expression(slot) {
            Some(subject) if compared.contains(&slot) => Some(code!((#subject))),
            Some(Expr::MethodCall(call)) if call.method == "len" => Some(code!(0_usize)),
            Some(_) => None,
            None => {
                let input = inputs.iter().find(|input| input.slot == Some(slot))?;
                Some(input.variable.to_token_stream())
            }
        };
        let constants = watched.constants.iter();
        let constants = constants.map(|(slot, constant)| match subject(*slot) {
            // Arithmetic on bare literals takes its type from what it is compared with.
            Some(subject) if is_literal(constant) => code!({
                let constant = #constant;
                if false { let _ = #subject == constant; }
                #p::MaybeNumber(&constant).get()
            }),
            Some(_) => code!(#p::MaybeNumber(&(#constant)).get()),
            None => code!(#p::None),
        });
        let types = (first..first + watched.expressions.len()).filter_map(|slot| {
            let subject = subject(slot)?;
            Some(code!((#slot, {
                let ty = #p::Ty::NEW;
                if false { ty.is(&#subject); }
                ty.number_type()
            })))
        });
        Some(code!(if hit.is_first { hit.describe(&[#(#constants),*], &[#(#types),*]); }))
    }

    /// The search for the input's classes, with the guards in Rust rewritten to store each compared
    /// expression in its slot; and those slots.
    pub(super) fn guards(&self) -> (TokenStream, Stored) {
        let p = &self.arm.private;
        let (mut guards, mut stored) = (TokenStream::new(), Stored::default());
        let is_own = matches!(self.arm.choice, Choice::Named(_))
            && matches!(
                &*self.arm.classes,
                [Class {
                    guard: Guard::Rust(_),
                    ..
                }]
            );
        if !is_own {
            guards = code!(hit.enter(&numbers););
        }
        for class in &self.arm.classes {
            let Some(guard) = class.guard.rust() else {
                continue;
            };
            let (mut guard, position) = (guard.clone(), class.position);
            conditions(&mut guard, &mut |condition| {
                stored.rewrite(self.arm, condition)
            });
            guards.extend(match self.arm.choice {
                Choice::All => {
                    refuse_overflow(p, &mut guard);
                    tell_conditions(&mut guard);
                    code!(if hit.asks(#position) { hit.caught_guard(#p::catch(|| #guard), &numbers); })
                }
                _ if is_own => code!(hit.enter_own(#position); hit.own_guard(#guard);),
                _ => code!(if hit.asks(#position) { hit.guard(#guard, &numbers); }),
            });
        }
        (guards, stored)
    }
}

/// Has each condition that `&&` or `||` joins tell the sweep its value.
fn tell_conditions(guard: &mut Expr) {
    match guard {
        Expr::Paren(ExprParen { expr, .. }) | Expr::Unary(ExprUnary { expr, .. }) => {
            tell_conditions(expr)
        }
        Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
            for side in [&mut *both.left, &mut *both.right] {
                tell_conditions(side);
                *side = Expr::Verbatim(code!((match (#side) { holds => sweep.condition(holds) })));
            }
        }
        _ => {}
    }
}
