//! Builds facts in a few words.

use utfallsrum_core::gate::{
    self, Allowlist, Date, Excuse, Facts, GateReport, Location, Owner, Policy, Reach, SpaceFacts,
    Surface,
};
use utfallsrum_core::space::Space;

use crate::support::{class, declaration, failure, hit};

pub const FUNCTION: &str = "function:demo::f@na";
pub const COMMAND: &str = "cli_command:todo add@na";
pub const TODAY: Date = june(15);

pub const fn june(day: i8) -> Date {
    Date {
        year: 2027,
        month: 6,
        day,
    }
}

pub fn item(key: &str, line: u32, reach: Reach) -> Surface {
    Surface {
        key: key.parse().unwrap(),
        package: "demo".to_owned(),
        place: Location {
            file: "src/lib.rs".to_owned(),
            line,
            column: 1,
        },
        public: false,
        handler: None,
        function: None,
        reach,
    }
}

pub fn windows() -> Reach {
    Reach::NotBuilt("windows".to_owned())
}

pub fn feature_off() -> Reach {
    Reach::FeatureOff(r#"feature = "tls""#.to_owned())
}

pub fn unmeasurable() -> Reach {
    Reach::Unmeasurable("it is naked".to_owned())
}

/// A space with a class for each letter: `s` is swept, `u` unswept, `f` failed, and `x` is hit
/// but not declared.
pub fn classes(letters: &str, contract: &str) -> Space {
    let named = || (letters.chars().enumerate()).map(|(n, letter)| (format!("c{n}"), letter));
    let declared = named().filter(|(_, letter)| *letter != 'x');
    let mut space = Space::default();
    space.declare(declaration(
        3,
        declared.map(|(name, _)| class(&name, contract)),
    ));
    for (name, letter) in named() {
        match letter {
            's' | 'x' => space.apply(hit(&name)),
            'f' => space.apply(failure(&name)),
            _ => {}
        }
    }
    space
}

/// The space that a user would declare for `key`: `fn =` for a function, else `surface =`.
pub fn space(key: &str, letters: &str) -> SpaceFacts {
    owned(key, &classes(letters, "a ⇒ b"))
}

pub fn owned(key: &str, space: &Space) -> SpaceFacts {
    let name = key.trim_end_matches("@na");
    let (name, owner) = match name.strip_prefix("function:") {
        Some(id) => (id, Owner::Function(id.to_owned())),
        None => (name, Owner::Surface(name.to_owned())),
    };
    SpaceFacts {
        owner,
        report: space.report(name),
        function_ran: space.function_ran(),
    }
}

pub fn facts(
    surfaces: impl IntoIterator<Item = Surface>,
    spaces: impl IntoIterator<Item = SpaceFacts>,
) -> Facts {
    Facts {
        run_id: "run-1".to_owned(),
        workspace: "shop".to_owned(),
        ts_micros: 7,
        surfaces: surfaces.into_iter().collect(),
        spaces: spaces.into_iter().collect(),
        ..Facts::default()
    }
}

pub fn allowlist<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Date>)>) -> Allowlist {
    let excuse = |(index, (key, until)): (usize, (&str, _))| Excuse {
        key: key.parse().unwrap(),
        reason: "later".to_owned(),
        until,
        branch: None,
        may_run: false,
        line: index + 1,
    };
    Allowlist {
        path: "allow.toml".to_owned(),
        entries: entries.into_iter().enumerate().map(excuse).collect(),
    }
}

/// Every test's verdict is also a hit.
#[utfallsrum::outcome_space(fn = gate::judge(facts, _, _, _), classes(
    released = _ => |report| report.green && facts.flaws.is_empty() && report.stale.is_empty()
        && report.total > 0 && report.covered + report.allowlisted == report.total,
    refused = _ => |report| !report.green && !report.reasons.is_empty(),
))]
pub fn judge(facts: &Facts, policy: &Policy, allowlist: &Allowlist, today: Date) -> GateReport {
    utfallsrum::hit!(_, gate::judge(facts, policy, allowlist, today))
}

pub fn verdict(facts: &Facts) -> GateReport {
    under(facts, Policy::default())
}

pub fn under(facts: &Facts, policy: Policy) -> GateReport {
    judge(facts, &policy, &Allowlist::default(), TODAY)
}

pub fn excused(facts: &Facts, allowlist: &Allowlist) -> GateReport {
    judge(facts, &Policy::default(), allowlist, TODAY)
}

/// What a report says of its only surface.
pub fn finding(report: &GateReport) -> &str {
    match report.rows.as_slice() {
        [row] => row.reason.as_deref().unwrap_or(row.verdict.as_str()),
        [] if report.not_built.len() == 1 => "not built",
        rows => panic!("not one surface: {rows:?}"),
    }
}
