use utfallsrum::{hit, outcome_space};

#[outcome_space(fn = u8::checked_div(a, b), classes(zero = b == 0 => matches Some(Nothing)))]
fn not_in_scope() {
    hit!(zero, u8::checked_div(1, 0));
}

#[outcome_space(fn = u8::checked_div(a, b), classes(one = b == 1 => matches Some(a)))]
mod like_a_parameter {}

#[outcome_space(fn = u8::checked_div(a, b), classes(one = b == 1 => matches anything))]
mod takes_all {}

#[outcome_space(fn = u8::pow(a, b), classes(large = b > 8 => panics("overflow")))]
mod parenthesised_text {}

#[outcome_space(fn = u8::pow(a, b), classes(one = "b = 1 ⇒ a > 0"))]
mod no_result {}

fn main() {}
