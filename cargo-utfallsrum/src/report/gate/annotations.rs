//! The verdict as annotations.

use super::GateView;
use crate::report::Judged;
use crate::report::annotations::{Annotation, Annotations, Level, Rule};

pub(in crate::report) fn of(view: &GateView) -> Annotations {
    let report = &view.report;
    let mut flaws = Vec::from_iter(report.flaws.iter().map(ToString::to_string));
    if flaws.is_empty() && report.total == 0 {
        flaws.extend(report.unsound());
    }
    let mut list = Annotation::of_run(&report.failed_tests, flaws.into_iter());
    list.extend(report.gaps.iter().map(|gap| {
        let mut annotation = Annotation::new(
            Rule::GAP,
            Level::Error,
            &gap.place,
            gap.key.short(),
            &gap.cause,
        );
        annotation.lines.extend(gap.declaration.clone());
        annotation
    }));
    list.extend(report.stale_entries.iter().map(|entry| {
        let (name, what) = (entry.key.short(), format!("stale: {}", entry.staleness));
        Annotation::new(Rule::STALE_ENTRY, Level::Error, &entry.place, name, what)
    }));
    list.extend(report.stray_spaces.iter().map(|space| {
        let place = space.places.first().map_or("", String::as_str);
        Annotation::new(
            Rule::STRAY_SPACE,
            Level::Error,
            place,
            space.surface.clone(),
            space,
        )
    }));
    let untaken = view
        .facts
        .spaces
        .iter()
        .flat_map(|it| &it.report.branches)
        .flat_map(|it| &it.untaken);
    list.extend(
        untaken.map(|it| Annotation::of_branch(&it.function, &it.place, &it.code, Level::Warning)),
    );
    // An unswept class is no error by itself: where it matters, its surface is a gap.
    let spaces = report.partial_spaces.iter();
    list.extend(spaces.flat_map(|space| Annotation::of_classes(space, Level::Warning)));

    let verdict = format!("gate result: {}. {}", view.headline().1, view.summary());
    Annotations { verdict, list }
}
