//! The roll-up of the whole run, for a terminal.

use std::fmt::{self, Write};

use utfallsrum_core::rollup::{Printable, Tone};

use super::{PARTIAL_NOTE, RunReport};
use crate::report::syntax::failed_lines;
use crate::report::{Judged, branches, paint};

pub(in crate::report) fn write(f: &mut String, report: &RunReport) -> fmt::Result {
    let spaces = &report.spaces;
    if !spaces.is_empty() {
        let extent = match report.partial {
            true => "this partial run",
            false => "the whole run",
        };
        writeln!(f, "outcome spaces in {extent}")?;
        branches::text::table(f, spaces)?;
    }
    for space in &report.unresolved {
        writeln!(
            f,
            "{} {} ({}): {}",
            paint(Tone::Warning, "unresolved"),
            Printable(&space.function),
            Printable(&space.places.join(", ")),
            Printable(&space.reason),
        )?;
    }
    failed_lines(f, &paint(Tone::Bad, "failed tests"), &report.failed_tests)?;
    let (tone, verdict) = report.headline();
    let verdict = paint(tone, verdict);
    writeln!(f, "outcome result: {verdict}. {}", report.summary())?;
    if report.partial {
        writeln!(f, "note: {PARTIAL_NOTE}")?;
    }
    Ok(())
}
