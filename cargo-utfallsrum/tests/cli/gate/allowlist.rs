//! Reading the allowlist.

use std::fs;

use rstest::rstest;
use serde_json::json;

use super::{ALLOWLIST, demo, demo_with, gate, verdict};

const PLAIN: &str = r#"# Excuses
[[allow]]
key = "function:demo::legacy@na"
reason = "removed in 2.0"
until = 2999-06-01

[[allow]]
key = "function:demo::orphan@na"
reason = "needs a printer"
"#;

#[rstest]
#[case::plain(PLAIN.to_owned())]
#[case::crlf(PLAIN.replace('\n', "\r\n"))]
#[case::bom(format!("\u{feff}{PLAIN}"))]
#[case::bom_and_crlf(format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")))]
#[case::no_last_line_end(PLAIN.trim_end().to_owned())]
#[case::indented_and_commented(PLAIN.replace('\n', " # why\n\t"))]
#[case::single_quotes(PLAIN.replace('"', "'"))]
#[case::triple_quotes(PLAIN.replace('"', "\"\"\""))]
#[case::quoted_fields(PLAIN.replace("key =", "\"key\"="))]
#[case::quoted_date(PLAIN.replace("2999-06-01", "\"2999-06-01\""))]
#[case::no_mode(PLAIN.replace("@na", ""))]
#[case::no_kind(PLAIN.replace("function:", ""))]
#[case::padded_key(PLAIN.replace("@na", "@na "))]
#[case::inline_tables(r#"allow = [
    { key = "function:demo::legacy", reason = "removed in 2.0", until = 2999-06-01 }, # soon
    { reason = "needs a printer", key = "function:demo::orphan" },
]"#.to_owned())]
fn every_ordinary_spelling_reads_alike(#[case] text: String) {
    let project = demo();
    project.write(ALLOWLIST, &text);
    let rows = &verdict(&project, 0)["rows"];
    let reasons = [&rows[0]["reason"], &rows[1]["reason"]];
    assert_eq!(reasons, ["removed in 2.0", "needs a printer"]);
}

#[rstest]
#[case::empty("")]
#[case::comments("\u{feff}# nothing yet\r\n")]
#[case::empty_array("allow = []")]
fn a_list_with_no_entries_excuses_nothing(#[case] text: &str) {
    let project = demo();
    project.write(ALLOWLIST, text);
    assert_eq!(verdict(&project, 1)["gap"], 2);
}

#[rstest]
#[case::misspelt_field(
    "until",
    "untill",
    "5: unknown field `untill`, expected `key`, `reason` or"
)]
#[case::misspelt_table("\n\n[[allow]]", "\n\n[[alow]]", "7: unexpected `alow`")]
#[case::header_forgotten("# Excuses\n[[allow]]", "# Excuses\n", "3: unexpected `key`")]
#[case::same_key(
    "orphan@na",
    "legacy",
    "8: duplicate key `function:demo::legacy@na`, first on line 3"
)]
#[case::same_field("\n\n[[allow]]", "\n\n", "8: duplicate key")]
#[case::blank_reason("needs a printer", " \t", "9: `reason` is blank")]
#[case::no_reason("reason = \"needs a printer\"", "", "7: this entry has no `reason`")]
#[case::no_key("key = \"function:demo::orphan@na\"", "", "7: this entry has no `key`")]
#[case::number("\"needs a printer\"", "1234", "9: `reason` must be a string")]
#[case::no_id(
    "demo::orphan",
    "",
    "8: a key is `kind:id@mode`, and this one has no id"
)]
#[case::ambiguous_date("2999-06-01", "\"06/01/2999\"", "5: `until` must be a day")]
#[case::no_such_day("2999-06-01", "\"2999-02-30\"", "5: `until` must be a day")]
#[case::moment("2999-06-01", "2999-06-01T23:00:00-05:00", "5: `until` must be a day")]
#[case::open_quote("printer\"", "printer", "9: ")]
#[case::one_table(
    PLAIN,
    "\n[allow]\nkey = \"x\"",
    "2: each entry is an `[[allow]]` table"
)]
#[case::bare_keys(PLAIN, "allow = [\n\"function:demo::legacy\"]", "2: each entry is an")]
fn a_slip_is_an_error_with_its_line(
    #[case] right: &str,
    #[case] wrong: &str,
    #[case] error: &str,
    #[values("\n", "\r\n")] line_end: &str,
) {
    let project = demo();
    let text = PLAIN.replace(right, wrong).replace('\n', line_end);
    project.write(ALLOWLIST, &text);
    // With no folder it would run the tests, had it not read the allowlist first.
    let output = gate(&project, &["--seed-allowlist"]).exits(2);
    let output = output.complains(&format!("error: {ALLOWLIST}:{error}"));
    assert_eq!(
        (output.stdout, project.read(ALLOWLIST)),
        (String::new(), text)
    );
    assert!(!project.path("Cargo.lock").exists());
}

#[rstest]
#[case::utf16(b"\xff\xfe#\0".to_vec(), "TOML must be saved as UTF-8")]
#[case::huge(vec![b'\n'; (32 << 20) + 1], "it is over 32 MiB")]
fn an_unreadable_file_is_named(#[case] bytes: Vec<u8>, #[case] cause: &str) {
    let project = demo();
    fs::write(project.path(ALLOWLIST), bytes).unwrap();
    let error = format!("cannot read the allowlist {ALLOWLIST}: {cause}");
    gate(&project, &["run"]).exits(2).complains(&error);
}

#[rstest]
#[case::bare("2020-02-29")]
#[case::quoted("'2020-02-29'")]
fn an_expired_entry_is_stale_and_excuses_nothing(#[case] day: &str) {
    let project = demo();
    project.write(ALLOWLIST, &PLAIN.replace("2999-06-01", day));
    let report = verdict(&project, 1);
    assert_eq!(report["stale"], json!(["function:demo::legacy@na"]));
    assert_eq!(report["missing"], report["stale"]);
    gate(&project, &["run"]).prints(".toml:3  stale: it was valid until 2020-02-29");
}

#[rstest]
fn a_list_at_any_path_is_offered_the_full_key_for_a_bare_name(
    #[values("orphan", "function:orphan@na")] bare: &str,
) {
    let settings = "[package.metadata.utfallsrum]\nallowlist = '.nornir/autonom-allow.toml'";
    let project = demo_with(settings);
    let entries = PLAIN.replace("function:demo::orphan@na", bare);
    project.write(".nornir/autonom-allow.toml", &entries);
    gate(&project, &["run"]).exits(1).prints(
        "function:orphan  .nornir/autonom-allow.toml:8  \
         stale: no such surface; did you mean `function:demo::orphan`?",
    );
}
