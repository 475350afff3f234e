use utfallsrum::{outcome_spaces, sweep};

outcome_spaces! {
    fn = i8::abs, classes(neg = "-128 < x < 0 ⇒ -x");
    fn = i8::signum, classes(neg = "x < 0");
}

fn main() {
    sweep!(i8::abs(-1));
    sweep!(i8::abs(_) > 0);
    sweep!(i8::signum(_));
    sweep!(other(_));
    sweep!(i8::abs(_ among [1]));
    sweep!(i8::abs(_ in));
    sweep!(i8::abs::<{ _ in [1] }>(1));
}
