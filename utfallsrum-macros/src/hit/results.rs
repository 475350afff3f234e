//! The code that runs after a call: the results in Rust, and the `old(..)`s that they need.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote_spanned, ToTokens};
use syn::spanned::Spanned;
use utfallsrum_core::collect::{flat_vec_of, vec_of};

use super::check::{Expander, Input, Output};
use super::sugar::Method;
use crate::arm::{Check, Choice};
use crate::contract::ALWAYS_HOLDS;
use crate::tokens::{is_word, local, located_at, mention, regrouped, stands_alone};
use crate::variables;

impl Expander<'_> {
    /// The results in Rust: those of the offered classes, then `splits`, which need to know the classes,
    /// then the others, and last the space's `always`. Adds each `old(..)` to `olds`.
    pub(super) fn results(
        &self,
        inputs: &[Input],
        output: &Output,
        splits: &TokenStream,
        olds: &mut Vec<(Ident, TokenStream)>,
    ) -> TokenStream {
        let (p, out) = (&self.arm.private, output.place());
        let is_chosen = !matches!(self.arm.choice, Choice::Named(_));
        let [mut offered, mut arms, mut others] = <[TokenStream; 3]>::default();
        for class in self.candidates() {
            let (position, first_old) = (class.position, olds.len());
            let (result, is_offered) = (&class.result, self.is_offered(class));
            if is_offered && matches!(result, Check::Arithmetic(_)) {
                offered.extend(code!(hit.offer(#position, &numbers, &#p::number(&#out));));
            }
            let Some(check) = self.check(result, None, inputs, &out, olds) else {
                continue;
            };
            if !is_chosen {
                others.extend(check);
                continue;
            }
            let (results, is_needed) = match is_offered {
                true => (&mut offered, code!(hit.offers(#position))),
                false if class.lists.is_empty() => (&mut others, code!(hit.checks(#position))),
                false => (&mut others, code!(hit.checks_split(#position))),
            };
            let olds = &mut olds[first_old..];
            for (_, value) in olds.iter_mut() {
                *value = code!(if #is_needed { #p::Some(#value) } else { #p::None });
            }
            let olds = vec_of(olds.iter().map(|(name, _)| name));
            let check = code! {
                if let (true, #(#p::Some(#olds),)*) = (#is_needed, #(#olds,)*) { #check }
            };
            // `hit!(_, ..)` chooses one class, so it can jump to that one's result.
            match (&self.arm.choice, is_offered || !class.lists.is_empty()) {
                (Choice::First, false) => arms.extend(code!(#position => { #check })),
                _ => results.extend(check),
            }
        }
        if !arms.is_empty() {
            others.extend(code!(match hit.only_class() { #arms _ => {} }));
        }
        for (position, result) in self.arm.always.iter().enumerate() {
            others.extend(self.check(result, Some(position), inputs, &out, olds));
        }
        code!(#offered #splits #others)
    }

    /// Evaluates one result in Rust for the runtime. `always` is its position, if it is not a class's own.
    fn check(
        &self,
        result: &Check,
        always: Option<usize>,
        inputs: &[Input],
        out: &TokenStream,
        olds: &mut Vec<(Ident, TokenStream)>,
    ) -> Option<TokenStream> {
        let p = &self.arm.private;
        let mut hoist = |tokens: &dyn ToTokens| hoist_olds(tokens.to_token_stream(), olds);
        let tell = |holds: TokenStream| match always {
            Some(position) => code!(hit.always(#position, #holds)),
            None => code!(hit.result(#holds)),
        };
        Some(match result {
            Check::Nothing | Check::Arithmetic(_) | Check::Panics(_) => return None,
            Check::Equals(expected) => {
                let expected = hoist(expected);
                // What reads an input that the call changes may be a condition, as `self.is_empty()` is.
                let is_read = |input: &Input| {
                    input.may_change
                        && mention(expected.clone(), &input.variable.to_string()).is_some()
                };
                // `list[0]` reads as a value, though `index` returns a reference.
                let is_index = self.sugar.is_some_and(Method::is_index);
                let (sides, out, shown) = match is_index || inputs.iter().any(is_read) {
                    true => {
                        let sides =
                            code!(let (found, shown) = #p::Sides::new(&#out, expected).get(););
                        (Some(sides), code!(*found), code!(shown))
                    }
                    false => (None, out.clone(), code!(expected)),
                };
                let equals = quote_spanned!(located_at(&expected)=> #out == *expected);
                let tell = match always {
                    Some(_) => tell(equals),
                    None => code!(hit.equals(#equals, #p::Show(#shown).get())),
                };
                code!(match &(#expected) { expected => { #sides #tell } };)
            }
            // Only the compiler knows that `Ok(_) | Err(_)` leaves nothing for the last arm.
            Check::Matches(pattern, None) => {
                let other = quote_spanned! {self.arm.once(pattern.span())=>
                    #[deny(unreachable_patterns, reason = #ALWAYS_HOLDS)] _
                };
                let tell = tell(code!(match #out {
                    #pattern => true,
                    #other => false,
                }));
                code!(#tell;)
            }
            // The condition is evaluated inside a match guard that is then false. Bindings move only once
            // an arm is taken, so they never move out of the output.
            Check::Matches(pattern, Some(condition)) => {
                let (condition, tell) = (hoist(condition), tell(code!(holds)));
                code!({
                    let mut holds = false;
                    match #out {
                        #pattern if { holds |= #condition; false } => #p::unreachable!(),
                        _ => #tell,
                    };
                })
            }
            Check::Predicate(closure) => {
                let (parameter, body) = (&closure.inputs[0], hoist(&closure.body));
                let (bind, tell) = match mention(body.clone(), "return") {
                    Some(_) => (None, tell(code!(#p::satisfies(&#out, |#parameter| #body)))),
                    None => (Some(code!(let #parameter = &#out;)), tell(body)),
                };
                code!({ #bind #tell; })
            }
        })
    }

    /// Where a result reads this argument after the call, refuses a type that the call would consume.
    /// The borrow checker would too, but it would suggest a change to the declared parameters.
    pub(super) fn require_survival(&self, input: &Input, ty: &Ident) -> Option<TokenStream> {
        if input.view.is_some() || !self.reads_again(&input.variable) {
            return None;
        }
        let read = flat_vec_of(self.all_results().chain(&self.arm.always), |result| {
            result
                .expression()
                .map_or_else(Vec::new, |rust| variables::free(rust, result.pattern()))
        });
        let span = read
            .iter()
            .find(|it| it.name == input.variable && !it.is_in_old)?
            .name
            .span();
        // rustc blames the receiver, so a tuple around `ty` puts that in the contract too.
        let check = quote_spanned!(self.arm.once(span)=> (#ty,).0.survives());
        Some(code!(if false { #check; }))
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
        let has_arithmetic = results.any(|result| matches!(result, Check::Arithmetic(_)));
        let changed = self.changed(inputs);
        self.names
            .extend(changed.iter().map(|input| format!("{} after", input.label)));
        let changed = changed.iter().map(|input| &input.variable);
        let values = code!(&[#(&#kept,)* #p::Show(&#out).get() #(, #p::Show(&#changed).get())*]);
        match has_arithmetic {
            true => code!(hit.returned_number(&numbers, &#p::number(&#out), #values);),
            false => code!(hit.returned(#values);),
        }
    }

    /// The first use of the variable after the call: in a result or a list, and outside `old(..)`.
    pub(super) fn read_again(&self, variable: &Ident) -> Option<Ident> {
        let results = self
            .all_results()
            .chain(&self.arm.always)
            .filter_map(Check::rust);
        let mut after = results.chain(self.output_lists().map(|each| each.subject.clone()));
        let name = variable.to_string();
        after.find_map(|rust| {
            mention(rust.clone(), &name)?;
            mention(hoist_olds(rust, &mut Vec::new()), &name)
        })
    }

    pub(super) fn reads_again(&self, variable: &Ident) -> bool {
        self.read_again(variable).is_some()
    }

    /// The inputs that the call may change and that a result reads afterwards.
    pub(super) fn changed<'i>(&self, inputs: &'i [Input]) -> Vec<&'i Input> {
        let is_changed = |input: &&Input| input.may_change && self.reads_again(&input.variable);
        vec_of(inputs.iter().filter(is_changed))
    }
}

/// Replaces each `old(expr)` with a variable, and adds that and the expression to `olds`.
pub(super) fn hoist_olds(tokens: TokenStream, olds: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
    let tokens = vec_of(tokens);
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
