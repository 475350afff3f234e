use utfallsrum::{hit, outcome_space};

fn clamp01(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

#[outcome_space(fn = clamp01, classes(any = "anything"))]
fn main() {
    hit!(any, true);
    hit!(any, 1 == 1);
    hit!(any, clamp01(0.0) == 0.0 || true);
}
