use utfallsrum::outcome_space;

#[outcome_space(classes(any = "anything"))]
mod no_function {}

#[outcome_space(function = f, classes(any = "anything"))]
mod unknown_key {}

#[outcome_space(surface = "add", classes(any = "anything"))]
mod no_kind {}

#[outcome_space(fn = f(a, a), classes(any = "anything"))]
mod duplicate_parameter {}

#[outcome_space(fn = f(a, b), classes(zero = "x = 0"))]
mod other_names {}

fn main() {}
