//! The code that checks contracts around one call, wherever its names come from.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{quote_spanned, ToTokens};
use syn::parse_quote;
use utfallsrum_core::notation::Name;
use utfallsrum_core::spec::{GuardKind, ResultKind};

use super::{is_literal, sweep};
use crate::arm::{Arm, Class, Selection};
use crate::borders::comparisons;
use crate::contract::{Check, Guard};
use crate::tokens::{is_word, local, mention, regrouped, stands_alone};

/// How often a call may run in one hit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Once,
    Repeated,
}

/// An argument, a receiver or a name of `with(..)`, as a variable of the expansion.
pub(super) struct Input {
    /// What a failure calls it.
    pub(super) label: String,
    pub(super) variable: Ident,
    /// Its position among the parameters.
    pub(super) slot: Option<usize>,
    /// Where an error about its type points.
    pub(super) span: Span,
    /// Borrows the value to keep for a failure.
    pub(super) kept: TokenStream,
    /// Gives the variable its value again after the call, if it is a view of a place.
    pub(super) view: Option<TokenStream>,
    /// Whether the call can change it.
    pub(super) may_change: bool,
}

/// What gives the output.
pub(super) enum Output {
    Value(TokenStream),
    Awaited(TokenStream),
    Place(TokenStream),
    None,
}

pub(super) struct Checker<'a> {
    pub(super) arm: &'a Arm,
    pub(super) has_assertion: bool,
    /// The names of the values that the check shows.
    pub(super) names: Vec<String>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(arm: &'a Arm) -> Self {
        Self {
            arm,
            has_assertion: true,
            names: Vec::new(),
        }
    }

    /// The classes that the hit can land in. The arm of an `else` has the others for their guards.
    pub(super) fn candidates(&self) -> impl Iterator<Item = &'a Class> + 'a {
        let selection = &self.arm.selection;
        self.arm
            .classes
            .iter()
            .filter(move |class| match selection {
                Selection::Named { position, .. } => class.position == *position,
                Selection::Any | Selection::Sweep => true,
            })
    }

    pub(super) fn is_checked(&self) -> bool {
        self.candidates()
            .any(|class| class.contract.kinds().0 != GuardKind::Words)
    }

    pub(super) fn has_result(&self) -> bool {
        self.candidates()
            .any(|class| class.contract.kinds().1 != ResultKind::Unchecked)
    }

    pub(super) fn catches(&self) -> bool {
        matches!(self.arm.selection, Selection::Sweep) || self.any_result(ResultKind::Panics)
    }

    fn any_result(&self, kind: ResultKind) -> bool {
        self.candidates()
            .any(|class| class.contract.kinds().1 == kind)
    }

    /// The argument of `Hit::begin`.
    pub(super) fn class(&self) -> TokenStream {
        let p = &self.arm.private;
        match self.arm.selection {
            Selection::Named { position, .. } => position.to_token_stream(),
            _ if self.has_assertion => code!(#p::Hit::ANY),
            _ => code!(#p::Hit::ANY_CHECKED),
        }
    }

    /// Whether quoted arithmetic that this hit evaluates names the parameter in `slot`.
    pub(super) fn needs_number(&self, slot: usize) -> bool {
        let guards = self
            .arm
            .classes
            .iter()
            .filter_map(|class| match &class.contract.guard {
                Guard::Arithmetic(guard) => Some(guard),
                _ => None,
            });
        let results = self
            .candidates()
            .filter_map(|class| match &class.contract.result {
                Check::Arithmetic(result) => Some(result),
                _ => None,
            });
        let mut names = guards
            .chain(results)
            .flat_map(|condition| condition.names());
        names.any(|name| name == Name::Parameter(slot))
    }

    /// The first use of a variable in the Rust that this hit evaluates.
    pub(super) fn mention(&self, name: &str) -> Option<Ident> {
        let guards = self
            .arm
            .classes
            .iter()
            .filter_map(|class| match &class.contract.guard {
                Guard::Rust(guard) => mention(guard.to_token_stream(), name),
                _ => None,
            });
        let results = self
            .candidates()
            .filter_map(|class| result_mention(class, name));
        guards.chain(results).next()
    }

    /// Whether a guard of this hit compares the watched expression at `index`.
    pub(super) fn compares(&self, index: usize) -> bool {
        let mut found = false;
        for class in &self.arm.classes {
            if let Guard::Rust(guard) = &class.contract.guard {
                comparisons(&mut guard.clone(), &mut |subject, _, _| {
                    found |= self.arm.watched.position_of(subject) == Some(index);
                });
            }
        }
        found
    }

    /// Checks the contracts. It gives the output, or `()` if it catches a panic. `nameable` tells,
    /// for each watched expression, whether its variables are bound.
    pub(super) fn expand(
        &mut self,
        inputs: &[Input],
        output: &Output,
        context: Context,
        nameable: &[bool],
    ) -> TokenStream {
        let p = &self.arm.private;
        let kept = Vec::from_iter((0..inputs.len()).map(|index| local("kept", index)));
        self.names = inputs.iter().map(|input| input.label.clone()).collect();
        self.names.push("out".to_owned());

        let mut olds = Vec::new();
        let results = self.results(output, &mut olds);
        let (old_names, old_values): (Vec<_>, Vec<_>) = olds.into_iter().unzip();
        let views = TokenStream::from_iter(inputs.iter().filter_map(Input::bind_view));
        let (guards, slots) = self.guards();
        let numbers = self.numbers(inputs, slots);
        let describe = self.describe(inputs, nameable);
        let borrows = inputs.iter().map(|input| &input.kept);
        let before = code! {
            #views
            #describe
            let mut numbers = #numbers;
            hit.enter(&numbers);
            #guards
            #(let #kept = #p::Keep::new(#borrows).keep(hit.wants_values);)*
        };
        let admit = code!(hit.admit(&numbers, &[#(&#kept),*]));
        let olds = code!(#(let #old_names = #old_values;)*);

        let deposit = (context == Context::Repeated).then(|| code!(hit.deposit(ledger);));
        let after = match output {
            Output::None => code!(hit.returned(&numbers, &#p::None, &[#(&#kept),*]);),
            // The user's code may catch a panic of the call, and assert on that.
            Output::Value(call) | Output::Awaited(call)
                if deposit.is_some() && !self.has_result() =>
            {
                code!(#deposit #call)
            }
            _ => {
                let views = TokenStream::from_iter(
                    self.changed(inputs)
                        .into_iter()
                        .filter_map(Input::bind_view),
                );
                let returned = self.returned(inputs, output, &kept);
                self.run(
                    output,
                    &code!({ #views #results #returned } #deposit),
                    &kept,
                )
            }
        };
        match self.arm.selection {
            Selection::Sweep => code!(#before if #admit { #olds #after }),
            // A view of a receiver must not outlive the guards, or a future may not be `Send`.
            _ if matches!(output, Output::Awaited(_)) && !views.is_empty() => code! {
                let (numbers, #(#kept,)* #(#old_names,)*) = {
                    #before #admit; #olds (numbers, #(#kept,)* #(#old_names,)*)
                };
                #after
            },
            _ => code!(#before #admit; #olds #after),
        }
    }

    /// Runs the call, and then `checks`.
    fn run(&self, output: &Output, checks: &TokenStream, kept: &[Ident]) -> TokenStream {
        let p = &self.arm.private;
        let caught = match (output, self.catches()) {
            (Output::Value(call) | Output::Awaited(call), false) => {
                return code!(match #call { out => { #checks out } });
            }
            (Output::Value(call), true) => code!(#p::catch(|| #call)),
            (Output::Awaited(call), true) => code!(#p::catch_async(async { #call }).await),
            (Output::Place(_) | Output::None, _) => return checks.clone(),
        };
        let (out, leave) = match self.has_assertion {
            true => (code!(out), code!(break 'panicked;)),
            false => Default::default(),
        };
        code!(match #caught {
            #p::Ok(out) => { #checks #out }
            #p::Err(payload) => { hit.panicked(payload, &[#(&#kept),*]); #leave }
        })
    }

    fn numbers(&self, inputs: &[Input], slots: usize) -> TokenStream {
        let p = &self.arm.private;
        let mut numbers = vec![None; slots];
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
            numbers.resize(numbers.len().max(slot + 1), None);
            numbers[slot] = Some(number);
        }
        let numbers = numbers
            .into_iter()
            .map(|n| n.unwrap_or_else(|| code!(#p::None)));
        code!([#(#numbers),*])
    }

    /// On the first hit, hands over the named constants and the types of the compared expressions.
    fn describe(&self, inputs: &[Input], nameable: &[bool]) -> Option<TokenStream> {
        let (p, watched) = (&self.arm.private, &self.arm.watched);
        if watched.constants.is_empty() && watched.expressions.is_empty() {
            return None;
        }
        let first = self.arm.header.parameter_slots();
        let subject = |slot: usize| match slot.checked_sub(first) {
            Some(index) => nameable[index]
                .then(|| watched.expressions[index].to_token_stream())
                .map(|e| code!((#e))),
            None => {
                (inputs.iter().find(|i| i.slot == Some(slot))).map(|i| i.variable.to_token_stream())
            }
        };
        let constants = watched
            .constants
            .iter()
            .map(|(slot, constant)| match subject(*slot) {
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

    /// The guards in Rust, and the number of slots that they fill.
    fn guards(&self) -> (TokenStream, usize) {
        let p = &self.arm.private;
        let (mut guards, mut slots) = (TokenStream::new(), 0);
        for class in &self.arm.classes {
            let Guard::Rust(guard) = &class.contract.guard else {
                continue;
            };
            let (mut guard, position) = (guard.clone(), class.position);
            comparisons(&mut guard, &mut |subject, _, _| {
                if let Some(index) = self.arm.watched.position_of(subject) {
                    let slot = self.arm.header.parameter_slots() + index;
                    slots = slots.max(slot + 1);
                    let noted = code!(*match &(#subject) {
                        subject => { numbers[#slot] = #p::MaybeNumber(subject).get(); subject }
                    });
                    *subject = parse_quote!(#noted);
                }
            });
            guards.extend(match self.arm.selection {
                Selection::Sweep => {
                    sweep::refuse_overflow(p, &mut guard);
                    code!(if hit.asks(#position) { hit.guard(#p::catch(|| #guard), &numbers); })
                }
                _ if self.arm.classes.len() == 1 => code!(hit.guard(#guard, &numbers);),
                _ => code!(if hit.asks(#position) { hit.guard(#guard, &numbers); }),
            });
        }
        (guards, slots)
    }

    /// The results in Rust, with those guarded by `_` first. Adds each `old(..)` to `olds`.
    fn results(&self, output: &Output, olds: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
        let (p, out) = (&self.arm.private, output.place());
        let mut classes = Vec::from_iter(self.candidates());
        classes.sort_by_key(|class| !matches!(class.contract.guard, Guard::Any));
        let mut results = TokenStream::new();
        for class in classes {
            let first_old = olds.len();
            let mut hoist = |tokens: &dyn ToTokens| hoist_olds(tokens.to_token_stream(), olds);
            let check = match &class.contract.result {
                Check::Nothing | Check::Arithmetic(_) | Check::Panics(_) => continue,
                Check::Equals(expected) => {
                    let expected = hoist(expected);
                    let span = super::located_at(&expected);
                    let equals = quote_spanned!(span=> #out == *expected);
                    code!(match &(#expected) {
                        expected => hit.equals(#equals, #p::Show(expected).get()),
                    };)
                }
                // The guard of the arm is false, so that its bindings never move out of the output.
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
            if let Selection::Named { .. } = self.arm.selection {
                results.extend(check);
                continue;
            }
            let (position, olds) = (class.position, &mut olds[first_old..]);
            for (_, value) in olds.iter_mut() {
                *value = code!(if hit.may_check(#position) { #p::Some(#value) } else { #p::None });
            }
            let olds = Vec::from_iter(olds.iter().map(|(name, _)| name));
            results.extend(code! {
                if let (true, #(#p::Some(#olds),)*) = (hit.checks(#position), #(#olds,)*) { #check }
            });
        }
        results
    }

    /// Hands the output, and the inputs that a result reads again, to the runtime.
    fn returned(&mut self, inputs: &[Input], output: &Output, kept: &[Ident]) -> TokenStream {
        let (p, out) = (&self.arm.private, output.place());
        let number = match self.any_result(ResultKind::Arithmetic) {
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
        let mut results = self
            .candidates()
            .filter_map(|class| class.contract.result.rust());
        let name = variable.to_string();
        results.any(|result| mention(hoist_olds(result, &mut Vec::new()), &name).is_some())
    }

    fn changed<'i>(&self, inputs: &'i [Input]) -> Vec<&'i Input> {
        let is_changed = |input: &&Input| input.may_change && self.reads_again(&input.variable);
        inputs.iter().filter(is_changed).collect()
    }
}

impl Input {
    fn bind_view(&self) -> Option<TokenStream> {
        let (variable, view) = (&self.variable, self.view.as_ref()?);
        Some(code!(let #variable = #view; let _ = &#variable;))
    }
}

impl Output {
    fn place(&self) -> TokenStream {
        match self {
            Self::Place(place) => code!((#place)),
            _ => code!(out),
        }
    }
}

fn result_mention(class: &Class, name: &str) -> Option<Ident> {
    mention(class.contract.result.rust()?, name)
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
