//! Decides whether a command ran: whether a process was seen in the command's own code.

use std::path::Path;

use utfallsrum_core::gate::Reach;
use utfallsrum_scan::{Arm, CommandCode, Position, Selected, Span};

use super::debug_info::Place;
use super::flags::LINUX;
use super::marks::Run;
use super::process::Ending;
use super::source_file::SourceFile;

/// The status with which clap 3 and 4 reject a command line.
const USAGE_ERROR: u8 = 2;

/// The calls of one function that never returned, in all programs that hold it.
#[derive(Default)]
pub(super) struct Stops {
    /// Where a call was when its process exited.
    exits: Vec<Position>,
    /// Where a call was when something below it panicked.
    panics: Vec<Position>,
    /// How many more there may have been, in killed processes and in other threads.
    unlocated: u64,
}

impl Stops {
    /// The function is `item` in `file`.
    pub(super) fn add(&mut self, run: &Run, file: &Path, item: Span) {
        // The optimizer leaves a call that it has merged with another at line 0.
        let is_inside = |place: &Place| {
            let line = place.position.line;
            *place.file == *file && (line == 0 || (item.start.line..=item.end.line).contains(&line))
        };
        let inside = |places: &[Place]| -> Vec<Position> {
            let inside = places.iter().filter(|place| is_inside(place));
            inside.map(|place| place.position).collect()
        };
        self.exits.extend(inside(&run.exit_stops));
        self.panics.extend(inside(&run.panic_stops));
        self.unlocated = self.unlocated.saturating_add(run.unlocated_stops);
    }
}

/// Whether an arm ran. `None` if nothing can tell.
pub(super) fn arm_ran(arm: &Arm, file: &SourceFile, stops: &Stops) -> Option<bool> {
    let marked = arm.spans().filter_map(|span| file.was_visited(span)).max();
    let inside = file.regions(arm.body);
    let is_counted = (inside.clone()).any(|(region, _)| {
        region.count > 0 && !region.is_derived && region.first >= arm.whole.start
    });
    if marked == Some(true) || is_counted {
        return Some(true);
    }

    let mut around = inside.filter(|(_, within)| within.span.start < arm.whole.start);
    let Some(&(entry, _)) = around.clone().next() else {
        // The function did not run, or a macro left its body without regions.
        return marked.or(file.ran(&arm.function).filter(|ran| !ran));
    };
    let copies = around
        .by_ref()
        .take_while(|(it, _)| it.start == entry.start);
    let count = copies.map(|(region, _)| region.count).max()?;

    // No branch leads to the only arm of a `match`, so no basic block starts in it, and it shares
    // the count of the code before it. Each call that stopped in that code is one too many. A
    // derived count may be too high by a call that stopped anywhere.
    let is_only_arm = entry.first < arm.whole.start;
    let number = |stops: &[Position], before: Position| {
        stops.iter().filter(|&&stop| stop < before).count() as u64
    };
    let end = match is_only_arm {
        true => arm.whole.start,
        false => arm.function.item.end,
    };
    let doubtful = number(&stops.exits, end) + number(&stops.panics, end);
    if LINUX && count > doubtful.saturating_add(stops.unlocated) {
        Some(true)
    } else if count <= number(&stops.exits, arm.whole.start) {
        Some(false)
    } else {
        marked.filter(|_| !is_only_arm)
    }
}

/// Whether `span` holds the position of `place`, whatever its file.
pub(super) fn holds(span: Span, place: &Place) -> bool {
    place.position.column > 0 && (span.start..span.end).contains(&place.position)
}

/// What a run says about the code of commands.
pub(super) trait Findings {
    fn arm_ran(&self, arm: &Arm) -> Option<bool>;
    /// The canonical path of an arm's file.
    fn path_of(&self, arm: &Arm) -> &Path;
    fn runs(&self) -> &[Run];
}

/// How far the tests got with a command.
pub(super) fn reach(command: &CommandCode, findings: &impl Findings) -> Reach {
    let own: Vec<_> = (command.own.iter().map(|arm| findings.arm_ran(arm))).collect();
    if own.contains(&Some(true)) {
        return Reach::Ran;
    }
    let selected = |run: &Run| match &run.program {
        Some(program) => command.line.is_selected(program, &run.arguments),
        None => Selected::Perhaps,
    };
    let runs = findings.runs().iter();
    let was_started =
        || (runs.clone()).any(|run| selected(run) == Selected::Yes && was_accepted(run, command));
    if command.own.is_empty() && command.shared.is_empty() {
        return match was_started() {
            true => Reach::Ran,
            false => Reach::Unmeasurable(format!(
                "it has no `match` arm, and no test started `{}` with arguments that clap accepted",
                command.line
            )),
        };
    }

    let ran_for_it = |arm: &Arm| {
        let path = findings.path_of(arm);
        let is_in_arm = |at: &Place| arm.spans().any(|span| holds(span, at)) && *at.file == *path;
        let was_in_arm = |run: &&Run| run.visited.iter().any(is_in_arm);
        // Some arms have no mark, such as the only one of a `match`. Any process may have run those.
        let unmarked = || match findings.arm_ran(arm) {
            Some(true) if was_started() => Selected::Yes,
            Some(false) => Selected::No,
            _ => Selected::Perhaps,
        };
        (runs.clone().filter(was_in_arm).map(selected).max()).unwrap_or_else(unmarked)
    };
    match command.shared.iter().map(ran_for_it).max() {
        Some(Selected::Yes) => Reach::Ran,
        Some(Selected::Perhaps) => Reach::Unmeasurable(format!(
            "its `match` arm may have run for another command; let a test start `{}`",
            command.line
        )),
        _ if own.contains(&None) => Reach::Unmeasurable(
            "its `match` arm has no counter, and a call may have ended before it; \
             an `if` or a `?` in the arm gives it one"
                .to_owned(),
        ),
        _ => Reach::NotRun,
    }
}

/// Whether a command was asked for, or may have run. A command line that clap rejects does not run the
/// command, but rejecting it is one of the command's outcomes.
pub(super) fn was_tried(command: &CommandCode, findings: &impl Findings) -> bool {
    let reach = reach(command, findings);
    let is_its = |run: &Run| match &run.program {
        Some(program) => command.line.is_selected(program, &run.arguments) != Selected::No,
        None => {
            matches!(reach, Reach::Unmeasurable(_))
                && (command.own.iter()).any(|arm| findings.arm_ran(arm).is_none())
        }
    };
    reach == Reach::Ran || findings.runs().iter().any(is_its)
}

/// Whether clap surely kept a process from its command.
fn was_refused(run: &Run, command: &CommandCode) -> bool {
    let can_hide_clap = command.line.handles_errors_itself;
    let mut options = run
        .arguments
        .iter()
        .take_while(|argument| *argument != "--");
    // `-h` and `-V` may be the program's own, but then clap would be seen to end the process.
    let asks_for_help = options.any(|argument| match argument.as_str() {
        "--help" | "--version" => true,
        "-h" | "-V" | "help" => can_hide_clap,
        _ => false,
    });
    run.was_ended_by_clap || asks_for_help
}

/// Whether clap surely let a process go on to its command.
fn was_accepted(run: &Run, command: &CommandCode) -> bool {
    !was_refused(run, command)
        && match run.ending {
            Ending::Killed | Ending::Returned(0) | Ending::CalledExit(0) => true,
            Ending::Exited | Ending::CalledExit(USAGE_ERROR) => false,
            Ending::Returned(_) | Ending::CalledExit(_) => !command.line.handles_errors_itself,
        }
}
