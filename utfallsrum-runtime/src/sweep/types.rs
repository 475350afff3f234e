//! The types that a `_` can vary, and the probes through which a sweep learns of other values.

use std::mem::take;

use utfallsrum_core::number::Number;

use super::seeds::Hint;
use super::shape::{Shape, literal};
use super::value::Value;
use crate::probe::{Primitive, falls_back};

const SHAPES_AGREE: &str = "a value has the shape of its type";

/// A value is made in two steps, so that a reference can borrow from a variable of the expansion.
#[diagnostic::on_unimplemented(
    message = "a sweep cannot vary `{Self}`",
    label = "list the values to try, as in `_ in [first, second]`",
    note = "a `_` varies a number, a `bool`, a `char`, a string, and an `Option`, a slice or a `Vec` of those",
    note = "it may stand inside the argument, as in `Duration::from_secs(_)`"
)]
pub trait Sweepable<'a> {
    type Held;

    fn shape() -> Shape;
    fn hold(value: &Value) -> Self::Held;
    fn lend(held: &'a mut Self::Held) -> Self;
}

/// Each row has the generics, the type and what is held for it, and then the bodies of the three functions.
macro_rules! sweepable {
    ($a:lifetime, $value:ident, $held:ident; $([$($item:ident)?] $ty:ty, $holder:ty, $shape:expr, $hold:expr, $lend:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$a, $($item: Sweepable<$a>)?> Sweepable<$a> for $ty {
            type Held = $holder;

            #[inline]
            fn shape() -> Shape {
                $shape
            }

            #[inline]
            fn hold($value: &Value) -> Self::Held {
                $hold
            }

            #[inline]
            fn lend($held: &$a mut Self::Held) -> Self {
                $lend
            }
        }
    )*};
}

macro_rules! numbers {
    ($($ty:ty),*) => {
        sweepable! { 'a, value, held; $([] $ty, Self, Shape::Number(Self::number_type()), number(value).into(), *held;)* }
    };
}

numbers!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64
);

sweepable! { 'a, value, held;
    [] bool, Self, Shape::Bool, matches!(value, Value::Bool(true)), *held;
    [] char, Self, Shape::Char, if let Value::Char(c) = value { *c } else { unreachable!("{SHAPES_AGREE}") }, *held;
    [] &'a str, String, Shape::Text, String::from_utf8(value.bytes()).expect(SHAPES_AGREE), held;
    [] String, String, Shape::Text.wrapped("", ".to_owned()"), <&str>::hold(value), take(held);
    [T] Option<T>, Option<T::Held>, Shape::Option(Box::new(T::shape())),
        if let Value::Some(inner) = value { Some(T::hold(inner)) } else { None },
        held.as_mut().map(T::lend);
    [T] Vec<T>, Vec<T::Held>, list::<T>("vec!"), items::<T>(value), held.iter_mut().map(T::lend).collect();
    [T] &'a [T], (Vec<T::Held>, Option<Vec<T>>), list::<T>("&"), (items::<T>(value), None), lent(held).as_slice();
    [T] &'a mut [T], (Vec<T::Held>, Option<Vec<T>>), list::<T>("&mut "), (items::<T>(value), None), lent(held).as_mut_slice();
    [T] &'a T, (T::Held, Option<T>), T::shape().wrapped("&", ""), (T::hold(value), None), lent(held);
    [T] &'a mut T, (T::Held, Option<T>), T::shape().wrapped("&mut ", ""), (T::hold(value), None), lent(held);
}

#[inline]
fn number(value: &Value) -> Number {
    match value {
        Value::Number(number) => *number,
        _ => unreachable!("{SHAPES_AGREE}"),
    }
}

fn list<'a, T: Sweepable<'a>>(before: &'static str) -> Shape {
    Shape::List(before, Box::new(T::shape()))
}

fn items<'a, T: Sweepable<'a>>(value: &Value) -> Vec<T::Held> {
    match value {
        Value::Items(items) => items.iter().map(T::hold).collect(),
        Value::Run(item, len) => (0..*len).map(|_| T::hold(item)).collect(),
        _ => value
            .bytes()
            .into_iter()
            .map(|byte| T::hold(&Value::Number(byte.into())))
            .collect(),
    }
}

fn lent<'a, T: Sweepable<'a>>((held, place): &'a mut (T::Held, Option<T>)) -> &'a mut T {
    place.insert(T::lend(held))
}

/// A type whose values can be written as literals.
pub trait Spelt {
    fn source(&self) -> String;
    fn hint(&self) -> Hint<'_>;
}

impl<T: Primitive> Spelt for T {
    fn source(&self) -> String {
        literal(self.number())
    }

    fn hint(&self) -> Hint<'_> {
        Hint::Number(self.number())
    }
}

macro_rules! spelt {
    ($this:ident; $($ty:ty, $format:literal, $hint:expr;)*) => {$(
        impl Spelt for $ty {
            #[inline]
            fn source(&self) -> String {
                format!($format, self)
            }

            #[inline]
            fn hint(&$this) -> Hint<'_> {
                $hint
            }
        }
    )*};
}

spelt! { self;
    char, "{:?}", Hint::Char(*self);
    &str, "{:?}", Hint::Text(self.as_bytes());
    String, "{:?}.to_owned()", Hint::Text(self.as_bytes());
    &[u8], "{:?}.as_slice()", Hint::Text(self);
}

/// A value that may be `Spelt`. Nothing of any other is formatted, so no `Debug` of the user's runs.
pub struct Spelling<'a, T: ?Sized>(pub &'a T);

pub struct Unspelt;

impl<'a, T: Spelt> Spelling<'a, T> {
    pub fn source(&self) -> Option<String> {
        Some(self.0.source())
    }

    pub fn hint(&self) -> Hint<'a> {
        self.0.hint()
    }
}

falls_back!([T: ?Sized] Spelling<'_, T> => Unspelt, |_| &Unspelt);

impl Unspelt {
    #[inline]
    pub fn source(&self) -> Option<String> {
        None
    }

    #[inline]
    pub fn hint(&self) -> Hint<'static> {
        Hint::Other
    }
}
