//! `--seed-allowlist`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use serde_json::{Value, json};
use snapbox::{IntoData, assert_data_eq, str};

use cargo_utfallsrum::gate::{AllowlistFile, Mending};
use utfallsrum_core::gate::{Date, Facts, Policy, Reach, judge};
use utfallsrum_core::record::{Fact, Record, SpaceId};

use super::{ALLOWLIST, Run, demo, demo_with, function, gate, surface};
use crate::recorded::space;

const SEED: &[&str] = &["run", "--seed-allowlist"];

/// Seeds twice, and gives the file, which the second time must not change.
#[track_caller]
fn seeded(before: &str, code: i32) -> String {
    let project = demo();
    project.write(ALLOWLIST, before);
    gate(&project, SEED).exits(code);
    let after = project.read(ALLOWLIST);
    gate(&project, SEED)
        .exits(code)
        .complains("0 added, 0 removed");
    assert_eq!(project.read(ALLOWLIST), after);
    after
}

#[test]
fn a_new_list_is_created_where_the_settings_say() {
    let settings = "[package.metadata.utfallsrum]\nallowlist = 'ci/allow.toml'";
    let project = demo_with(settings);
    let output = gate(&project, SEED).exits(0);
    output.complains("Seeded ci/allow.toml: 2 added, 0 removed");
    assert_data_eq!(
        project.read("ci/allow.toml"),
        str![[r##"
# Surfaces that may ship uncovered. Give each its real reason, and delete it once it is covered.
# `until = 2030-01-31` makes an entry expire after that day.

[[allow]]
key = "function:demo::legacy@na"
reason = "TODO: never ran"

[[allow]]
key = "function:demo::orphan@na"
reason = "TODO: never ran"

"##]]
        .raw()
    );
}

#[test]
fn with_no_gap_no_list_is_created() {
    let project = demo();
    Run::of([function("tested", 1, Reach::Ran)]).write(&project, "run");
    gate(&project, SEED).exits(0);
    assert!(!project.path(ALLOWLIST).exists());
}

const TABLES: [&str; 2] = [
    r#"# Ask before adding to this.

[[allow]]
key = "function:demo::ghost" # gone
# long ago
reason = """
two
lines"""

# Hardware
[[allow]]
reason = "covered since"
key = "function:demo::tested"

  [[allow]]
  key    = 'function:demo::orphan'   # keep me
  reason = "needs a printer"
  until  = "2999-01-01"

[[allow]]
key = "function:demo::last"
reason = "gone too"
"#,
    r#"# Ask before adding to this.

# Hardware

  [[allow]]
  key    = 'function:demo::orphan'   # keep me
  reason = "needs a printer"
  until  = "2999-01-01"

[[allow]]
key = "function:demo::legacy@na"
reason = "TODO: never ran"
"#,
];

const ARRAY: [&str; 2] = [
    r#"allow = [
    # Hardware, mostly
    { key = "function:demo::ghost", reason = "gone" }, # with it
    { key = "function:demo::orphan", reason = "needs a printer" } # no comma, yet
] # the end
"#,
    r#"allow = [
    # Hardware, mostly
    { key = "function:demo::orphan", reason = "needs a printer" }, # no comma, yet
    { key = "function:demo::legacy@na", reason = "TODO: never ran" },
] # the end
"#,
];

#[rstest]
fn reasons_comments_order_and_line_ends_are_kept(
    #[values(TABLES, ARRAY)] texts: [&str; 2],
    #[values(("", "\n"), ("\u{feff}", "\r\n"))] saved: (&str, &str),
) {
    let [before, after] = texts.map(|text| saved.0.to_owned() + &text.replace('\n', saved.1));
    assert_eq!(seeded(&before, 0), after);
}

#[test]
fn an_expired_entry_is_neither_renewed_nor_removed() {
    let expired = "[[allow]]\nkey = 'function:demo::legacy'\nreason = 'old'\nuntil = 2020-01-01";
    let added = "\n\n[[allow]]\nkey = \"function:demo::orphan@na\"\nreason = \"TODO: never ran\"\n";
    assert_eq!(seeded(expired, 1), [expired, added].concat());
}

#[test]
fn a_bare_name_of_one_gap_gets_the_full_key_and_keeps_its_reason() {
    let entry = |key| format!("[[allow]]\nkey = \"{key}\"\nreason = \"mine\"\n");
    let before = ["function:orphan@na", "legacy"].map(entry).concat();
    let after = ["function:demo::orphan@na", "function:demo::legacy@na"].map(entry);
    assert_eq!(seeded(&before, 0), after.concat());
}

/// Seeds entries for the `old` functions, each with its own name as the reason, where the `new`
/// ones are gaps. Gives each entry as `key=reason`.
fn after_moves(old: &[&str], new: &[&str], code: i32) -> Vec<String> {
    let project = demo();
    let entry = |name| format!("[[allow]]\nkey = \"demo::{name}\"\nreason = \"{name}\"\n");
    project.write(ALLOWLIST, &String::from_iter(old.iter().map(entry)));
    let gaps = (2..)
        .zip(new)
        .map(|(line, name)| function(name, line, Reach::NotRun));
    let covered = ["covered::f", "<V as From<i8>>::from"].map(|it| function(it, 1, Reach::Ran));
    Run::of(gaps.chain(covered)).write(&project, "run");
    for _ in 0..2 {
        gate(&project, SEED).exits(code);
    }
    let file = AllowlistFile::load(project.root(), project.path(ALLOWLIST)).unwrap();
    let entries = file.allowlist().entries.iter();
    let entries = entries.map(|it| format!("{}={}", &it.key.id["demo::".len()..], it.reason));
    entries.map(|it| it.replace(": never ran", "")).collect()
}

#[rstest]
#[case::to_another_module(&["a::f"], &["b::f"], 0, &["b::f=a::f"])]
#[case::by_the_end(&["a::x::f", "a::y::f"], &["b::y::f", "b::x::f"], 0, &["b::x::f=a::x::f", "b::y::f=a::y::f"])]
#[case::by_the_start(&["a::x::f", "b::x::f"], &["a::y::f", "b::y::f"], 0, &["a::y::f=a::x::f", "b::y::f=b::x::f"])]
#[case::with_its_type(&["a::T::new"], &["b::T::new", "a::U::new"], 0, &["b::T::new=a::T::new", "a::U::new=TODO"])]
#[case::another_type(&["a::T::new"], &["a::U::new"], 0, &["a::U::new=TODO"])]
#[case::another_impl(&["<T as From<u8>>::from"], &["<T as From<u16>>::from"], 0, &["<T as From<u16>>::from=TODO"])]
#[case::respelt(&["<T as From<u8>>::from"], &["<T as From>::from"], 0, &["<T as From>::from=<T as From<u8>>::from"])]
#[case::qualified(&["<T as From<&'a Error>>::from"], &["<T as From<&io::Error>>::from"], 0, &["<T as From<&io::Error>>::from=<T as From<&'a Error>>::from"])]
#[case::another_path(&["<T as From<a::Error>>::from"], &["<T as From<b::Error>>::from"], 0, &["<T as From<b::Error>>::from=TODO"])]
#[case::respelt_twins(&["<V as From>::from"], &["<V as From<u8>>::from"], 1, &["<V as From>::from=<V as From>::from"])]
#[case::two_candidates(&["a::f"], &["b::f", "c::f"], 1, &["a::f=a::f"])]
#[case::two_claims(&["a::f", "b::f"], &["c::f"], 1, &["a::f=a::f", "b::f=b::f"])]
fn a_reason_follows_its_function_or_waits_for_a_person(
    #[case] old: &[&str],
    #[case] new: &[&str],
    #[case] code: i32,
    #[case] expected: &[&str],
) {
    assert_eq!(after_moves(old, new, code), expected);
}

#[test]
fn a_move_does_not_renew_an_entry_and_a_dropped_reason_is_shown() {
    let project = demo();
    let moved = "[[allow]]\nkey = 'demo::old::legacy'\nreason = 'mine'\nuntil = 2021-03-04\n";
    project.write(
        ALLOWLIST,
        &format!("{moved}[[allow]]\nkey = 'demo::g'\nreason = 'why'\n"),
    );
    (gate(&project, SEED).exits(1))
        .prints("it was valid until 2021-03-04")
        .complains("1 added, 1 removed, 1 followed")
        .complains("`function:demo::g` is gone; its reason was \"why\"");
}

#[test]
fn any_key_is_written_so_that_it_reads_back() {
    let project = demo();
    let keys = [
        r#"mcp_tool:a"b'c\d"#,
        "mcp_tool:x@y@na",
        "cli_command:å\u{1b}\n#]",
    ];
    Run::of(keys.map(|key| surface(key, 1, Reach::NotRun))).write(&project, "run");
    gate(&project, SEED).exits(0).prints("3 allowlisted");
}

#[rstest]
#[case::failed_test("status", json!("failed"), 3, "the run failed")]
#[case::filtered("filters", json!(["--lib"]), 2, "the run is partial")]
#[case::one_shard("shard", json!("hash:1/2"), 2, "the run is partial")]
fn a_failed_or_partial_run_is_refused(
    #[case] field: &str,
    #[case] value: Value,
    #[case] code: i32,
    #[case] why: &str,
) {
    let run = Run::of([function("legacy", 2, Reach::NotRun)]).with(field, value);
    assert_refused(run, code, why);
}

#[test]
fn a_failed_class_and_an_empty_surface_are_refused() {
    let (class, place) = ("any".to_owned(), "src/lib.rs:9".to_owned());
    let failure = Record::Fact(SpaceId(1), Fact::Failure { class, place });
    let run = Run::of([function("legacy", 2, Reach::Ran)]);
    let run = run.spaces([space(1, "legacy", &[("any", "_ => 1")])], [failure]);
    assert_refused(run, 2, "class `any` of `demo::legacy` failed");
    assert_refused(Run::of([]), 2, "the gate found no functions");
}

#[track_caller]
fn assert_refused(run: Run, code: i32, why: &str) {
    let project = demo();
    project.write(ALLOWLIST, TABLES[0]);
    run.write(&project, "run");
    let output = gate(&project, SEED).exits(code).prints("gate result: RED");
    output.complains(&format!("the allowlist was not seeded, since {why}"));
    assert_eq!(project.read(ALLOWLIST), TABLES[0]);
}

#[cfg(unix)]
#[test]
fn the_file_is_replaced_whole_and_keeps_its_link_and_permissions() {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = demo();
    project.write("policy/real.toml", TABLES[0]);
    let real = project.path("policy/real.toml");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink(&real, project.path(ALLOWLIST)).unwrap();
    let reader = File::open(&real).unwrap();

    gate(&project, SEED).exits(0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), TABLES[0]);
    assert_eq!(project.read("policy/real.toml"), TABLES[1]);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(project.path("policy")).unwrap().count(), 1);
}

/// An allowlist in some layout, whose entries are for `f0`, `f1` and so on.
fn any_layout() -> impl Strategy<Value = String> {
    let space = || select(&["", " ", "\n", "\n\n  ", "\r\n", " # a, ] }\n", "\n# kept\n"][..]);
    let line_end = || select(&["\n", "\r\n", "\n\n\n", " # a\n", "\n# kept\n"][..]);
    let array = (vec([space(), space()], 0..5), any::<bool>(), space());
    let array = array.prop_map(|(gaps, last_comma, end)| {
        let element = |(n, [before, after]): (usize, &[&str; 2])| {
            format!("{before}{{ key = 'function:demo::f{n}', reason = 'mine' }}{after}")
        };
        let elements: Vec<_> = gaps.iter().enumerate().map(element).collect();
        let comma = if last_comma && !gaps.is_empty() {
            ","
        } else {
            ""
        };
        format!("allow = [{}{comma}{end}]", elements.join(","))
    });
    let tables = vec(line_end(), 0..5).prop_map(|ends| {
        let table =
            |(n, end)| format!("[[allow]]\nreason = 'mine'\nkey = 'function:demo::f{n}'{end}");
        ends.into_iter().enumerate().map(table).collect::<String>()
    });
    (
        select(&["", "\u{feff}", "\n"][..]),
        array.boxed().prop_union(tables.boxed()),
        any::<bool>(),
    )
        .prop_map(|(start, text, trim)| {
            [start, if trim { text.trim_end() } else { &text }].concat()
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn seeding_any_layout_turns_it_green_and_loses_no_reason_or_comment_line(
        text in any_layout(),
        ran in vec(any::<bool>(), 1..7),
    ) {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join(ALLOWLIST);
        std::fs::write(&path, &text).unwrap();
        let reach = |ran| if ran { Reach::Ran } else { Reach::NotRun };
        let surfaces = (0..).zip(&ran).map(|(n, ran)| function(&format!("f{n}"), n, reach(*ran)));
        let facts = Facts { surfaces: surfaces.collect(), ..Facts::default() };
        let load = || AllowlistFile::load(root.path(), path.clone()).unwrap();
        let today = Date { year: 2027, month: 1, day: 1 };
        let verdict = || judge(&facts, &Policy::default(), load().allowlist(), today);

        let before = verdict();
        load().mend(Mending::Seed, &facts, &Policy::default()).unwrap();
        prop_assert!(verdict().green);
        let after = std::fs::read_to_string(&path).unwrap();
        prop_assert_eq!(after.matches("'mine'").count(), before.allowlisted);
        prop_assert_eq!(after.matches("# kept").count(), text.matches("# kept").count());
    }
}

#[test]
fn an_entry_that_may_run_follows_its_function_though_that_is_covered() {
    let project = demo();
    let entry =
        |path| format!("[[allow]]\nkey = \"function:{path}@na\"\nreason = 'db'\nmay-run = true\n");
    project.write(ALLOWLIST, &entry("demo::old::tested"));
    gate(&project, &["run", "--fix"]).exits(1);
    assert_eq!(project.read(ALLOWLIST), entry("demo::tested"));

    project.write(ALLOWLIST, &entry("demo::tested").replace("true", "'yes'"));
    gate(&project, &["run"])
        .exits(2)
        .complains(":4: `may-run` must be true or false");
}
