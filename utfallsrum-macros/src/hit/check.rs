//! Writes the steps that drive the runtime's checker around one call. The inputs may be the arguments
//! of a call or the names of a `with(..)`.

use std::cell::OnceCell;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use utfallsrum_core::collect::{pair_of_vecs, vec_of};

use super::locate::Context;
use super::meter;
use super::sugar::Method;
use crate::arm::{Arm, Check, Choice, Class, Guard};
use crate::tokens::{local, mention_in};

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
    /// Gives the variable its value, and again after the call, if it is a view of a place.
    pub(super) view: Option<TokenStream>,
    /// Like `view`, for after the call, if that differs.
    pub(super) later_view: Option<TokenStream>,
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

/// Writes the code of one hit.
pub(super) struct Expander<'a> {
    pub(super) arm: &'a Arm,
    pub(super) has_assertion: bool,
    /// Whether the hit checks a call of the function, as one with words or `with(..)` does not.
    pub(super) checks_call: bool,
    /// Whether the call has a witness. See [`super::witness`].
    pub(super) is_witnessed: bool,
    /// The method that the checked call is short for, if it is `.parse()`, an operator or their like.
    pub(super) sugar: Option<Method>,
    /// The names of the values that the check shows.
    pub(super) names: Vec<String>,
    /// The tokens of each guard, list and result that the hit evaluates, which are searched often.
    rust: OnceCell<Vec<Vec<TokenTree>>>,
}

impl<'a> Expander<'a> {
    pub(super) fn new(arm: &'a Arm) -> Self {
        Self {
            arm,
            has_assertion: true,
            checks_call: false,
            is_witnessed: false,
            sugar: None,
            names: Vec::new(),
            rust: OnceCell::new(),
        }
    }

    /// The classes that the hit can land in. The arm of an `else` or an `else if` also carries other
    /// classes, but only for their guards. No input chooses a class whose guard is words.
    pub(super) fn candidates(&self) -> impl Iterator<Item = &'a Class> + 'a {
        let arm = self.arm;
        arm.classes.iter().filter(move |class| match arm.choice {
            Choice::Named(position) => class.position == position,
            Choice::First | Choice::All => !matches!(class.guard, Guard::Words),
        })
    }

    /// The guards that the hit may evaluate.
    fn all_guards(&self) -> impl Iterator<Item = &'a Guard> {
        self.arm.classes.iter().map(|class| &class.guard)
    }

    /// The results that the hit may evaluate.
    pub(super) fn all_results(&self) -> impl Iterator<Item = &'a Check> + 'a {
        self.candidates().map(|class| &class.result)
    }

    /// Whether the hit can land in a class that is more than described.
    pub(super) fn is_checked(&self) -> bool {
        self.candidates().any(|class| {
            !matches!(class.guard, Guard::Words) || !class.lists.is_empty() || self.judges_output()
        })
    }

    /// Whether anything but the hit's own assertion looks at the output.
    pub(super) fn judges_output(&self) -> bool {
        self.has_result() || !self.arm.always.is_empty() || self.output_lists().next().is_some()
    }

    pub(super) fn has_result(&self) -> bool {
        self.all_results()
            .any(|result| !matches!(result, Check::Nothing))
    }

    /// Whether a panic of the call is caught.
    pub(super) fn catches(&self) -> bool {
        matches!(self.arm.choice, Choice::All)
            || self.all_results().any(|r| matches!(r, Check::Panics(_)))
    }

    /// Whether a result could hold for a future. One that compares or computes could not compile.
    pub(super) fn may_accept_future(&self) -> bool {
        self.all_results()
            .any(|result| matches!(result, Check::Predicate(_) | Check::Matches(_, Some(_))))
    }

    /// Declares the hit's static. Items have no hygiene, so its name must not be one of the user's.
    pub(super) fn site(&self, source: &str) -> TokenStream {
        let (p, key, spec) = (&self.arm.private, &self.arm.key, &self.arm.spec);
        let choice = match self.arm.choice {
            Choice::Named(position) => code!(Named(#position)),
            Choice::First if self.has_assertion => code!(First(#p::Eligible::Any)),
            Choice::First => code!(First(#p::Eligible::WithResult)),
            Choice::All => code!(All(#p::Eligible::WithResult)),
        };
        let text = format!("{}\n{source}", self.names.join(","));
        code! {
            static UTFALLSRUM_SITE: #p::Site =
                #p::Site::new(#key, #spec, #p::Choice::#choice, #p::module_path!(), #text);
        }
    }

    /// Whether quoted arithmetic that this hit evaluates names the parameter in `slot`.
    pub(super) fn needs_number(&self, slot: usize) -> bool {
        let (mut guards, mut results) = (self.all_guards(), self.all_results());
        guards.any(|guard| matches!(guard, Guard::Arithmetic(guard) if guard.contains(&slot)))
            || results
                .any(|result| matches!(result, Check::Arithmetic(result) if result.contains(&slot)))
    }

    /// The first use of a variable in the Rust that this hit evaluates.
    pub(super) fn mention(&self, name: &str) -> Option<Ident> {
        self.rust
            .get_or_init(|| self.all_rust())
            .iter()
            .find_map(|rust| mention_in(rust, name))
    }

    fn all_rust(&self) -> Vec<Vec<TokenTree>> {
        let mut all = Vec::new();
        for guard in self.all_guards() {
            if let Some(guard) = guard.rust() {
                all.push(vec_of(guard.to_token_stream()));
            }
        }
        for each in self.all_lists() {
            all.push(vec_of(each.subject.clone()));
        }
        for result in self.all_results().chain(&self.arm.always) {
            if let Some(result) = result.rust() {
                all.push(vec_of(result));
            }
        }
        all
    }

    /// The check of one call, as an expression that gives the output, or `()` if it catches panics.
    pub(super) fn expand(
        &mut self,
        inputs: &[Input],
        output: &Output,
        context: Context,
    ) -> TokenStream {
        let p = &self.arm.private;
        let kept = vec_of((0..inputs.len()).map(|index| local("kept", index)));
        self.names = vec_of(inputs.iter().map(|input| input.label.clone()));
        self.names.push("out".to_owned());

        let mut olds = Vec::new();
        let splits = self.splits_before();
        let [splits_if_returned, splits_if_panicked] = self.splits_after(output, &mut olds);
        let results = self.results(inputs, output, &splits_if_returned, &mut olds);
        let (old_names, old_values) = pair_of_vecs(olds);
        let mut views = TokenStream::new();
        for input in inputs {
            views.extend(input.bind_view());
        }
        let (guards, stored) = self.guards();
        let numbers = self.numbers(inputs, stored.count);
        let describe = self.describe(inputs, &stored.subjects);
        let borrows = inputs.iter().map(|input| &input.kept);
        let is_sweep = matches!(self.arm.choice, Choice::All);
        let plan = is_sweep.then(|| {
            code!(if sweep.plan(&numbers) {
                break 'round;
            })
        });
        let compared = is_sweep.then(|| code!(sweep.compared(&numbers);));
        let before = code! {
            #views
            #describe
            let mut numbers = #numbers;
            #plan
            #guards
            #compared
            #splits
            #(let #kept = #p::Keep::new(#borrows).keep(hit.detail);)*
        };
        let admit = code!(hit.admit(&numbers, &[#(&#kept),*]));
        let olds = (!old_names.is_empty())
            .then(|| code!(#(let #old_names = #old_values;)* hit.olds_are_taken();));

        let deposit = context.repeats().then(|| code!(hit.deposit(ledger);));
        let settle = self.settle();
        let after = match output {
            Output::None => code!(hit.returned(&[#(&#kept),*]);),
            // With no result to check, deposit before the call: the user's closure may catch a panic of
            // the call, and assert on that.
            Output::Value(call) | Output::Awaited(call)
                if deposit.is_some() && !self.judges_output() =>
            {
                let (witness, out) = (self.witness(), self.watched_out());
                match witness {
                    Some(witness) => code!(#settle #deposit #witness match #call { out => #out }),
                    None => code!(#settle #deposit #call),
                }
            }
            _ => {
                let mut views = TokenStream::new();
                for input in self.changed(inputs) {
                    views.extend(input.bind_later_view());
                }
                let returned = self.returned(inputs, output, &kept);
                let checks = code!({ #views #results #returned } #settle #deposit);
                self.run(output, &checks, &splits_if_panicked, &kept)
            }
        };
        match self.arm.choice {
            Choice::All => code!(#before if #admit { #olds #after }),
            // Drop the reference to the receiver before the `.await`. Held across it, a reference to a type
            // that is not `Sync` would keep the test's future from being `Send`.
            _ if matches!(output, Output::Awaited(_)) && !views.is_empty() => code! {
                let (numbers, #(#kept,)* #(#old_names,)*) = {
                    #before #admit; #olds (numbers, #(#kept,)* #(#old_names,)*)
                };
                #after
            },
            _ => code!(#before #admit; #olds #after),
        }
    }

    fn settle(&self) -> Option<TokenStream> {
        meter::settle().filter(|_| self.checks_call)
    }

    /// Runs the call, and then `checks`, or `splits` if it panics.
    fn run(
        &self,
        output: &Output,
        checks: &TokenStream,
        splits: &TokenStream,
        kept: &[Ident],
    ) -> TokenStream {
        let (p, out) = (&self.arm.private, self.watched_out());
        let witness = self.witness();
        let caught = match (output, self.catches()) {
            (Output::Value(call) | Output::Awaited(call) | Output::Borrowed(call), false) => {
                return code!(#witness match #call { out => { #checks #out } });
            }
            (Output::Value(call) | Output::Borrowed(call), true) => code!(#p::catch(|| #call)),
            (Output::Awaited(call), true) => code!(#p::catch_async(async { #call }).await),
            (Output::Place(_) | Output::None, _) => return checks.clone(),
        };
        let settle = self.settle();
        let (out, leave) = match self.has_assertion {
            true => (out, code!(break 'panicked;)),
            false if self.is_witnessed => (code!(let _ = #out;), code!()),
            false => Default::default(),
        };
        code!(#witness match #caught {
            #p::Ok(out) => { #checks #out }
            #p::Err(payload) => { hit.panicked(payload, &[#(&#kept),*]); #splits #settle #leave }
        })
    }
}

impl Input {
    fn bind_view(&self) -> Option<TokenStream> {
        Some(self.bind(self.view.as_ref()?))
    }

    fn bind_later_view(&self) -> Option<TokenStream> {
        Some(self.bind(self.later_view.as_ref().or(self.view.as_ref())?))
    }

    fn bind(&self, view: &TokenStream) -> TokenStream {
        let variable = &self.variable;
        code!(let #variable = #view; let _ = &#variable;)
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
