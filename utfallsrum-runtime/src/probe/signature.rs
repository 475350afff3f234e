//! Takes types from a function's signature. Guards run before the call, where an argument such as
//! `-0.5` or `"a".into()` would have no type yet.

use std::marker::PhantomData;

use utfallsrum_core::number::NumberType;

#[diagnostic::on_unimplemented(
    message = "this is not the function that the space declares",
    label = "another function of the same name",
    note = "call the declared one, or declare a space for this one"
)]
pub trait SameFunction<Declared> {}

#[diagnostic::do_not_recommend]
impl<F> SameFunction<F> for F {}

/// Stands for a type that the compiler will infer. It is covariant, so that a `&mut` argument that goes
/// through [`pass`](Ty::pass) is reborrowed for the call alone, as it would be in a plain call.
pub struct Ty<T: ?Sized>(PhantomData<fn() -> Box<T>>);

impl<T: ?Sized> Clone for Ty<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ty<T> {}

impl<T: ?Sized> Ty<T> {
    pub const NEW: Self = Self(PhantomData);

    /// Infers the type from a value.
    #[inline(always)]
    pub fn is(self, _: &T) {}
}

impl<T> Ty<T> {
    /// Makes an argument for `if false { f(ty.make()) }`, which gives `T` the type of `f`'s parameter.
    pub fn make(self) -> T {
        unreachable!("the call is dead code")
    }

    /// Gives an expression the type, with the coercions of an argument.
    #[inline(always)]
    pub fn pass(self, value: T) -> T {
        value
    }
}

/// The fallbacks of [`Ty`]'s methods.
pub struct Plain<T: ?Sized>(PhantomData<Ty<T>>);

falls_back!([T: ?Sized] Ty<T> => Plain<T>, |_| &Plain(PhantomData));

impl<T: ?Sized> Plain<T> {
    pub fn number_type(&self) -> Option<NumberType> {
        None
    }
}

/// Like [`Ty`], for a closure argument. rustc infers a closure's parameters from the function's `Fn`
/// bound only if the expected type is that very type variable, not a subtype, so this is invariant.
pub struct Exact<T>(PhantomData<fn(T) -> T>);

impl<T> Exact<T> {
    #[inline(always)]
    pub fn pass(&self, value: T) -> T {
        value
    }
}

pub trait Parameters<List> {
    const LIST: List;
}

macro_rules! parameter_lists {
    () => {};
    ($first:ident $($other:ident)*) => {
        impl<Function, Output, $first, $($other),*> Parameters<(Exact<$first>, $(Exact<$other>,)*)>
            for Function
        where
            Function: FnOnce($first, $($other),*) -> Output,
        {
            const LIST: (Exact<$first>, $(Exact<$other>,)*) =
                (Exact(PhantomData), $(Exact::<$other>(PhantomData),)*);
        }

        parameter_lists!($($other)*);
    };
}

parameter_lists!(A B C D E F G H I J K L);

pub fn exact_parameters<List, F: Parameters<List>>(_: &F) -> List {
    F::LIST
}
