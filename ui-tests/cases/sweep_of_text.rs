use utfallsrum::{outcome_space, sweep};

#[outcome_space(fn = str::len(text), classes(empty = text.is_empty() => 0))]
fn main() {
    sweep!(str::len(_));
}
