//! One class of three is hit, so `cargo test --example clamp` ends with a partial roll-up.

fn clamp01(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

#[cfg(test)]
#[utfallsrum::outcome_space(fn = clamp01, classes(
    neg  = "x<0 ⇒ 0.0",
    unit = "0 ≤ x ≤ 1 ⇒ x",
    big  = "x>1 ⇒ 1.0",
))]
mod tests {
    use super::*;
    use utfallsrum::hit;

    #[test]
    fn negative() {
        hit!(neg, clamp01(-0.5) == 0.0);
    }
}

fn main() {
    println!("{}", clamp01(1.5));
}
