use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = u8::pow, classes(zero = "x = 0");
    fn = u8::div_ceil(a), classes(none = "a = 0 ⇒ 0");
    surface = "cli_command:add", classes(fails = "out ≠ 0");
}

fn main() {
    hit!(zero, u8::pow(0, 2) == 0);
    hit!(none, u8::div_ceil(0, 2));
    hit!(none, with(b = 0, out = u8::div_ceil(0, 2)));
    hit!(fails, u8::pow(1, 2) == 1);
}
