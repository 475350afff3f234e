//! Where a method takes `&self` and the receiver is not yet a reference, lookup tries others first:
//! `value.max(other)` finds `Ord::max` before an inherent `max(&self)`. There the hit calls the
//! declared method by its path, so that credit means that it ran.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::Deref;

use super::Ty;

pub trait Reference {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

/// A receiver of type `R`, and what is behind its pointers.
pub struct Direct<'a, R: ?Sized, T: ?Sized, Parameter>(Borrowing<'a, T, Parameter>, PhantomData<R>);

pub struct Borrowing<'a, T: ?Sized, Parameter>(&'a T, PhantomData<Parameter>);

pub struct AsWritten<Parameter>(PhantomData<Parameter>);

impl<'a, R: ?Sized, T: ?Sized, Parameter> Direct<'a, R, T, Parameter> {
    pub fn new(_: &R, behind: &'a T, _: Ty<Parameter>) -> Self {
        Self(Borrowing(behind, PhantomData), PhantomData)
    }
}

impl<R: Reference, T: ?Sized, Parameter> Direct<'_, R, T, Parameter> {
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

impl<'a, R: ?Sized, T: ?Sized, Parameter> Deref for Direct<'a, R, T, Parameter> {
    type Target = Borrowing<'a, T, Parameter>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: ?Sized, Parameter> Deref for Borrowing<'_, T, Parameter> {
    type Target = AsWritten<Parameter>;

    fn deref(&self) -> &Self::Target {
        &AsWritten(PhantomData)
    }
}
