use utfallsrum::{hit, outcome_space};

#[outcome_space(fn = str::len, classes(empty = "x = 0 ⇒ 0"))]
fn main() {
    hit!(empty, str::len("") == 0);
}
