//! The score and boundaries.

use rstest::rstest;
use utfallsrum::{hit, outcome_space, sweep};
use utfallsrum_core::boundary::Border;
use utfallsrum_core::notation::Operator;
use utfallsrum_core::number::{Number, NumberType};
use utfallsrum_core::{Outcome, UtfallsrumSummary};

fn outcome(declared: &str, hit: &str) -> Outcome {
    let mut outcome = Outcome::for_fn("f").classes(declared.chars().map(|name| (name, "")));
    for name in hit.chars() {
        outcome.hit(name, "");
    }
    outcome
}

#[outcome_space(fn = Outcome::covered(self), classes(
    nothing_declared = self.undeclared_hits().len() == self.declared() => 0.0,
    nothing_hit = self.exercised() == 0 => 0.0,
    all_hit = self.unexercised().is_empty() => 1.0,
    some_hit = else => |score| 0.0 < *score && *score < 1.0,
))]
#[rstest]
fn the_score(#[values("", "ab")] declared: &str, #[values("", "a", "ab", "c")] hit: &str) {
    hit!(_, outcome(declared, hit).covered());
}

#[outcome_space(fn = UtfallsrumSummary::meets_threshold(self, needed), classes(
    enough = "needed ≤ 2 ⇒ true",
    too_few = "needed > 2 ⇒ false",
))]
#[test]
fn the_threshold_of_two_declared_hits_and_an_undeclared_one() {
    sweep!(outcome("abc", "abz").summary().meets_threshold(_));
}

#[outcome_space(fn = Border::values(self, ty), classes(
    float = ty.is_float() => [Number::from(self.constant.parse::<f32>().unwrap())],
    beyond_the_type = self.constant == "300" => [],
    equality = self.operator == Operator::Equal => [9_u8, 10, 11].map(Number::from),
    below = self.operator == Operator::Less => [9_u8, 10].map(Number::from),
    above = else => [10_u8, 11].map(Number::from),
))]
#[rstest]
fn boundary_values(
    #[values(Operator::Less, Operator::Equal, Operator::Greater)] operator: Operator,
    #[values("10", "300")] constant: &str,
    #[values(NumberType::U8, NumberType::F32)] ty: NumberType,
) {
    let (subject, constant) = ("x".to_owned(), constant.to_owned());
    let border = Border {
        subject,
        operator,
        constant,
    };
    hit!(_, border.values(ty));
}
