//! Options that a build script sets by the features or the profile.

use rstest::rstest;
use utfallsrum_scan::Presence;

use super::{Scanned, manifest};
use crate::support::Project;

const OFF: &str = r#"feature: feature = "off""#;
const NEVER: &str = "not built";

/// What the function under `cfg` lacks, in a build where the script set `options`.
fn lack(script: &str, cfg: &str, options: &str) -> String {
    let script = script.replace("SET", r#"println!("cargo::rustc-cfg=fast")"#);
    let project = Project::new(&[
        ("Cargo.toml", &manifest("2024", "")),
        ("build.rs", &format!("fn main() {{ {script} }}")),
        ("src/lib.rs", &format!("#[cfg({cfg})] fn f() {{}}")),
    ]);
    let mut surfaces = Scanned::with_options(project, options).inventory().surfaces;
    match surfaces.remove(0).presence {
        Presence::Built => "built".to_owned(),
        Presence::ReleaseOnly(_) => "release".to_owned(),
        Presence::LeftOutByFeature(needs) => format!("feature: {needs}"),
        Presence::NotBuilt(_) => NEVER.to_owned(),
    }
}

#[rstest]
#[case::variable(r#"if env::var_os("CARGO_FEATURE_OFF").is_some() { SET }"#, OFF)]
#[case::cfg_macro(r#"if cfg!(all(feature = "off")) { SET }"#, OFF)]
#[case::attribute(r#"#[cfg(feature = "off")] SET;"#, OFF)]
#[case::early_return(r#"if env::var("CARGO_FEATURE_OFF").is_err() { return; } SET"#, OFF)]
#[case::if_let(r#"if let Ok(_) = env::var("CARGO_FEATURE_OFF") { SET }"#, OFF)]
#[case::matched(
    r#"match env::var("CARGO_FEATURE_OFF") { Ok(_) => SET, _ => {} }"#,
    OFF
)]
#[case::with_a_probe(r#"let off = cfg!(feature = "off"); if off && probe() { SET }"#, OFF)]
#[case::helpers(
    r#"fn has(name: &str) -> bool { env::var(format!("CARGO_FEATURE_{name}")).is_ok() }
       fn set(name: &str, on: bool) { if on { println!("cargo:rustc-cfg={}", name) } }
       set("other", has("ON")); set("fast", has("OFF"));"#,
    OFF
)]
#[case::chosen_name(
    r#"let name = if cfg!(feature = "off") { "fast" } else { "slow" };
       println!("cargo:rustc-cfg={name}");"#,
    OFF
)]
#[case::methods(
    r#"const NAME: &str = "CARGO_FEATURE_OFF";
       impl Config { fn new() -> Self { Self { fast: env::var(NAME).is_ok() } }
                     fn apply(&self) { if self.fast { SET } } }
       Config::new().apply();"#,
    OFF
)]
#[case::two_mains(
    r#"#[nightly] fn go() { if cfg!(feature = "on") { SET } } go();"#,
    NEVER
)]
#[case::autocfg(r#"if cfg!(feature = "off") { autocfg::emit("fast") }"#, OFF)]
#[case::aliases(r#"cfg_aliases! { base: { feature = "off" }, fast: { base } }"#, OFF)]
#[case::computed_feature(
    r#"for name in list() { if env::var(format!("CARGO_FEATURE_{name}")).is_ok() { SET } }"#,
    r#"feature: all(feature = "off", feature = "on")"#
)]
#[case::profile(r#"if env::var("PROFILE").unwrap() == "release" { SET }"#, "release")]
#[case::other_profile(r#"if env::var("PROFILE").unwrap() != "debug" { SET }"#, "release")]
#[case::platform_alias(r#"cfg_aliases! { fast: { all(windows, feature = "off") } }"#, NEVER)]
#[case::probe_that_failed(r#"if cfg!(feature = "on") && probe() { SET }"#, NEVER)]
#[case::unrelated_feature(r#"if cfg!(feature = "off") { link() } if probe() { SET }"#, NEVER)]
#[case::recursion("fn again() { again(); again(); SET } again();", NEVER)]
fn an_option_that_was_not_set(#[case] script: &str, #[case] expected: &str) {
    assert_eq!(lack(script, "fast", ""), expected);
}

#[rstest]
#[case(
    r#"if env::var("CARGO_FEATURE_ON").is_ok() { SET }"#,
    r#"feature: not(feature = "on")"#
)]
#[case(r#"if cfg!(feature = "off") || probe() { SET }"#, NEVER)]
#[case("if probe() { SET }", NEVER)]
fn the_twin_of_an_option_that_was_set(#[case] script: &str, #[case] expected: &str) {
    assert_eq!(lack(script, "not(fast)", "fast"), expected);
}
