//! Renders reports. No other module does.

mod annotations;
mod branches;
mod gate;
mod history;
mod html;
mod spaces;
mod syntax;

use anyhow::{Result, bail};
use clap_cargo::style;
use utfallsrum_core::gate::{RunReport, Verdict};
use utfallsrum_core::history::History;
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::rollup::Tone;

use annotations::{github, sarif};
pub use gate::GateView;
#[cfg(feature = "mcp")]
pub(crate) use spaces::needs_work;
use syntax::{json, markdown, written};

/// The formats of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// For programs; fields are only ever added
    Json,
    /// For a CI job's summary
    Markdown,
    /// For a CI system's list of tests
    Junit,
    /// One self-contained page
    Html,
    /// Annotations in a GitHub Actions job
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Format {
    /// Whether CI systems look up this format's files, so that it names them from the root of the
    /// repository.
    #[must_use]
    pub fn points_at_files(self) -> bool {
        matches!(self, Self::Junit | Self::Github | Self::Sarif)
    }
}

/// A report that can be shown.
pub trait Render {
    /// The report in a format. Text has terminal styles, which the writer may strip.
    fn render(&self, format: Format) -> Result<String> {
        self.render_in(format, "")
    }

    /// The same for a workspace that is in this folder of its repository.
    fn render_in(&self, format: Format, folder: &str) -> Result<String>;
}

impl Render for RunReport {
    fn render_in(&self, format: Format, folder: &str) -> Result<String> {
        match format {
            Format::Text => written(self, spaces::text::write),
            Format::Json => json(self),
            Format::Markdown => markdown(self, spaces::markdown::write),
            Format::Junit => spaces::junit::render(self, folder),
            Format::Html => Ok(html::spaces(self)),
            Format::Github => github::render(&spaces::annotations::of(self), folder),
            Format::Sarif => sarif::render(&spaces::annotations::of(self), folder),
        }
    }
}

impl Render for GateView {
    fn render_in(&self, format: Format, folder: &str) -> Result<String> {
        match format {
            Format::Text => written(self, gate::text::write),
            Format::Json => json(&self.report),
            Format::Markdown => markdown(self, gate::markdown::write),
            Format::Junit => gate::junit::render(self, folder),
            Format::Html => Ok(html::gate(self)),
            Format::Github => github::render(&gate::annotations::of(self), folder),
            Format::Sarif => sarif::render(&gate::annotations::of(self), folder),
        }
    }
}

impl Render for History {
    fn render_in(&self, format: Format, _: &str) -> Result<String> {
        match format {
            Format::Text => written(self, history::text),
            Format::Json => json(self),
            Format::Markdown => markdown(self, history::markdown),
            Format::Junit => {
                bail!("`history` has no JUnit format; use text, json, markdown or html")
            }
            Format::Html => Ok(html::history(self)),
            Format::Github | Format::Sarif => {
                bail!(
                    "`history` has no places in the sources to annotate; use text, json, \
                     markdown or html"
                )
            }
        }
    }
}

/// The report of `explain`, which has only text: the code of these spaces.
#[derive(Debug)]
pub struct Explanation<'a>(pub &'a [SpaceReport]);

impl Render for Explanation<'_> {
    fn render_in(&self, _: Format, _: &str) -> Result<String> {
        written(self, |text, spaces| branches::text::explain(text, spaces.0))
    }
}

/// A report that ends in a verdict.
pub trait Judged {
    /// The verdict in a word or two, such as `RED`, and its colour.
    fn headline(&self) -> (Tone, &'static str);

    /// The counts and causes that follow the headline, on one line.
    fn summary(&self) -> String;
}

fn green_or_red(is_green: bool) -> (Tone, &'static str) {
    match is_green {
        true => (Tone::Good, "GREEN"),
        false => (Tone::Bad, "RED"),
    }
}

/// Such as `1 gap` or `2 gaps`, unless there are none.
fn counted(count: usize, one: &str, several: &str) -> Option<String> {
    match count {
        0 => None,
        1 => Some(format!("1 {one}")),
        _ => Some(format!("{count} {several}")),
    }
}

fn tone_of(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Covered => Tone::Good,
        Verdict::Allowlisted => Tone::Warning,
        Verdict::Missing => Tone::Bad,
    }
}

/// Colours a word for a terminal.
#[must_use]
pub fn paint(tone: Tone, text: &str) -> String {
    let style = match tone {
        Tone::Good => style::GOOD,
        Tone::Warning => style::WARN,
        Tone::Bad => style::ERROR,
    };
    format!("{style}{text}{style:#}")
}
