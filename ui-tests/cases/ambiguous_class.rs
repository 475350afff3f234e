use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = f32::abs, classes(zero = "nothing gives nothing");
    fn = f32::sqrt, classes(zero = "nothing gives nothing");
}

fn main() {
    hit!(zero, f32::abs(f32::sqrt(0.0)) == 0.0);
}
