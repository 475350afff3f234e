//! Measures how much of a function's outcome space its tests have proved.
//!
//! Split a function's inputs into classes, each with the result that it must give. Tests
//! [hit](hit!) the classes, and `cargo test` ends with a score per function. A class counts only
//! after its contract was checked against a real call.
//!
//! ```
//! use utfallsrum::{hit, outcome_space};
//!
//! fn clamp01(x: f32) -> f32 {
//!     x.clamp(0.0, 1.0)
//! }
//!
//! #[outcome_space(fn = clamp01, classes(
//!     neg  = "x<0 ⇒ 0.0",
//!     unit = "0 ≤ x ≤ 1 ⇒ x",
//!     big  = "x>1 ⇒ 1.0",
//! ))]
//! fn clamps() {
//!     hit!(neg, clamp01(-0.5) == 0.0);
//!     hit!(unit, clamp01(0.5));
//!     hit!(big, clamp01(7.0));
//! }
//! # clamps();
//! ```
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `testmatrix` | yes | The roll-up and the records. Without it, hits still check. |
//! | `serde` | no | `Serialize` and `Deserialize` for [`Outcome`] and its summary and rows. |
//! | `gate` | no | The release gate's verdict as a pure function, and its types. |

#[cfg(feature = "gate")]
pub use utfallsrum_core::gate::{
    self, CoverageRow, GateReport, rows_for_with_utfallsrum, workspace_surface_key,
};
pub use utfallsrum_core::{
    DEFAULT_UTFALLSRUM_THRESHOLD, Outcome, OutcomeClass, RowStatus, TestResultRow,
    UtfallsrumSummary, covered_with_utfallsrum,
};
/// Declares the classes of a function, for the hits in an inline module or a test function.
///
/// `fn = path` names the function, and may name its parameters; `surface = "kind:id"` names an
/// entry point instead. `crate = path` serves a renamed dependency. The attribute may be stacked,
/// and goes above `#[rstest]` and its kind.
///
/// `#[each(unit in [Unit::Byte, Unit::Kilo])]` on a class splits it into one for each pattern, and
/// `always(RESULT)` beside `classes(..)` is checked on every hit that returns.
///
/// A contract is quoted arithmetic, quoted words, or Rust:
///
/// ```
/// # use utfallsrum::{hit, outcome_space};
/// fn div(a: i32, b: i32) -> Option<i32> {
///     a.checked_div(b)
/// }
///
/// #[outcome_space(fn = div(a, b), classes(
///     by_zero  = b == 0 => None,
///     overflow = else if a == i32::MIN && b == -1 => None,
///     #[at_least(2)]
///     quotient = else => matches Some(q) if q * b + a % b == a,
/// ))]
/// fn divides() {
///     hit!(by_zero, div(1, 0));
///     hit!(overflow, div(i32::MIN, -1));
///     hit!(quotient, div(7, 2));
///     hit!(quotient, div(-7, 2) == Some(-3));
/// }
/// # divides();
/// ```
pub use utfallsrum_macros::outcome_space;
pub use utfallsrum_runtime::{Emit, rows};

/// Declares spaces for the rest of a file, and for the modules declared after it.
///
/// It takes what [`macro@outcome_space`] takes, with `;` between spaces. It cannot stand where
/// another declaration is in scope.
///
/// ```
/// use utfallsrum::{hit, outcome_spaces};
///
/// # fn double(x: u8) -> u16 { u16::from(x) * 2 }
/// # fn first(text: &str) -> Option<char> { text.chars().next() }
/// outcome_spaces! {
///     fn = double, classes(any = _ => u16::from(x) + u16::from(x));
///     fn = first(text), classes(empty = text.is_empty() => None);
/// }
///
/// hit!(any, double(200));
/// hit!(empty, first(""));
/// ```
#[macro_export]
macro_rules! outcome_spaces {
    ($($declarations:tt)*) => {
        $crate::__private::declare! { $crate $($declarations)* }
    };
}

/// Proves a class: asserts, and checks the class's contract on the call of its function.
///
/// | Form | Does |
/// |---|---|
/// | `hit!(class, assertion)` | Asserts, with an optional format message after it. |
/// | `hit!(class, f(x))` | Checks the contract's result, and yields the output. |
/// | `hit!(_, f(x))` | Credits the first class that the input fits. |
/// | `hit!(f::class, ..)` | Picks among spaces that share the name of a class. |
/// | `hit!(class, with(x = .., out = ..))` | Binds the names where no call is visible. |
///
/// ```
/// # use utfallsrum::{hit, outcome_spaces};
/// # fn port(text: &str) -> Option<u16> { text.parse().ok() }
/// outcome_spaces! {
///     fn = port(text), classes(
///         empty  = text.is_empty() => None,
///         digits = text.bytes().all(|b| b.is_ascii_digit()) => matches Some(_),
///     )
/// }
///
/// hit!(digits, port("80") == Some(80), "the port of {}", "HTTP");
/// let https = hit!(digits, port("443")).unwrap();
/// hit!(_, port(""));
/// # assert_eq!(https, 443);
/// ```
///
/// # Panics
///
/// When the assertion is false, the input is not in the class, the result breaks the contract or
/// the call never runs, as when nothing polls its future. The class is then failed, or the space if the
/// hit had no class, even if the test hides the panic.
#[macro_export]
macro_rules! hit {
    (_, $($hit:tt)+) => {
        this_needs_exactly_one_outcome_space_declaration_above_it! { [_] ? $crate ($($hit)*) }
    };
    ($class:ident, $($hit:tt)+) => {
        this_needs_exactly_one_outcome_space_declaration_above_it! { $class ? $crate ($($hit)*) }
    };
    ($($hit:tt)*) => {
        this_needs_exactly_one_outcome_space_declaration_above_it! { () ? $crate ($($hit)*) }
    };
}

/// Calls a function at the borders between its classes, and checks each class that an input fits.
///
/// It tries every combination of the values of its holes. Between two values that fall in different
/// classes, it then searches for the adjacent pair at which the class changes.
///
/// | Hole | Tries |
/// |---|---|
/// | `_` | The edges of the type and of the guards, for a number, a `bool`, a `char`, a string, and an `Option`, a slice or a `Vec` of those. For a parameter that an `#[each]` splits, its patterns. |
/// | `Size(_)` | The same, inside an argument or the receiver |
/// | `_ in VALUES` | Each value of anything iterable |
/// | `_ near SAMPLES` | Each sample of text or bytes, each prefix, and each edit of one character |
///
/// ```
/// # use utfallsrum::{outcome_spaces, sweep};
/// fn clamp(x: i32, low: i32, high: i32) -> i32 {
///     x.max(low).min(high)
/// }
///
/// outcome_spaces! {
///     fn = clamp(x, low, high), classes(
///         below  = "x < low ⇒ low",
///         within = "low ≤ x ≤ high ⇒ x",
///         above  = "x > high ⇒ high",
///     )
/// }
///
/// sweep!(clamp(_, 0, 10));
/// sweep!(clamp(_, _ in [-5, 0], _ in 1..4));
/// ```
///
/// # Panics
///
/// When an input breaks a contract, when no input fits a class with a checked result, and past
/// 1,000,000 combinations.
#[macro_export]
macro_rules! sweep {
    ($($call:tt)*) => {
        this_needs_exactly_one_outcome_space_declaration_above_it! { [sweep] ? $crate ($($call)*) }
    };
}

#[doc(hidden)]
pub mod __private {
    pub use utfallsrum_macros::{
        declare, expand, if_the_output_borrows_self_then_read_self_in_old, route,
    };
    pub use utfallsrum_runtime::private::*;
}
