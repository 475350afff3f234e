//! Formats values, and decides whose `Debug` may run for that.

use std::any::type_name;
use std::fmt::{self, Debug, Write};
use std::sync::OnceLock;

use super::unwind::catch;

/// The most bytes of one value that a failure or a record shows.
const LONGEST: usize = 1000;

/// The paths whose `Debug` runs no code but its own and that of its type arguments. `io::Error` and
/// `fmt::Arguments` are left out: they can hold a value of the user's that their names do not show.
const STD: [&str; 6] = [
    "core::",
    "alloc::",
    "std::collections::",
    "std::ffi::",
    "std::path::",
    "utfallsrum_runtime::",
];

/// How much a hit shows of itself. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// A hit like one that has passed before.
    Nothing,
    /// A first hit that nothing records. Like a passing `assert_eq!`, it formats no value.
    Source,
    /// A first hit under coverage, where a `Debug` of the user's would count as tested if we ran it.
    StdValues,
    /// Any other first hit that is recorded, and every failure.
    AllValues,
}

/// A `Debug` value that knows the name of its type.
pub trait Shown: Debug {
    fn type_name(&self) -> &'static str {
        type_name::<Self>()
    }
}

impl<T: Debug> Shown for T {}

pub(crate) type Value<'a> = &'a dyn Shown;

/// Runs some work so that coverage does not count it, or else does not run it.
type Uncounted = fn(&mut dyn FnMut());

static UNCOUNTED: OnceLock<Uncounted> = OnceLock::new();

/// The meter of `cargo utfallsrum` can run a user's `Debug` without its counting as tested.
#[inline]
pub fn format_through(uncounted: Uncounted) {
    let _ = UNCOUNTED.set(uncounted);
}

fn is_std(type_name: &str) -> bool {
    let mut words = type_name.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    words.all(|word| match word.contains("::") {
        true => STD.iter().any(|path| word.starts_with(path)) && !word.starts_with("core::fmt::"),
        false => word != "dyn",
    })
}

/// The `Debug` text of a value, cut at [`LONGEST`].
pub(crate) fn text(value: Value<'_>, detail: Detail) -> String {
    struct Cut(String);

    impl Write for Cut {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            let room = LONGEST.saturating_sub(self.0.len());
            let excess = part.char_indices().find(|(at, _)| *at >= room);
            self.0 += &part[..excess.map_or(part.len(), |(at, _)| at)];
            excess.map_or(Ok(()), |_| Err(fmt::Error))
        }
    }

    if detail < Detail::AllValues && !is_std((*value).type_name()) {
        let mut shown = "<not shown>".to_owned();
        if let Some(uncounted) = UNCOUNTED.get() {
            uncounted(&mut || shown = text(value, Detail::AllValues));
        }
        return shown;
    }
    // `assert!` would not have called a `Debug` that panics, so it must not fail the test.
    let mut cut = Cut(String::new());
    match catch(|| write!(cut, "{value:?}")) {
        Ok(Ok(())) => cut.0,
        Ok(Err(_)) | Err(_) => cut.0 + "…",
    }
}
