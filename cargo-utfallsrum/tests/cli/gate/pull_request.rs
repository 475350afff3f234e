//! A branch's changes in every format, and `--fix` on the text of a branch.

use super::ALLOWLIST;
use super::git::git;
use crate::support::{MANIFEST, Project};

const SOURCE: &str = r#"pub fn aged() {}

pub enum Sign { Minus, Zero, Plus, Huge }

pub fn sign(x: i32) -> Sign {
    match x {
        ..0 => Sign::Minus,
        0 => Sign::Zero,
        1..99 => Sign::Plus,
        _ => Sign::Huge,
    }
}

pub mod net {
    pub fn open() {}
    pub fn close() {}
}

#[cfg(test)]
#[utfallsrum::outcome_space(fn = sign(x), classes(
    minus = x < 0 => matches Sign::Minus,
    zero = x == 0 => matches Sign::Zero,
))]
#[test]
fn signs() {
    utfallsrum::hit!(minus, sign(-1));
    utfallsrum::hit!(zero, sign(0));
}
"#;

const EXCUSES: &str = r#"[[allow]]
key = "function:demo::net::*"
reason = "needs a network"

[[allow]]
branch = "_ => Sign::Huge"
key = "function:demo::sign"
reason = "no such input"
"#;

const ADDED: &str = "\npub fn fresh() {}\n\npub fn waved() {}\n";
const WAVED: &str = "\n[[allow]]\nkey = 'demo::waved'\nreason = \"TODO: <b> | 5%\\n::error::\"\n";

/// For each format, what it must show, in this order.
const SHOWN: [(&str, &[&str]); 6] = [
    (
        "text",
        &[
            "patterns\n  function:demo::net::*  utfallsrum-allow.toml:2  excuses 2 gaps: needs a network\n",
            "gaps in changed code in src/lib.rs\n  function:demo::fresh",
            "gaps in src/lib.rs\n  function:demo::aged",
            "no hit took 1 branch\n      src/lib.rs:9  1..99 => Sign::Plus\n",
            "new excuses since ",
            "function:demo::waved  utfallsrum-allow.toml:11  new: TODO: <b> | 5%\\n::error::\n",
            "3 allowlisted; 1 new excuse; 1 reason still says TODO\n",
        ],
    ),
    (
        "markdown",
        &[
            "1 new excuse; 1 reason still says TODO",
            "### New excuses",
            "new: TODO: &lt;b\\> \\| 5%\\\\n::error:: |",
            "### Gaps in changed code",
            "demo::fresh",
            "### Gaps\n",
            "no hit took `1..99 => Sign::Plus`",
            "excuses 2 gaps",
            "| `_ => Sign::Huge` | no such input |",
        ],
    ),
    (
        "junit",
        &[
            "1 reason still says TODO",
            "excuses 2 gaps",
            "<failure message=\"utfallsrum-allow.toml:11: new: TODO: &lt;b&gt;",
            "src/lib.rs:30 (changed): never ran",
            ">src/lib.rs:9: 1..99 =&gt; Sign::Plus</failure>",
        ],
    ),
    (
        "html",
        &[
            "1 reason still says TODO",
            "demo::fresh",
            ">changed<",
            "demo::aged",
            "<code>1..99 =&gt; Sign::Plus</code>",
            ">new excuse<",
            "new: TODO: &lt;b&gt;",
            "excuses 2 gaps",
        ],
    ),
    (
        "github",
        &[
            "::error file=utfallsrum-allow.toml,line=11,title=New or wider excuse::function:demo::waved: new: TODO: <b> | 5%25\\n::error::\n",
            "demo::fresh",
            "demo::aged",
            "::error file=src/lib.rs,line=9,title=Branch that no hit took::demo::sign: no hit took: 1..99 => Sign::Plus\n\
         ::notice title=Note::function:demo::net::* excuses 2 gaps",
            "1 reason still says TODO",
        ],
    ),
    (
        "sarif",
        &[
            "\"ruleId\": \"new-excuse\"",
            "demo::fresh",
            "demo::aged",
            "\"ruleId\": \"untaken-branch\"",
        ],
    ),
];

fn repository(settings: &str) -> Project {
    let manifest = format!("{MANIFEST}\n[package.metadata.utfallsrum]\n{settings}\n");
    let project = Project::new(&[
        ("Cargo.toml", &manifest),
        (".gitignore", "/run\nCargo.lock\n"),
        ("src/lib.rs", SOURCE),
        (ALLOWLIST, EXCUSES),
    ]);
    for words in ["init -b main", "add .", "commit -m start"] {
        git(&project, words);
    }
    project
}

#[test]
fn every_format_shows_what_is_new_and_puts_changed_code_first() {
    let project = repository("require-branches = true");
    project.write("src/lib.rs", &[SOURCE, ADDED].concat());
    project.write(ALLOWLIST, &[EXCUSES, WAVED].concat());
    project.run(&["test", "--records=run"]).exits(1);
    for (format, expected) in SHOWN {
        let flags = ["--base=main", "--deny-new-excuses", "--format", format];
        let output = super::gate(&project, &[&["run"], &flags[..]].concat()).exits(1);
        expected.iter().fold(&*output.stdout, |rest, part| {
            let found = rest.split_once(part);
            found
                .unwrap_or_else(|| panic!("no `{part}` in its place:\n{}", output.stdout))
                .1
        });
    }
}

#[test]
fn the_reason_for_a_branch_outlasts_a_rename_and_an_edit() {
    let project = repository("");
    let renamed = |text: &str| text.replace("Sign", "Kind").replace("sign", "kind");
    project.write("src/lib.rs", &renamed(SOURCE));
    let fix = |format| project.run(&["gate", "--no-store", "--fix", "--base=main", format]);
    fix("--format=text")
        .complains("0 added, 0 removed, 1 followed")
        .prints("no hit took in changed code\n  function:demo::kind  src/lib.rs:9  1..99 => Kind::Plus\n\n");
    let followed = renamed(EXCUSES).replace("::kind", "::kind@na");
    assert_eq!(project.read(ALLOWLIST), followed);

    project.write("src/lib.rs", &renamed(SOURCE).replace("_ =>", "99.. =>"));
    fix("--format=markdown")
        .complains("may have changed; correct its `branch`")
        .prints("### Branches that no hit took in changed code")
        .prints("`function:demo::kind@na`, branch `_ => Kind::Huge` | ");
    assert_eq!(project.read(ALLOWLIST), followed);
}
