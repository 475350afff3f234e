//! The whole run as annotations.

use std::collections::HashSet;

use super::{PARTIAL_NOTE, RunReport};
use crate::report::Judged;
use crate::report::annotations::{Annotation, Annotations, Level, Rule};

pub(in crate::report) fn of(report: &RunReport) -> Annotations {
    let failure = report
        .tests
        .failure()
        .filter(|_| report.failed_tests.is_empty());
    let problems = report.problems.iter().map(ToString::to_string);
    let flaws = failure.map(str::to_owned).into_iter().chain(problems);
    let mut list = Annotation::of_run(&report.failed_tests, flaws);

    // The tests that a partial run left out may sweep its classes and take its branches.
    let level = Level::error_if(!report.partial);
    let spaces = || report.spaces.iter();
    list.extend(spaces().flat_map(|space| Annotation::of_classes(space, level)));
    list.extend(report.unresolved.iter().map(|space| {
        let (place, name) = (
            space.places.first().map_or("", String::as_str),
            space.function.clone(),
        );
        Annotation::new(
            Rule::STRAY_SPACE,
            Level::Warning,
            place,
            name,
            &space.reason,
        )
    }));

    let level = Level::error_if(report.requires_branches && !report.partial);
    let mut listed = HashSet::new();
    let untaken = spaces()
        .flat_map(|space| &space.branches)
        .flat_map(|it| &it.untaken);
    let open = untaken.filter(|it| it.excuse.is_none() && listed.insert((&it.place, &it.code)));
    list.extend(open.map(|it| Annotation::of_branch(&it.function, &it.place, &it.code, level)));

    let mut verdict = format!(
        "outcome result: {}. {}",
        report.headline().1,
        report.summary()
    );
    if report.partial {
        verdict += &format!(" ({PARTIAL_NOTE})");
    }
    Annotations { verdict, list }
}
