use utfallsrum::{hit, outcome_space};

fn clamp01(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

#[outcome_space(fn = clamp01, classes(nan = x.is_nan() => panics))]
fn main() {
    hit!(nan, [f32::NAN].iter().all(|x| clamp01(*x) > 0.0));
}
