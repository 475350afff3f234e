//! Prints the roll-up of this test binary.

use std::env;
use std::io::{self, IsTerminal, Write};

use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::rollup::{Addition, Paint, Table, Tone, Totals};

use super::invocation::Invocation;

pub(super) fn print(invocation: Invocation, spaces: &[SpaceReport]) {
    let paint: Paint = match wants_colour() {
        true => coloured,
        false => |_, word| word.to_owned(),
    };
    let is_filtered = invocation == Invocation::Filtered;
    let verdict = if is_filtered && !spaces.iter().any(SpaceReport::has_failure) {
        paint(Tone::Warning, "filtered")
    } else if spaces.iter().all(|space| space.summary.complete) {
        paint(Tone::Good, "GREEN")
    } else {
        paint(Tone::Bad, "RED")
    };
    let note = match is_filtered {
        true => " (a filtered run: only those that it touched)",
        false => "",
    };
    let text = match spaces {
        [] => "outcome spaces in this test binary: this filtered run touched none\n\n".to_owned(),
        _ => format!(
            "outcome spaces in this test binary{note}\n{}\
             outcome result: {verdict} in this binary. {}\n\
             for the whole run: cargo utfallsrum test\n\n",
            Table {
                spaces,
                paint,
                add: &|_| Addition::default()
            },
            Totals(spaces),
        ),
    };
    // Stdout belongs to the harness, and a closed stderr must not change the exit status.
    let _ = io::stderr().write_all(text.as_bytes());
}

fn wants_colour() -> bool {
    match env::var("CARGO_TERM_COLOR").as_deref() {
        Ok("always") => true,
        Ok("never") => false,
        _ => {
            io::stderr().is_terminal()
                && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
        }
    }
}

/// The word in bold green, yellow or red.
fn coloured(tone: Tone, word: &str) -> String {
    let colour = match tone {
        Tone::Good => 32,
        Tone::Warning => 33,
        Tone::Bad => 31,
    };
    format!("\x1b[1m\x1b[{colour}m{word}\x1b[0m")
}
