//! The one handle for talking to the user while a command works, and for stopping it.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use clap_cargo::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use same_file::Handle;
use signal_hook::consts::{SIGINT, SIGTERM};
use utfallsrum_core::rollup::Printable;

/// Who may write to stdout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdout {
    /// The tests and the report.
    Shared,
    /// The report alone. What the tests print goes to stderr.
    Reserved,
}

type Listener = dyn Fn(&str) + Send + Sync;

/// Where a command's messages go, and whether it should stop. Clones share the cancellation.
#[derive(Clone)]
pub struct Console {
    stdout: Stdout,
    listener: Option<Arc<Listener>>,
    cancelled: Arc<AtomicBool>,
}

/// The error of a command that was told to stop.
#[derive(Clone, Copy, Debug)]
pub struct Cancelled;

impl Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Cancelled {}

impl Console {
    /// For a command that a user or a script started.
    #[must_use]
    pub fn terminal(stdout: Stdout) -> Self {
        Self {
            stdout,
            listener: None,
            cancelled: Arc::default(),
        }
    }

    /// For a server's request: cargo gets neither stdin nor stdout, and `listener` hears each
    /// status line.
    pub fn detached(listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            listener: Some(Arc::new(listener)),
            ..Self::terminal(Stdout::Reserved)
        }
    }

    /// Makes Ctrl-C and `SIGTERM` cancel this console, so that the command can clean up. A second
    /// signal ends the process at once.
    pub fn cancel_on_signals(&self) -> io::Result<()> {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, self.cancelled.clone())?;
            signal_hook::flag::register(signal, self.cancelled.clone())?;
        }
        Ok(())
    }

    /// Tells the command to stop, and to end the processes that it started.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the command has been told to stop.
    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Cancelled),
            false => Ok(()),
        }
    }

    /// Says what happens next, in the style of cargo's `Compiling demo`.
    pub fn status(&self, verb: &str, message: impl Display) {
        let style = style::HEADER;
        let message = message.to_string();
        say(format_args!("{style}{verb:>12}{style:#}"), &message);
        if let Some(listener) = &self.listener {
            listener(&format!("{verb} {message}"));
        }
    }

    /// Prints a warning.
    pub fn warn(&self, message: impl Display) {
        let style = style::WARN;
        say(format_args!("{style}warning{style:#}:"), message);
    }

    /// Prints advice about an error that was just shown.
    pub fn hint(&self, message: impl Display) {
        let style = style::NOTE;
        say(format_args!("{style}hint{style:#}:"), message);
    }

    /// Prints an error.
    pub fn error(&self, message: impl Display) {
        let style = style::ERROR;
        say(format_args!("{style}error{style:#}:"), message);
    }

    /// A bar for `steps` steps. It is drawn only on a terminal, and cleared when dropped.
    #[must_use]
    pub fn progress(&self, verb: &'static str, steps: usize) -> ProgressBar {
        if self.is_detached() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{prefix:>12.cyan.bold} [{bar:27}] {pos}/{len}")
            .expect("the template is valid")
            .progress_chars("=> ");
        ProgressBar::new(steps as u64)
            .with_style(style)
            .with_prefix(verb)
            .with_finish(ProgressFinish::AndClear)
    }

    pub(crate) fn is_detached(&self) -> bool {
        self.listener.is_some()
    }

    /// Whether what the tests print ends up where stderr does.
    pub(crate) fn relays_to_stderr(&self) -> bool {
        let is_same = || Ok::<_, io::Error>(Handle::stdout()? == Handle::stderr()?);
        self.stdout == Stdout::Reserved || is_same().unwrap_or(false)
    }

    /// Whether what the tests print should have colours.
    pub(crate) fn relays_colours(&self) -> bool {
        let choice = match self.stdout {
            Stdout::Shared => AutoStream::choice(&io::stdout()),
            Stdout::Reserved => AutoStream::choice(&io::stderr()),
        };
        choice != ColorChoice::Never
    }

    /// Passes on what the tests print. A closed stream must not stop the run.
    pub(crate) fn relay(&self, bytes: &[u8]) {
        let _ = match self.stdout {
            Stdout::Shared => (io::stdout().write_all(bytes)).and_then(|()| io::stdout().flush()),
            Stdout::Reserved => io::stderr().write_all(bytes),
        };
    }
}

/// Prints a message with its control characters escaped, except line ends. Messages quote users'
/// text, which must not be able to drive the terminal.
fn say(label: fmt::Arguments<'_>, message: impl Display) {
    let message = message.to_string();
    let lines = message.lines().map(|line| Printable(line).to_string());
    let message = lines.collect::<Vec<_>>().join("\n");
    let _ = writeln!(anstream::stderr(), "{label} {message}");
}
