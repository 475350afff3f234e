//! Calls a `&self` method by its path, so that credit means that it ran.
//!
//! Method lookup tries a receiver by value before it borrows it. So `value.max(other)` finds
//! `Ord::max(self)` even where the space declares an inherent `max(&self)`. `Direct::get` gives the
//! receiver to pass to the declared function, or `None` to make the call as it was written.

use std::borrow::Borrow;
use std::marker::PhantomData;

use super::Ty;

pub trait Reference {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

/// A receiver of type `R`, with the `T` behind its pointers, for a `self` of type `Parameter`. A shared
/// reference is passed on as it is, so that the output may outlive the variable that holds it.
pub struct Direct<'a, R: ?Sized, T: ?Sized, Parameter>(&'a R, OtherReference<'a, R, T, Parameter>);

/// Applies to any other reference. Only the written call can reborrow that for its whole lifetime.
pub struct OtherReference<'a, R: ?Sized, T: ?Sized, Parameter>(
    Borrowing<'a, T, Parameter>,
    PhantomData<R>,
);

/// Applies where the method takes `&self`.
pub struct Borrowing<'a, T: ?Sized, Parameter>(&'a T, PhantomData<Parameter>);

/// Applies to any other method.
pub struct AsWritten<Parameter>(PhantomData<Parameter>);

impl<'a, R: ?Sized, T: ?Sized, Parameter> Direct<'a, R, T, Parameter> {
    pub fn new(receiver: &'a R, behind: &'a T, _: Ty<Parameter>) -> Self {
        Self(
            receiver,
            OtherReference(Borrowing(behind, PhantomData), PhantomData),
        )
    }
}

impl<'r, R: ?Sized + Borrow<U>, T: ?Sized, U: ?Sized> Direct<'_, &'r R, T, &U> {
    pub fn get(&self) -> Option<&'r U> {
        Some(R::borrow(self.0))
    }
}

impl<R: Reference, T: ?Sized, Parameter> OtherReference<'_, R, T, Parameter> {
    pub fn get(&self) -> Option<Parameter> {
        None
    }
}

impl<'a, T: ?Sized + Borrow<U>, U: ?Sized> Borrowing<'a, T, &U> {
    pub fn get(&self) -> Option<&'a U> {
        Some(self.0.borrow())
    }
}

impl<Parameter> AsWritten<Parameter> {
    pub fn get(&self) -> Option<Parameter> {
        None
    }
}

falls_back!(['a, R: ?Sized, T: ?Sized, Parameter] Direct<'a, R, T, Parameter> => OtherReference<'a, R, T, Parameter>, |this| &this.1);
falls_back!(['a, R: ?Sized, T: ?Sized, Parameter] OtherReference<'a, R, T, Parameter> => Borrowing<'a, T, Parameter>, |this| &this.0);

falls_back!([T: ?Sized, Parameter] Borrowing<'_, T, Parameter> => AsWritten<Parameter>, |_| &AsWritten(PhantomData));
