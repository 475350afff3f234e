use utfallsrum::{hit, outcome_space};

fn clamp01(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

#[outcome_space(fn = clamp01, classes(neg = "out = 0 ⇒ x"))]
fn main() {
    hit!(neg, clamp01(-0.5) == 0.0);
}
