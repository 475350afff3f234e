//! Writes run folders without running anything, in the format that `docs/records.md` describes.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use utfallsrum_core::record::{
    Attempt, ClassDeclaration, Declaration, Evidence, FORMAT, Fact, Header, Place, Record, SpaceId,
    Subject,
};

/// A run that is yet to be written.
pub struct Recorded {
    /// The content of `run.json`, but for its list of files.
    pub run: Value,
    /// The content of `names.json`.
    pub names: Value,
    /// The lines of `spaces-1.jsonl`.
    pub declarations: Vec<Declaration>,
}

impl Recorded {
    /// A whole run that passed. A space `f` resolves to `demo::f`.
    pub fn new(declarations: impl IntoIterator<Item = Declaration>) -> Self {
        let declarations = Vec::from_iter(declarations);
        let names = declarations.iter().map(|declaration| {
            let function = format!("demo::{}", declaration.subject.as_str());
            let finding = json!({ "written": { "function": function }, "called": {} });
            (declaration.id.0.to_string(), finding)
        });
        let features = json!({ "all": false, "no_default": false, "named": [] });
        Self {
            run: json!({
                "id": "run", "started": "2027-01-01T00:00:00Z", "host": "x86_64-linux",
                "scope": { "packages": ["demo"], "whole_workspace": true, "features": features },
                "runner": "nextest", "filters": [], "fingerprint": "0123456789abcdef",
                "status": "passed", "ignored_tests": 0,
            }),
            names: Value::Object(names.collect()),
            declarations,
        }
    }

    /// Writes the folder, with a `process-N.jsonl` for each text.
    pub fn write(&self, folder: &Path, processes: impl IntoIterator<Item = String>) {
        fs::create_dir_all(folder).unwrap();
        let versioned = |content| json!({ "format": FORMAT, "content": content }).to_string();
        let spaces = (self.declarations.iter()).map(|d| Record::Space(d.clone().into()));
        let own = [
            ("names.json".to_owned(), versioned(self.names.clone())),
            ("spaces-1.jsonl".to_owned(), lines(None, spaces)),
        ];
        let processes = (1..).map(|n| format!("process-{n}.jsonl")).zip(processes);
        let written = own.into_iter().chain(processes).map(|(name, text)| {
            fs::write(folder.join(&name), text).unwrap();
            name
        });
        let mut run = self.run.clone();
        run["files"] = written.collect();
        fs::write(folder.join("run.json"), versioned(run)).unwrap();
    }
}

/// The space of `function`, declared on line `id`, from pairs of a class and its contract.
pub fn space(id: u64, function: &str, classes: &[(&str, &str)]) -> Declaration {
    let class =
        |&(name, contract): &(&str, &str)| ClassDeclaration::from_text(name, contract, true, &[]);
    Declaration {
        id: SpaceId(id),
        subject: Subject::Function(function.to_owned()),
        place: Place {
            file: "src/lib.rs".to_owned(),
            line: id as u32,
            package: "demo".to_owned(),
            module: "demo::tests".to_owned(),
            doctest: false,
        },
        parameters: Vec::new(),
        classes: classes.iter().map(class).collect(),
        borders: Vec::new(),
    }
}

/// A first hit.
pub fn hit(space: u64, class: &str) -> Record {
    let evidence = Evidence {
        source: format!("proves({class})"),
        values: "x = 1".to_owned(),
    };
    let class = class.to_owned();
    Record::Fact(SpaceId(space), Fact::Hit { class, evidence })
}

/// The text of a whole record file. An attempt is a test's name and the number of its try.
pub fn lines(attempt: Option<(&str, u32)>, records: impl IntoIterator<Item = Record>) -> String {
    let header = Record::Header(Header {
        format: FORMAT,
        attempt: attempt.map(|(test, number)| Attempt {
            test: test.to_owned(),
            number,
        }),
    });
    let all = [header].into_iter().chain(records).chain([Record::End {}]);
    all.map(|record| format!("{record}\n")).collect()
}
