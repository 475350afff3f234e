//! What a repeated hit costs while the tests run.

use crate::scratch::{Crate, compare, cpu_seconds, output};
use crate::suite::{OURS, Style, classes};

/// A test that runs `step`, for inputs `x` in 10..74, as often as the variable `ROUNDS` says.
pub fn looping(name: &str, dependency: &str, attribute: &str, setup: &str, step: &str) -> Crate {
    let library = format!(
        "#![cfg(test)]
        fn f(x: i32) -> i32 {{ if x < 0 {{ 0 }} else if x > 99 {{ 99 }} else {{ x }} }}
        {attribute}
        #[test]
        fn repeat() {{
            let rounds: i32 = std::env::var(\"ROUNDS\").unwrap().parse().unwrap();
            {setup}
            let mut round = 0;
            while round < rounds {{
                let x = std::hint::black_box(10 + (round & 63));
                {step};
                round += 1;
            }}
        }}"
    );
    Crate::new(name, dependency, &library)
}

/// The CPU time of one round, without that of cargo and the harness.
pub fn nanoseconds(looping: &Crate, profile: &str, rounds: u32) -> f64 {
    let test = |rounds: u32| {
        let mut test = looping.cargo(&format!("test --profile {profile}"));
        cpu_seconds(|| output(test.env("ROUNDS", rounds.to_string())))
    };
    test(1);
    (test(rounds) - test(1)) * 1e9 / f64::from(rounds)
}

pub fn run() {
    let nornir = "let mut outcome = nornir_testmatrix::utfallsrum::Outcome::for_fn(\"f\").class(\"mid\", \"kept\");";
    let peers = [
        (
            "nornir-testmatrix",
            nornir,
            "assert!(f(x) == x); outcome.hit(\"mid\", \"f(x) == x\")",
        ),
        (
            "antithesis_sdk",
            "",
            "antithesis_sdk::assert_sometimes!(f(x) == x, \"mid\")",
        ),
    ];
    let peers = peers
        .map(|(name, setup, step)| (name, looping(&format!("hit-{name}"), name, "", setup, step)));
    let mut contenders = Vec::from(peers);
    for (name, style) in OURS {
        if let Style::Hit(notation) = style {
            let attribute = format!(
                "#[utfallsrum::outcome_space(fn = f, {})]",
                classes(notation)
            );
            let step = "utfallsrum::hit!(mid, f(x) == x)";
            contenders.push((
                name,
                looping(
                    &format!("hit{}", notation as usize),
                    "utfallsrum",
                    &attribute,
                    "",
                    step,
                ),
            ));
        }
    }
    for (profile, rounds) in [("dev", 10_000_000), ("release", 100_000_000)] {
        println!("{profile}");
        compare("ns", 3, &contenders, |looping, _| {
            nanoseconds(looping, profile, rounds)
        });
    }
}
