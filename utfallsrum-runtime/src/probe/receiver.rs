//! The receiver of a method call.
//!
//! Rust cannot name the function that `value.pop()` resolves to. The call counts as one of the
//! declared method when `value` is of its `Self` type, behind nothing but the pointers of `std`. Any
//! other `Deref` type could have a `pop` of its own.

use std::borrow::Cow;
use std::cell::{Ref, RefMut};
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use super::Ty;
use super::value::{Bind, Fleeting};

pub trait Pointer: Deref {}

impl<T: ?Sized> Pointer for &T {}
impl<T: ?Sized> Pointer for &mut T {}
impl<T: ?Sized> Pointer for Box<T> {}
impl<T: ?Sized> Pointer for Rc<T> {}
impl<T: ?Sized> Pointer for Arc<T> {}
impl<T: ?Sized> Pointer for Ref<'_, T> {}
impl<T: ?Sized> Pointer for RefMut<'_, T> {}
impl<T: ?Sized> Pointer for MutexGuard<'_, T> {}
impl<T: ?Sized> Pointer for RwLockReadGuard<'_, T> {}
impl<T: ?Sized> Pointer for RwLockWriteGuard<'_, T> {}
impl<T: ?Sized + ToOwned> Pointer for Cow<'_, T> {}
impl<T> Pointer for LazyLock<T> {}
impl<P: Pointer> Pointer for Pin<P> {}

/// Each `pointee()` looks behind one pointer, or stays put if the value is none. A deref coercion
/// cannot do this: given a `Box<dyn Trait>`, it would try to make the box itself the `dyn Trait`.
pub struct Behind<'a, T: ?Sized>(Innermost<'a, T>);

pub struct Innermost<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Behind<'a, T> {
    pub fn new(receiver: &'a T) -> Self {
        Self(Innermost(receiver))
    }

    pub fn get(self) -> &'a T {
        self.0.0
    }
}

impl<'a, P: Pointer> Behind<'a, P> {
    pub fn pointee(&self) -> Behind<'a, P::Target> {
        Behind::new(&**self.0.0)
    }
}

impl<'a, T: ?Sized> Innermost<'a, T> {
    pub fn pointee(&self) -> Behind<'a, T> {
        Behind::new(self.0)
    }
}

falls_back!(['a, T: ?Sized] Behind<'a, T> => Innermost<'a, T>, |this| &this.0);

/// Tells how the method takes its receiver, from the type `T` behind the receiver's pointers and the
/// type of the `self` parameter. Method lookup for `mode` tries `self` at step 0, `&self` and
/// `&mut self` at step 1, and `Receives` at step 2. For a trait's method, the match also infers `Self`.
pub struct Receiver<T: ?Sized, Parameter, const STEP: u8 = 0>(PhantomData<(Ty<T>, Ty<Parameter>)>);

impl<T: ?Sized, Parameter> Receiver<T, Parameter> {
    pub fn new(_: &T, _: Ty<Parameter>) -> Self {
        Self(PhantomData)
    }
}

falls_back!([T: ?Sized, Parameter] Receiver<T, Parameter, 0> => Receiver<T, Parameter, 1>, |_| &Receiver(PhantomData));

falls_back!([T: ?Sized, Parameter] Receiver<T, Parameter, 1> => Receiver<T, Parameter, 2>, |_| &Receiver(PhantomData));

impl<T> Receiver<T, T, 0> {
    pub fn mode(&self) -> Owned {
        Owned
    }
}

impl<T: ?Sized> Receiver<T, &T, 1> {
    pub fn mode(&self) -> Shared {
        Shared
    }
}

impl<T: ?Sized> Receiver<T, &mut T, 1> {
    pub fn mode(&self) -> Unique {
        Unique
    }
}

impl<T: ?Sized, Parameter> Receiver<T, Parameter, 2> {
    pub fn mode<Mode>(&self) -> Mode
    where
        Parameter: Receives<T, Mode>,
    {
        Parameter::MODE
    }
}

#[diagnostic::on_unimplemented(
    message = "this may not be the method that the space declares",
    label = "it is called on `{T}`, and the declared one takes `{Self}`",
    note = "if it is, call it by its path or on `(*value)`, or bind its names in `with(..)`"
)]
pub trait Receives<T: ?Sized, Mode> {
    const MODE: Mode;
}

macro_rules! receives {
    ($([$($generics:tt)*] $parameter:ty: $receiver:ty => $mode:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Receives<$receiver, $mode> for $parameter {
            const MODE: $mode = $mode;
        }
    )*};
}

receives! {
    [T] &[T]: Vec<T> => Shared;
    [T] &mut [T]: Vec<T> => Unique;
    [T, const N: usize] &[T]: [T; N] => Shared;
    [T, const N: usize] &mut [T]: [T; N] => Unique;
    [] &str: String => Shared;
    [] &Path: PathBuf => Shared;
    [T: ?Sized] &&T: T => Owned;
    [T: ?Sized] &mut &T: T => Owned;
    [T: ?Sized] Box<T>: T => Owned;
    [T: ?Sized] Rc<T>: T => Owned;
    [T: ?Sized] Arc<T>: T => Owned;
    [T: ?Sized] Pin<&mut T>: T => Owned;
}

/// The method takes `&self`.
pub struct Shared;
/// The method takes `&mut self`.
pub struct Unique;
/// The method takes `self`, or a pointer that the written call makes.
pub struct Owned;

/// Gives its value from `get`. The expansion always calls `get`, because in the `Owned` mode that is
/// where method lookup chooses between a copy and a reference.
pub struct Ready<T>(pub(super) T);

impl<T> Ready<T> {
    pub fn get(self) -> T {
        self.0
    }
}

// In each mode, `view` gives what a contract calls `self`. `keep` gives what a failure shows as `self`:
// the reference itself if the call cannot change the receiver, and otherwise a value to format now.

impl Shared {
    pub fn view<'a, T: ?Sized>(&self, receiver: &'a T) -> Ready<&'a T> {
        Ready(receiver)
    }

    pub fn keep<'a, T: ?Sized>(&self, receiver: &'a T) -> &'a T {
        receiver
    }
}

impl Unique {
    pub fn view<'a, T: ?Sized>(&self, receiver: &'a T) -> Ready<&'a T> {
        Ready(receiver)
    }

    pub fn keep<'a, T: ?Sized>(&self, receiver: &'a T) -> Fleeting<'a, T> {
        Fleeting(receiver)
    }
}

impl Owned {
    pub fn view<'a, T: ?Sized>(&self, receiver: &'a T) -> Bind<'a, T> {
        Bind::new(receiver)
    }

    pub fn keep<'a, T: ?Sized>(&self, receiver: &'a T) -> Fleeting<'a, T> {
        Fleeting(receiver)
    }
}
