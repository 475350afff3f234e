//! Measures `report` on the records of 10,000 processes over 2,000 spaces, and on ten times that.
//! It fails if the first takes 1 s or 100 MB, or if the second costs over twelve times as much.

mod cost;
#[path = "../tests/cli/recorded.rs"]
mod recorded;

use std::path::Path;
use std::process::Command;

use cost::Cost;
use recorded::{Recorded, hit, lines, space};
use utfallsrum_core::boundary::Border;
use utfallsrum_core::notation::Operator;
use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::{Fact, Record, SpaceId};

const CLASSES: [(&str, &str); 3] = [
    ("neg", "x<0 ⇒ 0"),
    ("unit", "0≤x≤1 ⇒ x"),
    ("big", "x>1 ⇒ 1"),
];

fn main() {
    // A child's peak memory starts at its parent's, so another process writes the folders.
    if let [_, flag, folder, scale] = Vec::from_iter(std::env::args()).as_slice()
        && flag == "--write"
    {
        return write(Path::new(folder), scale.parse().unwrap());
    }
    let [small, large] = [1, 10].map(|scale| {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Command::new(std::env::current_exe().unwrap());
        let writer = writer.arg("--write").arg(folder.path());
        assert!(writer.arg(scale.to_string()).status().unwrap().success());

        let cost = Cost::of(|| report(folder.path(), "json"), 0);
        let (processes, spaces) = (10_000 * scale, 2_000 * scale);
        println!("{processes:>7} processes, {spaces:>6} spaces: {cost}");
        for format in ["text", "markdown", "junit", "html"] {
            println!(
                "  as {format:8} {}",
                Cost::of(|| report(folder.path(), format), 0)
            );
        }
        cost
    });
    let (time, memory) = (large.cpu / small.cpu, large.megabytes / small.megabytes);
    println!("ten times the input: {time:.1} times the CPU, {memory:.1} times the memory");
    assert!(small.cpu < 1.0 && small.megabytes < 100.0 && time.max(memory) <= 12.0);
}

/// Each process is a nextest test that hits a numeric class in each of two spaces.
fn write(folder: &Path, scale: u64) {
    let spaces = 2_000 * scale;
    let declarations = (0..spaces).map(|id| {
        let mut declaration = space(id, &format!("module::function_{id}"), &CLASSES);
        let border = |(operator, constant): (Operator, &str)| Border {
            subject: "x".to_owned(),
            operator,
            constant: constant.to_owned(),
        };
        declaration.borders =
            ([(Operator::Less, "0"), (Operator::Greater, "1")].map(border)).into();
        declaration
    });
    let processes = (0..10_000 * scale).map(|test| {
        let class = CLASSES[(test / spaces % 3) as usize].0;
        let facts = [test % spaces, test * 7 % spaces].map(|id| {
            let fact = |fact| Record::Fact(SpaceId(id), fact);
            let (subject, ty) = ("x".to_owned(), NumberType::I32);
            let called = Fact::Called(format!("demo::module::function_{id}"));
            [
                fact(called),
                fact(Fact::Typed { subject, ty }),
                hit(id, class),
            ]
        });
        let name = format!("demo tests::test_{test}");
        lines(Some((&name, 1)), facts.into_iter().flatten())
    });
    Recorded::new(declarations).write(folder, processes);
}

fn report(folder: &Path, format: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-utfallsrum"));
    command.args(["report", "--format", format]).arg(folder);
    command
}
