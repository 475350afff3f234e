//! Tells from a process's arguments which command it was asked to run.
//!
//! The scan does not know which options take a value, so in `app --name add list` either word may
//! be the subcommand. Such arguments select no command for certain.

use std::fmt;
use std::sync::Arc;

/// What selects one command. It displays as the command's words, such as `todo db init`.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    pub(crate) program: String,
    pub(crate) words: String,
    /// One for each place where a subcommand may stand, outermost first.
    pub(crate) levels: Vec<Level>,
    /// Whether the program prints clap's errors and help itself, as after `try_parse`. A failure
    /// may then be either the command's or a rejected command line.
    pub handles_errors_itself: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    pub(crate) wanted: Wanted,
    /// The names and aliases of all subcommands that may stand here.
    pub(crate) known: Arc<[String]>,
    /// Whether any other word is a subcommand too.
    pub(crate) is_open: bool,
}

/// What must stand at a [`Level`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Wanted {
    /// The name of the subcommand, or one of its aliases.
    OneOf(Vec<String>),
    /// A word that is none of the known ones.
    Unknown,
    /// No subcommand.
    Nothing,
}

/// Whether some arguments select a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selected {
    /// They select another.
    No,
    /// They can be read in more than one way.
    Perhaps,
    /// They do.
    Yes,
}

impl CommandLine {
    /// Whether the binary target `program`, started with `arguments`, is asked for this command.
    #[must_use]
    pub fn is_selected(&self, program: &str, arguments: &[String]) -> Selected {
        if program != self.program {
            return Selected::No;
        }
        let end = arguments.iter().position(|argument| argument == "--");
        let mut rest = &arguments[..end.unwrap_or(arguments.len())];
        let mut selected = Selected::Yes;
        for level in &self.levels {
            let (here, used) = level.select(rest);
            selected = selected.min(here);
            rest = &rest[used..];
        }
        selected
    }
}

impl Level {
    /// The verdict for this level, and how many arguments it has used up.
    fn select(&self, arguments: &[String]) -> (Selected, usize) {
        let is_option = |index: usize| arguments[index].starts_with('-');
        let may_be_value =
            |index: usize| index > 0 && is_option(index - 1) && !arguments[index - 1].contains('=');
        let is_wanted = |word: &String| match &self.wanted {
            Wanted::OneOf(names) => names.contains(word),
            Wanted::Unknown => !self.known.contains(word),
            Wanted::Nothing => false,
        };
        // With `infer_subcommands`, the start of a name selects it.
        let is_candidate = |&index: &usize| {
            let word = &arguments[index];
            let may_select = |name: &String| self.is_open || name.starts_with(word.as_str());
            let is_word = !is_option(index) && !word.is_empty();
            self.known.contains(word)
                || is_word && (self.wanted == Wanted::Unknown || self.known.iter().any(may_select))
        };
        // The subcommand is one of the candidates up to the first that cannot be an option's value.
        let mut candidates = Vec::new();
        for index in (0..arguments.len()).filter(is_candidate) {
            candidates.push(index);
            if !may_be_value(index) {
                break;
            }
        }
        let wanted = (candidates.iter()).find(|&&index| is_wanted(&arguments[index]));
        let is_rival = |&index: &usize| {
            let word = &arguments[index];
            !is_wanted(word) && (self.known.contains(word) || !may_be_value(index))
        };
        match wanted {
            Some(&index) if candidates.iter().any(is_rival) => (Selected::Perhaps, index + 1),
            Some(&index) => (Selected::Yes, index + 1),
            None if self.wanted != Wanted::Nothing => (Selected::No, 0),
            None if candidates.is_empty() => (Selected::Yes, 0),
            None if candidates.iter().all(|&index| may_be_value(index)) => (Selected::Perhaps, 0),
            None => (Selected::No, 0),
        }
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}
