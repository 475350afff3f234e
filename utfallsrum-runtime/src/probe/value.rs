//! Shows values that have `Debug`, and holds on to those that have `Copy`.

use std::borrow::Borrow;
use std::fmt::{self, Debug, Formatter};

use super::text::{Detail, Value, text};

/// `Show(&value).get()` is the value if it has `Debug`, and a placeholder if not.
pub struct Show<'a, T: ?Sized>(pub &'a T);

#[derive(Clone, Copy)]
pub struct NoDebug;

impl<T: Debug + ?Sized> Show<'_, T> {
    #[inline(always)]
    pub fn get(&self) -> Value<'_> {
        &self.0
    }
}

falls_back!([T: ?Sized] Show<'_, T> => NoDebug, |_| &NoDebug);

impl NoDebug {
    pub fn get(&self) -> Value<'_> {
        self
    }

    pub fn keep(&self, _: Detail) -> Self {
        Self
    }
}

impl Debug for NoDebug {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("<no Debug>")
    }
}

/// Keeps an argument that the call may consume, to show it afterwards. One that is `Copy` is copied.
/// Any other must be formatted now, which is done only if the hit shows values.
pub struct Keep<'a, T: ?Sized>(Fleeting<'a, T>);

/// A borrowed value that cannot be kept past the call, so that [`Keep`] has to format it.
pub struct Fleeting<'a, T: ?Sized>(pub &'a T);

pub struct Kept(Option<String>);

impl<'a, T: ?Sized> Keep<'a, T> {
    #[inline(always)]
    pub fn new(value: &'a T) -> Self {
        Self(Fleeting(value))
    }
}

impl<T: Copy + Debug> Keep<'_, T> {
    #[inline(always)]
    pub fn keep(&self, _: Detail) -> T {
        *self.0.0
    }
}

falls_back!(['a, T: ?Sized] Keep<'a, T> => Fleeting<'a, T>, |this| &this.0);

impl<T: Debug + ?Sized> Fleeting<'_, T> {
    pub fn keep(&self, detail: Detail) -> Kept {
        Kept(matches!(detail, Detail::StdValues | Detail::AllValues).then(|| text(&self.0, detail)))
    }
}

falls_back!([T: ?Sized] Fleeting<'_, T> => NoDebug, |_| &NoDebug);

impl<T: Debug + ?Sized> Debug for Fleeting<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Debug for Kept {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or("<given to the call>"))
    }
}

/// Binds a place to a name without moving it: as a copy, or else as a reference.
pub struct Bind<'a, T: ?Sized>(Borrowed<'a, T>);

pub struct Borrowed<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Bind<'a, T> {
    pub fn new(place: &'a T) -> Self {
        Self(Borrowed(place))
    }
}

impl<T: Copy> Bind<'_, T> {
    pub fn get(&self) -> T {
        *self.0.0
    }

    pub fn copy(&self) -> Option<T> {
        Some(self.get())
    }
}

falls_back!(['a, T: ?Sized] Bind<'a, T> => Borrowed<'a, T>, |this| &this.0);

impl<T> Borrowed<'_, T> {
    pub fn copy(&self) -> Option<T> {
        None
    }
}

impl<'a, T: ?Sized> Borrowed<'a, T> {
    pub fn get(&self) -> &'a T {
        self.0
    }
}

#[diagnostic::on_unimplemented(
    message = "this class has no checked result, so its hit needs a `bool` assertion",
    label = "this is `{Self}`",
    note = "compare the output with `==`, or give the contract a result to check"
)]
pub trait Assertion {
    fn fails(self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: Borrow<bool>> Assertion for T {
    fn fails(self) -> bool {
        !self.borrow()
    }
}

/// `!assertion`, with an error message for `hit!(class, f(x))` where `f` does not return a `bool`.
pub fn is_false(assertion: impl Assertion) -> bool {
    assertion.fails()
}

/// Calls a predicate as a closure. One with a `return` would leave the test if it were inlined.
pub fn satisfies<T>(out: &T, predicate: impl FnOnce(&T) -> bool) -> bool {
    predicate(out)
}
