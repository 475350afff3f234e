//! What a result needs of the output and of the arguments.

use std::fmt::{self, Debug, Display, Formatter};

use super::Ty;

/// `Sides::new(&out, &expected).get()` gives what to compare with `expected`, and what to show as
/// expected. Where the function returns nothing, a `bool` is a condition that must be true. Where it
/// returns a `&T`, a `T` is compared with what that points to.
pub struct Sides<'a, Out: ?Sized, Expected>(Values<'a, Out, Expected>);

pub struct Values<'a, Out: ?Sized, Expected>(&'a Out, &'a Expected);

pub struct Condition;

impl<'a, Out: ?Sized, Expected> Sides<'a, Out, Expected> {
    pub fn new(out: &'a Out, expected: &'a Expected) -> Self {
        Self(Values(out, expected))
    }
}

impl Sides<'_, (), bool> {
    pub fn get(&self) -> (&'static bool, &'static Condition) {
        (&true, &Condition)
    }
}

impl<'a, T> Sides<'a, &T, T> {
    pub fn get(&self) -> (&'a T, &'a T) {
        (self.0.0, self.0.1)
    }
}

falls_back!(['a, Out: ?Sized, Expected] Sides<'a, Out, Expected> => Values<'a, Out, Expected>, |this| &this.0);

impl<'a, Out: ?Sized, Expected> Values<'a, Out, Expected> {
    pub fn get(&self) -> (&'a Out, &'a Expected) {
        (self.0, self.1)
    }
}

impl Debug for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("the condition to hold after the call")
    }
}

/// The type of an argument that is still usable after the call. `How` only keeps the two impls apart.
/// Were they for the argument itself, rustc would replace the note with advice to borrow it.
#[diagnostic::on_unimplemented(
    message = "the call consumes this argument, so a result cannot read it",
    label = "moved into the call",
    note = "take what the result needs before the call, as in `old(item.clone())` or `old(item.len())`"
)]
pub trait Survives<How> {}

pub struct Copied;

pub struct Reborrowed;

#[diagnostic::do_not_recommend]
impl<T: Copy> Survives<Copied> for Ty<T> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Survives<Reborrowed> for Ty<&mut T> {}

impl<T> Ty<T> {
    /// Compiles only if a result can read an argument of this type.
    #[inline(always)]
    pub fn survives<How>(self)
    where
        Self: Survives<How>,
    {
    }
}

/// Given a type's `Display::fmt`, the function that runs it and returns the text.
pub fn displayed<T: Display + ?Sized>(
    _: impl Fn(&T, &mut Formatter<'_>) -> fmt::Result,
) -> fn(&T) -> String {
    |value| format!("{value}")
}
