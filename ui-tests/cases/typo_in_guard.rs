use utfallsrum::{hit, outcome_space};

#[outcome_space(fn = str::len(text), classes(empty = txet.is_empty() => 0))]
fn in_a_name() {
    hit!(empty, str::len(""));
    hit!(empty, str::len(""));
}

#[outcome_space(fn = str::len(text), classes(empty = text.is_emty() => 0))]
fn in_a_method() {
    hit!(empty, str::len(""));
    hit!(empty, str::len(""));
}

#[outcome_space(fn = str::len(text), classes(empty = _ => out == 0, long = len > 9))]
fn of_no_parameter() {}

fn main() {}
