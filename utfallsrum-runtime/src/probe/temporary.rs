//! Holds a receiver that is a value and not a place, as in `make().pop()`. The guards must see it
//! before the call gets it. It cannot go in a `let`, because the output may borrow from it and it must
//! live to the end of the user's statement.

use std::marker::PhantomData;
use std::ops::DerefMut;

use super::receiver::{Owned, Ready, Shared, Unique};

const CONSUMED: &str = "the call consumed `self`, so the contract's result needs `old(..)`";

/// `give` hands the receiver to the call for good. `lend` hands over a reborrow, for when a result
/// looks at the receiver afterwards. `Mode` is how the method takes `self`.
pub struct Temporary<R, Mode>(Held<R, Mode>);

/// The fallbacks for a receiver that is not a reference.
pub struct Held<R, Mode>(Slot<R>, PhantomData<Mode>);

pub struct Slot<R>(Option<R>);

impl<R, Mode> Temporary<R, Mode> {
    pub fn new(receiver: R) -> Self {
        Self(Held(Slot(Some(receiver)), PhantomData))
    }

    /// Infers `Mode`.
    pub fn is_taken_as(&self, _: &Mode) {}

    pub fn value(&self) -> &R {
        self.0.0.value()
    }
}

impl<'a, T: ?Sized, Mode> Temporary<&'a T, Mode> {
    pub fn lend(&self) -> Ready<&'a T> {
        Ready(self.value())
    }

    pub fn give(&self) -> Ready<&'a T> {
        self.lend()
    }
}

impl<'a, T: ?Sized, Mode> Temporary<&'a mut T, Mode> {
    pub fn give(&mut self) -> Ready<&'a mut T> {
        Ready(self.0.0.get())
    }
}

impl<T: ?Sized> Temporary<&mut T, Shared> {
    pub fn lend(&self) -> Ready<&T> {
        Ready(self.value())
    }
}

impl<T: ?Sized> Temporary<&mut T, Unique> {
    pub fn lend(&mut self) -> Ready<&mut T> {
        Ready(self.0.0.value_mut())
    }
}

impl<R> Held<R, Shared> {
    pub fn lend(&self) -> Ready<&R> {
        Ready(self.0.value())
    }

    pub fn give(&self) -> Ready<&R> {
        self.lend()
    }
}

impl<R> Held<R, Unique> {
    pub fn lend(&mut self) -> Ready<&mut R> {
        Ready(self.0.value_mut())
    }

    pub fn give(&mut self) -> Ready<&mut R> {
        self.lend()
    }
}

impl<R> Held<R, Owned> {
    pub fn lend(&mut self) -> Taken<'_, R> {
        Taken(&mut self.0)
    }

    pub fn give(&mut self) -> Taken<'_, R> {
        self.lend()
    }
}

impl<R> Slot<R> {
    pub fn get(&mut self) -> R {
        self.0.take().expect(CONSUMED)
    }

    fn value(&self) -> &R {
        self.0.as_ref().expect(CONSUMED)
    }

    fn value_mut(&mut self) -> &mut R {
        self.0.as_mut().expect(CONSUMED)
    }
}

falls_back!([R, Mode] Temporary<R, Mode> => Held<R, Mode>, |this| &this.0);

impl<R, Mode> DerefMut for Temporary<R, Mode> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Copies the receiver if it can, and falls back to moving it.
pub struct Taken<'a, R>(&'a mut Slot<R>);

impl<R: Copy> Taken<'_, R> {
    pub fn get(&mut self) -> R {
        *self.0.value()
    }
}

falls_back!([R] Taken<'_, R> => Slot<R>, |this| this.0);

impl<R> DerefMut for Taken<'_, R> {
    fn deref_mut(&mut self) -> &mut Slot<R> {
        self.0
    }
}
