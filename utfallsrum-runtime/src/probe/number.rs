//! Which values are numbers.

use std::panic::resume_unwind;

use utfallsrum_core::number::{Number, NumberType};

use super::{Payload, Ty, message};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    label = "quoted arithmetic compares integers and floats",
    note = "a contract in Rust takes any type, as in `empty = x.is_empty() => None`"
)]
pub trait Numeric {
    fn number(&self) -> Number;
}

macro_rules! numeric {
    ($($primitive:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Numeric for $primitive {
            #[inline(always)]
            fn number(&self) -> Number {
                Number::from(*self)
            }
        }

        impl Primitive for $primitive {}
    )*};
}

numeric!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64
);

macro_rules! numeric_references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Numeric> Numeric for $reference {
            fn number(&self) -> Number {
                T::number(self)
            }
        }
    )*};
}

numeric_references!(&T, &mut T);

/// An integer or a float itself, and not a reference to one.
pub trait Primitive: Numeric + Default {
    fn number_type() -> NumberType {
        Self::default().number().ty
    }
}

/// A value that quoted arithmetic names.
#[inline(always)]
pub fn number<T: Numeric>(value: &T) -> Option<Number> {
    Some(value.number())
}

/// A value that a guard in Rust compares, which may or may not be a number.
pub struct MaybeNumber<'a, T: ?Sized>(pub &'a T);

pub struct NotNumber;

impl<T: Numeric> MaybeNumber<'_, T> {
    #[inline(always)]
    pub fn get(&self) -> Option<Number> {
        Some(self.0.number())
    }
}

falls_back!([T: ?Sized] MaybeNumber<'_, T> => NotNumber, |_| &NotNumber);

impl NotNumber {
    pub fn get(&self) -> Option<Number> {
        None
    }

    pub fn refuse_overflow(&self, _: char) {}
}

/// The sides of a `<` or its like. Unless they are numbers themselves, `get` gives two floats in the
/// same order, so that their border is watched like one between floats.
pub struct Order<'a, L: ?Sized, R: ?Sized>(Unnumbered<'a, L, R>);

pub struct Unnumbered<'a, L: ?Sized, R: ?Sized>(&'a L, &'a R);

impl<'a, L: ?Sized, R: ?Sized> Order<'a, L, R> {
    #[inline(always)]
    pub fn of(left: &'a L, right: &'a R) -> Self {
        Self(Unnumbered(left, right))
    }
}

impl<L: Numeric, R: ?Sized> Order<'_, L, R> {
    #[inline(always)]
    pub fn get(&self) -> [Option<Number>; 2] {
        [None; 2]
    }
}

falls_back!(['a, L: ?Sized, R: ?Sized] Order<'a, L, R> => Unnumbered<'a, L, R>, |this| &this.0);

impl<L: PartialOrd<R> + ?Sized, R: ?Sized> Unnumbered<'_, L, R> {
    pub fn get(&self) -> [Option<Number>; 2] {
        let order = self
            .0
            .partial_cmp(self.1)
            .map_or(f32::NAN, |order| (order as i8).into());
        [Some(order.into()), Some(0_f32.into())]
    }
}

impl<T: Primitive> Ty<T> {
    pub fn number_type(self) -> Option<NumberType> {
        Some(T::number_type())
    }
}

/// The payload with which a guard leaves a sweep when its arithmetic overflows.
struct Overflow;

/// Whether a guard panicked because it overflowed. std tells its own overflows only by their message.
pub(crate) fn is_overflow(payload: &Payload) -> bool {
    payload.is::<Overflow>() || message(payload).is_some_and(|text| text.ends_with("with overflow"))
}

/// The operands of `+`, `-` or `*` in the guard of a sweep, where overflow must show in a release
/// build too.
pub struct Operands<'a, A, B>(pub &'a A, pub &'a B);

pub trait Integer: Copy {
    fn overflows(self, operator: char, other: Self) -> bool;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Integer for $integer {
            fn overflows(self, operator: char, other: Self) -> bool {
                match operator {
                    '+' => self.checked_add(other).is_none(),
                    '-' => self.checked_sub(other).is_none(),
                    _ => self.checked_mul(other).is_none(),
                }
            }
        }
    )*};
}

integers!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);

impl<T: Integer> Operands<'_, T, T> {
    pub fn refuse_overflow(&self, operator: char) {
        if self.0.overflows(operator, *self.1) {
            resume_unwind(Box::new(Overflow));
        }
    }
}

falls_back!([A, B] Operands<'_, A, B> => NotNumber, |_| &NotNumber);
