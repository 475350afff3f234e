//! Calls through traits: `.parse()`, `.to_string()`, `.into()`, `.try_into()` and the operators.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Index, Neg};
use std::str::FromStr;

use utfallsrum::{hit, outcome_space};

use crate::assert_complete;

#[derive(Debug, PartialEq)]
struct Cents(i64);

impl FromStr for Cents {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        text.parse().map(Self).map_err(drop)
    }
}

impl fmt::Display for Cents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}c", self.0)
    }
}

impl From<u8> for Cents {
    fn from(cents: u8) -> Self {
        Self(cents.into())
    }
}

impl TryFrom<u64> for Cents {
    type Error = ();

    fn try_from(cents: u64) -> Result<Self, ()> {
        cents.try_into().map(Self).map_err(drop)
    }
}

impl Add for Cents {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign<i64> for Cents {
    fn add_assign(&mut self, more: i64) {
        self.0 += more;
    }
}

impl Neg for Cents {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Index<u8> for Cents {
    type Output = i64;

    fn index(&self, _: u8) -> &i64 {
        &self.0
    }
}

impl PartialOrd for Cents {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0)
    }
}

#[outcome_space(fn = <Cents as FromStr>::from_str(text), classes(
    valid = "digits" => matches Ok(_),
    empty = text.is_empty() => Err(()),
    long = text.len() > 30,
))]
#[outcome_space(fn = <Cents as fmt::Display>::fmt(self, f), classes(
    debt = self.0 < 0 => |out| out.starts_with('-'),
    empty = self.0 == 0 => "0c",
))]
#[test]
fn text_is_parsed_and_shown() {
    hit!(valid, "2".parse::<Cents>() == Ok(Cents(2)));
    hit!(
        valid,
        "2".parse::<i64>().map(Cents) == Ok("2".parse::<Cents>().unwrap())
    );
    hit!(empty, String::default().parse());
    hit!(
        long,
        ["9".repeat(31)]
            .iter()
            .all(|text| text.parse::<Cents>().is_err())
    );
    assert_complete("<Cents as FromStr>::from_str");

    let debt = Box::new(Cents(-1));
    assert_eq!(hit!(debt, debt.to_string()), "-1c");
    hit!(_, Cents(0).to_string().len() == 2);
    assert_complete("<Cents as fmt::Display>::fmt");
}

#[outcome_space(fn = <Cents as From<u8>>::from(cents), classes(small = cents < 9 => Cents(cents.into())))]
#[outcome_space(fn = Cents::try_from(cents: u64), classes(large = cents > 1 << 63 => Err(())))]
#[test]
fn a_conversion_evaluates_its_value_once() {
    let mut values = 1_u8..;
    hit!(small, Cents(1) == values.next().unwrap().into());
    hit!(small, u8::from(true).into());
    assert_eq!(values.start, 2);
    hit!(large, u64::MAX.try_into());
    assert_complete("<Cents as From<u8>>::from");
    assert_complete("Cents::try_from");
}

#[outcome_space(fn = <Cents as Add>::add(self, other), classes(sum = other.0 > 0 => Cents(old(self.0 + other.0))))]
#[outcome_space(fn = Cents::add_assign(self, more), classes(raised = more > 0 => self.0 == old(self.0) + more))]
#[outcome_space(fn = Cents::neg(self), classes(negated = self.0 > 0))]
#[outcome_space(fn = Cents::index(self, at), classes(first = at == 0 => &self.0, other = else => 3))]
#[outcome_space(fn = Cents::eq(self, other), classes(same = self.0 == other.0 => true, differs = else => false))]
#[outcome_space(fn = Cents::partial_cmp(self, other), classes(less = self.0 < other.0 => Some(Ordering::Less)))]
#[test]
fn an_operator_is_a_call() {
    hit!(_, Cents(3) == Cents(1) + Cents(1 + 1));
    assert_complete("<Cents as Add>::add");
    let mut cents = Cents(1);
    hit!(raised, cents += 2);
    hit!(negated, -Cents(1) == Cents(-1));
    hit!(first, cents[0] == 3);
    hit!(other, cents[1]);
    hit!(same, cents == Cents(3));
    hit!(differs, cents != Cents(4));
    hit!(less, cents <= Cents(4));
    for method in ["add_assign", "neg", "index", "eq", "partial_cmp"] {
        assert_complete(&format!("Cents::{method}"));
    }
}
