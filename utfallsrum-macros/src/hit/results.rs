//! The code that runs after a call: the results in Rust, and the `old(..)`s that they need.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote_spanned, ToTokens};

use super::check::{Expander, Input, Output};
use crate::arm::Choice;
use crate::contract::{Check, Guard};
use crate::tokens::{is_word, local, located_at, mention, regrouped, stands_alone};

impl Expander<'_> {
    /// The results in Rust, with those guarded by `_` first. Adds each `old(..)` to `olds`.
    pub(super) fn results(
        &self,
        output: &Output,
        olds: &mut Vec<(Ident, TokenStream)>,
    ) -> TokenStream {
        let (p, out) = (&self.arm.private, output.place());
        let (mut classes, guarded): (Vec<_>, Vec<_>) = self
            .candidates()
            .partition(|class| matches!(class.contract.guard, Guard::Any));
        classes.extend(guarded);
        let is_chosen = !matches!(self.arm.choice, Choice::Named(_));
        let mut results = TokenStream::new();
        for class in classes {
            let (position, first_old) = (class.position, olds.len());
            let is_offered = is_chosen && matches!(class.contract.guard, Guard::Any);
            let mut hoist = |tokens: &dyn ToTokens| hoist_olds(tokens.to_token_stream(), olds);
            let check = match &class.contract.result {
                Check::Arithmetic(_) if is_offered => {
                    results.extend(code!(hit.offer(#position, &numbers, &#p::number(&#out));));
                    continue;
                }
                Check::Nothing | Check::Arithmetic(_) | Check::Panics(_) => continue,
                Check::Equals(expected) => {
                    let expected = hoist(expected);
                    let span = located_at(&expected);
                    let equals = quote_spanned!(span=> #out == *expected);
                    code!(match &(#expected) {
                        expected => hit.equals(#equals, #p::Show(expected).get()),
                    };)
                }
                // The condition is evaluated inside a match guard that is then false. Bindings move only once
                // an arm is taken, so they never move out of the output.
                Check::Matches(pattern, condition) => {
                    let condition = condition.as_ref().map_or(code!(true), |c| hoist(c));
                    code!({
                        let mut holds = false;
                        match #out {
                            #pattern if { holds |= #condition; false } => #p::unreachable!(),
                            _ => hit.result(holds),
                        };
                    })
                }
                Check::Predicate(closure) => {
                    let (parameter, body) = (&closure.inputs[0], hoist(&closure.body));
                    match mention(body.clone(), "return") {
                        Some(_) => code!(hit.result(#p::satisfies(&#out, |#parameter| #body));),
                        None => code!({ let #parameter = &#out; hit.result(#body); }),
                    }
                }
            };
            if !is_chosen {
                results.extend(check);
                continue;
            }
            let is_needed = match is_offered {
                true => code!(hit.offers(#position)),
                false => code!(hit.checks(#position)),
            };
            let olds = &mut olds[first_old..];
            for (_, value) in olds.iter_mut() {
                *value = code!(if #is_needed { #p::Some(#value) } else { #p::None });
            }
            let olds = Vec::from_iter(olds.iter().map(|(name, _)| name));
            results.extend(code! {
                if let (true, #(#p::Some(#olds),)*) = (#is_needed, #(#olds,)*) { #check }
            });
        }
        results
    }

    /// Hands the output, and the inputs that a result reads again, to the runtime.
    pub(super) fn returned(
        &mut self,
        inputs: &[Input],
        output: &Output,
        kept: &[Ident],
    ) -> TokenStream {
        let (p, out) = (&self.arm.private, output.place());
        let mut results = self.all_results();
        let number = match results.any(|result| matches!(result, Check::Arithmetic(_))) {
            true => code!(#p::number(&#out)),
            false => code!(#p::None),
        };
        let changed = self.changed(inputs);
        self.names
            .extend(changed.iter().map(|input| format!("{} after", input.label)));
        let changed = changed.iter().map(|input| &input.variable);
        code! {
            hit.returned(&numbers, &#number, &[
                #(&#kept,)* #p::Show(&#out).get(), #(#p::Show(&#changed).get()),*
            ]);
        }
    }

    /// Whether a result names the variable outside `old(..)`.
    pub(super) fn reads_again(&self, variable: &Ident) -> bool {
        let mut results = self.all_results().filter_map(Check::rust);
        let name = variable.to_string();
        results.any(|result| mention(hoist_olds(result, &mut Vec::new()), &name).is_some())
    }

    /// The inputs that the call may change and that a result reads afterwards.
    pub(super) fn changed<'i>(&self, inputs: &'i [Input]) -> Vec<&'i Input> {
        let is_changed = |input: &&Input| input.may_change && self.reads_again(&input.variable);
        inputs.iter().filter(is_changed).collect()
    }
}

/// Replaces each `old(expr)` with a variable, and adds that and the expression to `olds`.
fn hoist_olds(tokens: TokenStream, olds: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let mut hoisted: Vec<TokenTree> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let follows_old =
            at > 0 && is_word(&tokens[at - 1], "old") && stands_alone(&tokens, at - 1);
        match token {
            TokenTree::Group(group)
                if follows_old && group.delimiter() == Delimiter::Parenthesis =>
            {
                let variable = local("old", olds.len());
                olds.push((variable.clone(), group.stream()));
                hoisted.pop();
                hoisted.push(variable.into());
            }
            TokenTree::Group(group) => {
                hoisted.push(regrouped(group, hoist_olds(group.stream(), olds)));
            }
            other => hoisted.push(other.clone()),
        }
    }
    hoisted.into_iter().collect()
}
