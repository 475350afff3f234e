use std::time::Duration;

use utfallsrum::{outcome_spaces, sweep};

fn wait(time: Duration, times: Option<Duration>) -> bool {
    Some(time) == times
}

outcome_spaces! {
    fn = wait(time, other), classes(none = other.is_none() => false);
    fn = i8::abs, classes(neg = "-128 < x < 0 ⇒ -x");
}

fn main() {
    sweep!(wait(_, None));
    sweep!(wait(Duration::ZERO, _));
    sweep!(i8::abs(_ near [1]));
    sweep!(i8::abs(_ in 5));
    sweep!(i8::abs(_ in ["five"]));
}
