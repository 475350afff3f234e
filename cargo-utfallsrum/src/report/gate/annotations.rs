//! The verdict as annotations.

use std::collections::HashSet;

use super::entries::{self, Entry};
use super::{GateView, branches_of};
use crate::report::Judged;
use crate::report::annotations::{Annotation, Annotations, Level, Rule};

pub(in crate::report) fn of(view: &GateView) -> Annotations {
    let report = &view.report;
    let mut flaws = Vec::from_iter(report.flaws.iter().map(ToString::to_string));
    if flaws.is_empty() && report.total == 0 {
        flaws.extend(report.unsound());
    }
    let mut list = Annotation::of_run(&report.failed_tests, flaws.into_iter());
    let of_entry = |rule, level, entry: Entry<'_>| {
        Annotation::new(rule, level, entry.place, entry.name(), &entry.remark)
    };
    let level = Level::error_if(report.denies_new_excuses);
    list.extend(entries::new(report).map(|it| of_entry(Rule::NEW_EXCUSE, level, it)));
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
    list.extend(entries::stale(report).map(|it| of_entry(Rule::STALE_ENTRY, Level::Error, it)));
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
    let red = report.gaps.iter().flat_map(branches_of);
    let red: HashSet<_> = red.map(|it| (&it.place, &it.code)).collect();
    let open = (report.untaken_branches.iter()).filter(|it| it.excuse.is_none());
    list.extend(open.map(|it| {
        let level = Level::error_if(red.contains(&(&it.place, &it.code)));
        Annotation::of_branch(&it.function, &it.place, &it.code, level)
    }));
    // An unswept class is no error by itself: where it matters, its surface is a gap.
    let spaces = report.partial_spaces.iter();
    list.extend(spaces.flat_map(|space| Annotation::of_classes(space, Level::Warning)));
    let note = |line| Annotation::placeless(Rule::NOTE, Level::Note, line);
    list.extend(entries::notes(report).map(note));

    let verdict = format!("gate result: {}. {}", view.headline().1, view.summary());
    Annotations { verdict, list }
}
