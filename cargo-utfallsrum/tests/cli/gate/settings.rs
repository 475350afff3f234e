//! The `metadata.utfallsrum` tables.

use rstest::rstest;
use serde_json::json;
use utfallsrum_core::gate::Reach;

use super::{PACKAGE, Run, demo, entry_point, function, gate, surface, verdict};
use crate::recorded::{hit, space};
use crate::support::Project;

const TABLE: &str = "[package.metadata.utfallsrum]\n";
const BARE: &str = "function:demo::bare@na";
const HALF: &str = "function:demo::half@na";
const ADD: &str = "cli_command:todo add@na";
const LIST: &str = "cli_command:todo list@na";

/// All ran. `bare` and `list` have no space, `half` swept 2 of 3 classes and `add` 1 of 2.
fn swept(manifest: &str) -> Project {
    let project = Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", "")]);
    let half = space(
        1,
        "half",
        &[("a", "_ => 1"), ("b", "_ => 2"), ("c", "_ => 3")],
    );
    Run::of([BARE, HALF, ADD, LIST].map(|key| surface(key, 1, Reach::Ran)))
        .spaces(
            [half, entry_point(2, ADD)],
            [hit(1, "a"), hit(1, "b"), hit(2, "ok")],
        )
        .write(&project, "run");
    project
}

#[rstest]
#[case("", &[ADD, LIST])]
#[case("min-classes = 0", &[])]
#[case("min-classes = 1", &[LIST])]
#[case("min-classes = 3", &[ADD, LIST, HALF])]
#[case("require-complete = true", &[ADD, LIST, HALF])]
#[case("require-space = []", &[ADD])]
#[case("require-space = ['pub-fn']", &[ADD, BARE])]
#[case("require-space = ['entry-points', 'pub-fn']", &[ADD, LIST, BARE])]
fn a_setting_decides_what_is_a_gap(#[case] setting: &str, #[case] missing: &[&str]) {
    let project = swept(&[PACKAGE, TABLE, setting].concat());
    let code = i32::from(!missing.is_empty());
    assert_eq!(verdict(&project, code)["missing"], json!(missing));
}

#[test]
fn the_flag_outranks_the_setting() {
    let project = swept(&[PACKAGE, TABLE, "min-classes = 3"].concat());
    gate(&project, &["run", "--min-classes", "0"]).exits(0);
}

#[rstest]
#[case::table("[package.metadata.utfallsrum]\nname = 'shop'\nmin-classes = 0\n")]
#[case::dotted("metadata.utfallsrum.name = 'shop'\nmetadata.utfallsrum.min-classes = 0\n")]
#[case::inline("[package.metadata]\nutfallsrum = { name = 'shop', \"min-classes\" = 0 }")]
#[case::workspace("[workspace]\n[workspace.metadata.utfallsrum]\nname = 'shop'\nmin-classes = 0")]
#[case::root_package("[workspace]\n[package.metadata.utfallsrum]\nname = 'shop'\nmin-classes = 0")]
#[case::beside_others(
    r#"[package.metadata.docs.rs]
all-features = true
[package.metadata.utfallsrum]
name = "shop"
min-classes = 0
exclude = ["src/generated/**"]
gate = true
[[package.metadata.utfallsrum.surface]]
kind = "viz_tab"
enum = "demo::Tab"
"#
)]
fn every_ordinary_spelling_reads_alike(
    #[case] settings: &str,
    #[values(("", "\n"), ("\u{feff}", "\r\n"))] saved: (&str, &str),
) {
    let project = swept(&[saved.0, PACKAGE, settings].concat().replace('\n', saved.1));
    assert_eq!(verdict(&project, 0)["workspace"], "shop");
}

#[rstest]
#[case(
    "min_classes = 3",
    "6: unknown field `min_classes`, expected one of `name`, `min-classes`"
)]
#[case("min-classes = -1", "6: invalid value: integer `-1`")]
#[case(
    "require-complete = 'yes'",
    "6: invalid type: string \"yes\", expected a boolean"
)]
#[case(
    "require-space = [\n'pub-fns']",
    "7: unknown variant `pub-fns`, expected `entry-points`"
)]
#[case(
    "require-space = 'pub-fn'",
    "6: invalid type: string \"pub-fn\", expected a sequence"
)]
#[case("allowlist = ''", "6: this setting cannot be blank")]
#[case("exclude = ['src/[a']", "6: error parsing glob 'src/[a'")]
#[case(
    "surface = [\n{ kind = 'tab', enum = 'a::B', mode = [] }]",
    "7: unknown field `mode`"
)]
#[case("surface = [{ kind = 'tab' }]", "6: missing field `enum`")]
#[case(
    "surface = [{ kind = 'grpc', enum = 'a::B' }]",
    "6: `grpc` is a built-in kind"
)]
#[case(
    "surface = [{ kind = 'tab', enum = 'a::B', modes = ['a@b'] }]",
    "6: `a@b` cannot stand"
)]
#[case(
    "[package.metadata.utfalsrum]",
    "6: unknown table `utfalsrum`; did you mean `utfallsrum`?"
)]
#[case(
    "[workspace.metadata.cargo-utfallsrum]",
    "6: unknown table `cargo-utfallsrum`"
)]
#[case(
    "[workspace.metadata.utfallsrum]\ngate = false",
    "7: `gate` belongs in a member's"
)]
#[case(
    "min-classes = 3\n[workspace.metadata.utfallsrum]",
    "6: a member sets only `gate`"
)]
fn a_slip_is_an_error_with_its_line(#[case] setting: &str, #[case] error: &str) {
    let project = demo();
    project.write("Cargo.toml", &[PACKAGE, TABLE, setting].concat());
    gate(&project, &[])
        .exits(2)
        .complains(&format!("error: Cargo.toml:{error}"));
}

#[test]
fn another_tools_metadata_may_have_any_shape() {
    let project = swept(&[PACKAGE, "metadata = 'none'"].concat());
    assert_eq!(verdict(&project, 1)["gap"], 2);
}

/// A virtual workspace of `demo` and `zoo`, the latter with these settings.
pub fn members(of_zoo: &str) -> Project {
    let zoo = [&PACKAGE.replace("demo", "zoo"), TABLE, of_zoo].concat();
    Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['zoo', 'demo']\nresolver = '3'",
        ),
        ("demo/Cargo.toml", PACKAGE),
        ("demo/src/lib.rs", ""),
        ("zoo/Cargo.toml", &zoo),
        ("zoo/src/lib.rs", ""),
    ])
}

#[rstest]
#[case("gates = false", "a member sets only `gate`, not `gates`")]
#[case(
    "require-complete = true",
    "a member sets only `gate`, not `require-complete`"
)]
#[case("gate = 'false'", "invalid type: string")]
fn a_member_sets_only_gate(#[case] setting: &str, #[case] error: &str) {
    let output = gate(&members(setting), &[]).exits(2);
    output.complains(&format!("error: zoo/Cargo.toml:6: {error}"));
}

#[rstest]
#[case::its_own_entry_point("zoo/tests/cli.rs", 0)]
#[case::a_misspelt_key("demo/tests/cli.rs", 1)]
fn only_an_ungated_package_may_have_a_space_for_no_surface(#[case] file: &str, #[case] code: i32) {
    let project = members("gate = false");
    let mut feed = entry_point(1, "cli_command:zoo feed");
    feed.place.file = file.to_owned();
    let run = Run::of([function("tested", 1, Reach::Ran)]).spaces([feed], []);
    run.write(&project, "run");
    assert_eq!(verdict(&project, code)["workspace"], "demo");
}
