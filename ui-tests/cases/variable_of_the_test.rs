use utfallsrum::{hit, outcome_space};

#[outcome_space(fn = i8::abs, classes(neg = n < 0 => |out| *out > 0))]
fn check(n: i8) {
    hit!(neg, i8::abs(-n));
}

fn main() {
    check(-3);
}
