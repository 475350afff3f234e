utfallsrum::outcome_spaces! { fn = f32::abs, classes(neg = "x<0") }
utfallsrum::outcome_spaces! { fn = f32::sqrt, classes(zero = "x=0") }

fn main() {
    utfallsrum::hit!(zero, f32::sqrt(0.0) == 0.0);
}
