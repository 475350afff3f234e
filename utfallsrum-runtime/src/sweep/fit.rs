//! Passes a listed value or a sample for a parameter of a related type, such as a `&str` for a `String`.

use std::marker::PhantomData;

use crate::probe::{Ty, falls_back};

const PASSED_ONCE: &str = "a value is passed once";

/// For a value of type `V` and a parameter of type `P`. A parameter that is still generic becomes `V`.
/// Any other takes a conversion if there is one, and else the value as it is.
pub struct Fit<P, V>(PhantomData<Ty<(P, V)>>);

pub struct Converted<P, V>(PhantomData<Ty<(P, V)>>);

pub struct Unconverted;

pub struct Conversion<'a, P, V> {
    pub(super) convert: fn(&'a mut Option<V>) -> P,
    /// What it is in Rust: the text before and after the value.
    pub(super) written: [&'static str; 2],
}

impl<P, V> Fit<P, V> {
    pub fn of(_: Ty<P>, _: &Option<V>) -> Self {
        Self(PhantomData)
    }
}

impl<V> Fit<V, V> {
    pub fn get<'a>(&self) -> Conversion<'a, V, V> {
        Unconverted.get()
    }
}

falls_back!([P, V] Fit<P, V> => Converted<P, V>, |_| &Converted(PhantomData));

impl<'a, P: Takes<'a, V>, V: 'a> Converted<P, V> {
    pub fn get(&self) -> Conversion<'a, P, V> {
        Conversion {
            convert: |value| P::take(value.as_mut().expect(PASSED_ONCE)),
            written: P::WRITTEN,
        }
    }
}

falls_back!([P, V] Converted<P, V> => Unconverted, |_| &Unconverted);

impl Unconverted {
    pub fn get<'a, V>(&self) -> Conversion<'a, V, V> {
        Conversion {
            convert: |value| value.take().expect(PASSED_ONCE),
            written: ["", ""],
        }
    }
}

/// None of these runs code of the user's, which would count as tested.
pub trait Takes<'a, V> {
    const WRITTEN: [&'static str; 2];

    fn take(value: &'a mut V) -> Self;
}

macro_rules! takes {
    ($a:lifetime, $value:ident; $([$($generics:tt)*] $parameter:ty, $from:ty, $written:expr, $taken:expr;)*) => {$(
        impl<$a, $($generics)*> Takes<$a, $from> for $parameter {
            const WRITTEN: [&'static str; 2] = $written;

            #[inline]
            fn take($value: &$a mut $from) -> Self {
                $taken
            }
        }
    )*};
}

takes! { 'a, value;
    [T] &'a T, T, ["&", ""], value;
    [T] &'a mut T, T, ["&mut ", ""], value;
    [T: Copy] T, &T, ["*", ""], **value;
    [] &'a str, String, ["&", ""], value;
    [T] &'a [T], Vec<T>, ["&", ""], value;
    [] String, &str, ["", ".to_owned()"], (*value).to_owned();
    [] &'a [u8], &str, ["", ".as_bytes()"], value.as_bytes();
    [] Vec<u8>, &str, ["", ".as_bytes().to_vec()"], value.as_bytes().to_vec();
    [] Vec<u8>, &[u8], ["", ".to_vec()"], value.to_vec();
}
