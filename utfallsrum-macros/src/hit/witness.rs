//! Makes sure that a call ran, where the steps of the checker cannot tell: it may have returned a future
//! that nothing polls, or its class may be only described.

use proc_macro2::TokenStream;
use syn::{Expr, ExprPath};

use super::check::Expander;
use super::locate::Context;
use super::sugar::Sugar;
use super::{locate, meter};

impl Expander<'_> {
    /// The statement that goes before a witnessed call.
    pub(super) fn witness(&self) -> Option<TokenStream> {
        self.is_witnessed
            .then(|| code!(let witness = UTFALLSRUM_SITE.witness();))
    }

    /// The variable `out`, wrapped so that the witness waits for a poll if it is a future.
    pub(super) fn watched_out(&self) -> TokenStream {
        let p = &self.arm.private;
        match self.is_witnessed {
            true => code!(#p::Output::of(&out).watch(out, witness)),
            false => code!(out),
        }
    }

    /// The statements that go at the start and at the end of the hit.
    pub(super) fn witness_checks(&self) -> (Option<TokenStream>, Option<TokenStream>) {
        let checks = || {
            (
                code!(let runs = UTFALLSRUM_SITE.runs();),
                code!(hit.require_run(runs);),
            )
        };
        self.is_witnessed.then(checks).unzip()
    }

    /// For a described class, requires one of the calls that `assertion` shows to run. The class has no
    /// contract to check, so the calls are otherwise left as they were written.
    pub(super) fn witness_calls(&mut self, assertion: &mut Expr, function: &ExprPath) {
        if function.qself.is_some()
            && locate::shown(assertion, &self.arm.header, function).is_empty()
        {
            return self.witness_sugar(assertion, function);
        }
        let contexts = locate::contexts(assertion);
        // The usual `f(x) == y` needs no witness, and should cost no search.
        if contexts.iter().all(|context| *context == Context::Direct) {
            return;
        }
        let orders = locate::shown(assertion, &self.arm.header, function);
        let needs_none =
            |&order: &usize| matches!(contexts[order], Context::Direct | Context::Opaque);
        self.is_witnessed = !orders.is_empty() && !orders.iter().any(needs_none);
        let (witness, out) = (self.witness(), self.watched_out());
        // Last first, since a replaced call hides those in its arguments.
        for &order in orders.iter().rev().filter(|_| self.is_witnessed) {
            locate::replace(assertion, order, &mut |call, _| {
                let call = meter::unchecked_call(call);
                code!({ #witness match #call { out => #out } })
            });
        }
    }

    /// The calls that get a witness get the meter with it. This gives it to one that needs no witness.
    pub(super) fn meter_unwitnessed_call(&self, assertion: &mut Expr, function: &ExprPath) {
        if *meter::IS_ON && !self.is_witnessed {
            let contexts = locate::contexts(assertion);
            let mut orders = locate::best(assertion, &self.arm.header, function).into_iter();
            if let Some(order) = orders.find(|&order| contexts[order] != Context::Opaque) {
                locate::replace(assertion, order, &mut |call, _| meter::unchecked_call(call));
            }
        }
    }

    /// The same for `.parse()` and its like. An operator is left out: with no types to confirm it, any
    /// `+` would pass for the call.
    fn witness_sugar(&mut self, assertion: &mut Expr, function: &ExprPath) {
        let is_call = |part: &Expr| {
            matches!(part, Expr::MethodCall(_)) && Sugar::of(part, function).is_some()
        };
        let mut contexts = Vec::new();
        locate::visit(assertion, &mut |part, context| {
            contexts.extend(is_call(part).then_some(context));
            None
        });
        let needs_none = |context: &Context| matches!(context, Context::Direct | Context::Opaque);
        self.is_witnessed = !contexts.is_empty() && !contexts.iter().any(needs_none);
        let (witness, out) = (self.witness(), self.watched_out());
        // Each visit replaces one call, which the next then no longer sees.
        for _ in contexts.iter().filter(|_| self.is_witnessed) {
            locate::visit(assertion, &mut |part, _| {
                let call = is_call(part).then(|| meter::unchecked_call(part))?;
                Some(code!({ #witness match #call { out => #out } }))
            });
        }
    }
}
