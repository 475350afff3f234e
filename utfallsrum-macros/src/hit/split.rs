//! The code that narrows a class with `#[each]` to a cell: a `match` for each list. The compiler checks
//! that match, so a list has to account for every value.

use std::vec::IntoIter;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::quote_spanned;
use utfallsrum_core::collect::vec_of;

use super::check::{Expander, Output};
use super::results::hoist_olds;
use crate::arm::{Check, Choice, Class, Guard};
use crate::each::Each;
use crate::tokens::{local, source_text, substitute};

impl<'a> Expander<'a> {
    /// The lists that the hit may evaluate.
    pub(super) fn all_lists(&self) -> IntoIter<&'a Each> {
        let mut lists = Vec::new();
        for class in self.candidates() {
            lists.extend(&class.lists);
        }
        lists.into_iter()
    }

    /// The lists that are evaluated after the call.
    pub(super) fn output_lists(&self) -> IntoIter<&'a Each> {
        let mut lists = vec_of(self.all_lists());
        lists.retain(|each| each.output(&self.arm.header).is_some());
        lists.into_iter()
    }

    /// Whether the input fits the class if its result holds. The runtime's `judge` says more.
    pub(super) fn is_offered(&self, class: &Class) -> bool {
        !matches!(self.arm.choice, Choice::Named(_))
            && matches!(class.guard, Guard::Any)
            && !matches!(class.result, Check::Nothing)
    }

    /// The splits that the input alone settles. They come before the call, so that a panic of it is
    /// blamed on the cell.
    pub(super) fn splits_before(&self) -> TokenStream {
        let split = |class: &Class| {
            let falls = class
                .lists
                .iter()
                .map(|each| self.falls(each, &each.subject));
            narrow(class, &vec_of(falls))
        };
        let mut splits = TokenStream::new();
        for class in self.split_classes(true) {
            splits.extend(split(class));
        }
        splits
    }

    /// The other splits: those for a call that returns, and those for one that panics. Their lists of the
    /// input are evaluated before the call, so they are added to `olds`.
    pub(super) fn splits_after(
        &self,
        output: &Output,
        olds: &mut Vec<(Ident, TokenStream)>,
    ) -> [TokenStream; 2] {
        let (p, header) = (&self.arm.private, &self.arm.header);
        let [mut returned, mut panicked] = <[TokenStream; 2]>::default();
        for class in self.split_classes(false) {
            let position = class.position;
            let is_open = match self.is_offered(class) {
                true => code!(hit.offers(#position)),
                false => code!(hit.splits(#position)),
            };
            let falls = class.lists.iter().map(|each| match each.output(header) {
                Some(out) => {
                    let subject = hoist_olds(each.subject.clone(), olds);
                    self.falls(
                        each,
                        &substitute(subject, &out.to_string(), &output.place()),
                    )
                }
                None => {
                    let (name, falls) = (local("old", olds.len()), self.falls(each, &each.subject));
                    olds.push((
                        name.clone(),
                        code!(if #is_open { #falls } else { #p::Falls::Uncounted }),
                    ));
                    code!(#name)
                }
            });
            let split = narrow(class, &vec_of(falls));
            if class.lists.iter().all(|each| each.output(header).is_none()) {
                panicked.extend(split.clone());
            }
            returned.extend(split);
        }
        [returned, panicked]
    }

    fn split_classes(&self, is_before_call: bool) -> impl Iterator<Item = &'a Class> + '_ {
        // An offered class can still take the hit from any other.
        let is_settled = move |class: &Class| {
            class
                .lists
                .iter()
                .all(|each| each.output(&self.arm.header).is_none())
                && !self.candidates().any(|class| self.is_offered(class))
        };
        let split = self.candidates().filter(|class| !class.lists.is_empty());
        split.filter(move |class| is_settled(class) == is_before_call)
    }

    /// Gives the runtime's `Falls` for the value of `subject`.
    fn falls(&self, each: &Each, subject: &TokenStream) -> TokenStream {
        let (p, count, mut counted) = (&self.arm.private, each.counted().count(), 0_usize..);
        let mut arms = TokenStream::new();
        for case in &each.cases {
            let pattern = &case.pattern;
            arms.extend(if case.is_never {
                let [of, never] = [&each.subject, &case.tokens].map(|it| source_text(it.clone()));
                let text = format!("`{of}` matches `never({never})`");
                code!(#pattern => #p::Falls::Never(#text),)
            } else {
                let at = counted.next();
                code!(#pattern => #p::Falls::On(#at, #count),)
            });
        }
        // A missing variant is reported on `*(value)`, which is placed on the written expression. Unless
        // the last two arms differ in hygiene, rustc adds a suggestion that makes each hit's error unique.
        let mut written = each
            .subject
            .clone()
            .into_iter()
            .map(|it| self.arm.once(it.span()));
        let first = written.next().unwrap_or_else(Span::mixed_site);
        let mut value = Group::new(Delimiter::Parenthesis, code!(value));
        value.set_span(written.last().unwrap_or(first));
        let value = quote_spanned!(first=> *#value);
        let is_open = each.is_open.then(|| code!(_ => #p::Falls::Uncounted,));
        let last = quote_spanned!(Span::call_site()=> _ if false => loop {});
        code!(match &(#subject) { value => match #value { #arms #is_open #last } })
    }
}

fn narrow(class: &Class, falls: &[TokenStream]) -> TokenStream {
    let position = class.position;
    code!(if hit.splits(#position) { hit.split(#position, &[#(#falls),*]); })
}
