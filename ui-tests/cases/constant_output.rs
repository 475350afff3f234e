use utfallsrum::{hit, outcome_space};

fn clamp01(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

#[outcome_space(fn = clamp01, classes(neg = "x<0 ⇒ 0.0", unit = "0 ≤ x ≤ 1 ⇒ x"))]
fn main() {
    hit!(neg, with(x = -0.5, out = 0.0));
}
