//! The calls of the meter, which notes the branches that a hit takes.
//!
//! The meter is a crate that `cargo utfallsrum` builds, for its instrumented build only. In any other
//! build these functions add nothing to a hit.

use std::env;
use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Expr;
use utfallsrum_core::record::METER_VARIABLE;

pub(super) static IS_ON: LazyLock<bool> = LazyLock::new(|| env::var_os(METER_VARIABLE).is_some());

/// Starts a hit. `_meter` is `'static`, so that any closure around the call can capture it.
pub(super) fn begin(p: &TokenStream) -> Option<TokenStream> {
    IS_ON.then(|| {
        code! {
            extern crate utfallsrum_meter as __utfallsrum_meter;
            #p::format_through(__utfallsrum_meter::uncounted);
            let _hit = __utfallsrum_meter::Hit::begin(&UTFALLSRUM_SITE);
            let _meter = _hit.id();
        }
    })
}

/// Declares the `_call` that [`around`] and [`settle`] use.
pub(super) fn declare_call() -> Option<TokenStream> {
    IS_ON.then(|| code!(let mut _call = _meter.call();))
}

/// Runs a call, or makes and polls its future, under the meter.
pub(super) fn around(call: TokenStream, is_awaited: bool) -> TokenStream {
    metered(&code!(_call), call, is_awaited)
}

fn metered(meter: &TokenStream, call: TokenStream, is_awaited: bool) -> TokenStream {
    match (*IS_ON, is_awaited) {
        (true, true) => code!(#meter.open().polling(#call).await),
        (true, false) => code!(#meter.open().close(#call)),
        (false, true) => code!(#call.await),
        (false, false) => call,
    }
}

/// Follows the step that settles which classes the call proves.
pub(super) fn settle() -> Option<TokenStream> {
    IS_ON.then(|| code!(_call.settle(hit.classes());))
}

/// Runs a call in the hit of a described class under the meter. It names no variable, so a closure
/// around it still coerces to a function pointer.
pub(super) fn unchecked_call(call: &Expr) -> TokenStream {
    let meter = code!(__utfallsrum_meter::Call::unchecked(&UTFALLSRUM_SITE));
    match call {
        Expr::Await(awaited) => metered(&meter, awaited.base.to_token_stream(), true),
        call => metered(&meter, call.to_token_stream(), false),
    }
}

/// Follows the step in which the hit has passed.
pub(super) fn passed(checks_call: bool) -> Option<TokenStream> {
    IS_ON.then(|| match checks_call {
        true => code!(_hit.passed(hit.space_id());),
        false => code!(_hit.passed_unchecked(hit.space_id(), hit.classes());),
    })
}
