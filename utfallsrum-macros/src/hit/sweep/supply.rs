//! The code that gives one hole its values.

use proc_macro2::{Ident, TokenStream};
use quote::{quote_spanned, ToTokens};
use syn::{Expr, ExprLit, Lit};
use utfallsrum_core::collect::pair_of_vecs;

use super::hints::{pattern_values, Hints};
use super::holes::{Hole, Source};
use crate::arm::Arm;
use crate::expr::{bare, is_capitalised};
use crate::hit::place::duplicate;
use crate::tokens::{local, located_at, rebuilt_text, source_text};

/// Where a hole stands in the call.
pub(super) struct Place<'a> {
    /// The variable of the parameter that it is in.
    pub(super) parameter: &'a Ident,
    /// Whether it is the whole argument or receiver.
    pub(super) is_whole: bool,
    /// If it is a whole argument, the variable that has the parameter's type.
    pub(super) ty: Option<Ident>,
}

pub(super) struct Supply {
    /// Declares the hole to the runtime. Its value is bound to [`Supply::state`].
    pub(super) declaration: TokenStream,
    pub(super) state: TokenStream,
    /// The statements at the start of each round.
    pub(super) each_round: TokenStream,
    /// What takes the hole's place.
    pub(super) value: TokenStream,
}

/// Whether the hole takes its type from where it stands, and so cannot be a receiver.
pub(super) fn is_untyped(arm: &Arm, hole: &Hole, parameter: &Ident) -> bool {
    matches!(hole.source, Source::Type) && pattern_values(arm, parameter).is_empty()
}

pub(super) fn supply(arm: &Arm, number: usize, hole: &Hole, place: &Place) -> Supply {
    let (p, span) = (&arm.private, located_at(&hole.marker));
    let [state, held, variable] =
        ["state", "held", "hole"].map(|stem| Ident::new(&local(stem, number).to_string(), span));
    let made = quote_spanned!(span=> let mut #held = #p::None; let #variable = sweep.value(#number, &mut #held););
    let position = code!(let #variable = sweep.position(#number););
    let listed = |values: Vec<(TokenStream, String)>| {
        let (values, sources) = pair_of_vecs(values);
        let positions = 0..values.len();
        let value = quote_spanned!(span=> match #variable { #(#positions => #values,)* _ => #p::unreachable!() });
        (
            code!(sweep.list(&[#(#sources),*])),
            code!(()),
            position.clone(),
            value,
        )
    };

    let (declaration, state, each_round, value) = match &hole.source {
        Source::Type if place.is_whole && !is_untyped(arm, hole, place.parameter) => {
            listed(pattern_values(arm, place.parameter))
        }
        Source::Type => {
            let (
                Hints {
                    in_patterns,
                    others,
                },
                is_whole,
            ) = (Hints::of(arm, place.parameter), place.is_whole);
            return Supply {
                declaration: code!(sweep.vary(#is_whole, &[#(#in_patterns),*], &[#(#others),*])),
                state: code!(()),
                each_round: made,
                value: variable.into_token_stream(),
            };
        }
        Source::In(values, tokens) => match written_out(values) {
            Some(values) => listed(values),
            None => {
                let (source, span) = (source_text(tokens.clone()), located_at(values));
                let spell = code!(|value| #p::Spelling(value).source());
                let declaration = quote_spanned!(span=> sweep.collect(#values, #source, #spell));
                let value = duplicate(p, &code!(#state[#variable]));
                (declaration, state.into_token_stream(), position, value)
            }
        },
        Source::Near(samples) => {
            let span = located_at(samples);
            // One by one, since the byte strings of an array must have one length.
            let sample =
                |sample: &Expr| quote_spanned!(located_at(sample)=> #p::Sample::sample(&#sample));
            let samples = match bare(samples) {
                Expr::Array(array) if !array.elems.is_empty() => {
                    let samples = array.elems.iter().map(sample);
                    code!([#(#samples),*])
                }
                Expr::Lit(_) => {
                    let sample = sample(samples);
                    code!([#sample])
                }
                _ => samples.to_token_stream(),
            };
            let declaration = quote_spanned!(span=> sweep.near(#samples));
            let each_round = code!(#made #state.is(#variable););
            (
                declaration,
                state.into_token_stream(),
                each_round,
                code!({ #variable }),
            )
        }
    };
    let value = match &place.ty {
        Some(ty) => quote_spanned! {span=>
            (match &mut #p::Some(#value) { value => #p::Fit::of(#ty, value).get().pass(value, &mut sweep, #number) })
        },
        None => quote_spanned!(span=> (#value)),
    };
    Supply {
        declaration,
        state,
        each_round,
        value,
    }
}

/// The items of an array that is written in the sweep, each with its source. Each is evaluated when it
/// is its turn, so it needs no `Clone`. A variable of the test would be moved, so it rules that out.
fn written_out(values: &Expr) -> Option<Vec<(TokenStream, String)>> {
    let Expr::Array(array) = bare(values) else {
        return None;
    };
    let item = |item: &Expr| {
        let value = match bare(item) {
            Expr::Path(path) if path.path.get_ident().is_some() && !is_capitalised(path) => {
                return None
            }
            Expr::Lit(ExprLit {
                lit: Lit::ByteStr(_),
                ..
            }) => code!(#item.as_slice()),
            _ => item.to_token_stream(),
        };
        Some((value, rebuilt_text(item.to_token_stream())))
    };
    array
        .elems
        .iter()
        .map(item)
        .collect::<Option<Vec<_>>>()
        .filter(|items| !items.is_empty())
}
