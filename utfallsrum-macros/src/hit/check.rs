//! The code that checks contracts around one call, wherever its names come from.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use utfallsrum_core::notation::Name;
use utfallsrum_core::spec::{GuardKind, ResultKind};

use crate::arm::{Arm, Class, Selection};
use crate::contract::{Check, Guard};
use crate::tokens::{local, mention};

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
    /// A variable or a field of one, which is only looked at.
    Place(TokenStream),
    /// A reference to a place that takes code to reach.
    Borrowed(TokenStream),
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

    pub(super) fn any_result(&self, kind: ResultKind) -> bool {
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
            .filter_map(|class| mention(class.contract.result.rust()?, name));
        guards.chain(results).next()
    }

    /// Checks the contracts. It gives the output, or `()` if it catches a panic.
    pub(super) fn expand(
        &mut self,
        inputs: &[Input],
        output: &Output,
        context: Context,
    ) -> TokenStream {
        let p = &self.arm.private;
        let kept = Vec::from_iter((0..inputs.len()).map(|index| local("kept", index)));
        self.names = inputs.iter().map(|input| input.label.clone()).collect();
        self.names.push("out".to_owned());

        let mut olds = Vec::new();
        let results = self.results(output, &mut olds);
        let (old_names, old_values): (Vec<_>, Vec<_>) = olds.into_iter().unzip();
        let views = TokenStream::from_iter(inputs.iter().filter_map(Input::bind_view));
        let (guards, compared) = self.guards();
        let numbers = self.numbers(inputs, compared.iter().max().map_or(0, |slot| slot + 1));
        let describe = self.describe(inputs, &compared);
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
            (Output::Value(call) | Output::Awaited(call) | Output::Borrowed(call), false) => {
                return code!(match #call { out => { #checks out } });
            }
            (Output::Value(call) | Output::Borrowed(call), true) => code!(#p::catch(|| #call)),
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
}

impl Input {
    fn bind_view(&self) -> Option<TokenStream> {
        let (variable, view) = (&self.variable, self.view.as_ref()?);
        Some(code!(let #variable = #view; let _ = &#variable;))
    }
}

impl Output {
    pub(super) fn place(&self) -> TokenStream {
        match self {
            Self::Place(place) => code!((#place)),
            Self::Borrowed(_) => code!((*out)),
            _ => code!(out),
        }
    }
}
