//! The report of `gate`.

mod junit;
mod markdown;
mod text;

use anyhow::Result;
use utfallsrum_core::gate::{Facts, GateReport};
use utfallsrum_core::history::History;
use utfallsrum_core::rollup::Tone;

use super::{Format, Render, html, syntax};

/// A verdict, and the facts that it was made from.
#[derive(Clone, Debug)]
pub struct GateView {
    /// The verdict. It alone is the JSON.
    pub report: GateReport,
    /// The facts, which have every space.
    pub facts: Facts,
    /// The latest stored runs, for the trend in the HTML report.
    pub history: Option<History>,
}

impl GateView {
    /// `GREEN` or `RED`.
    #[must_use]
    pub fn verdict(&self) -> (Tone, &'static str) {
        match self.report.green {
            true => (Tone::Good, "GREEN"),
            false => (Tone::Bad, "RED"),
        }
    }

    /// The counts that follow the verdict, on one line.
    #[must_use]
    pub fn summary(&self) -> String {
        let report = &self.report;
        let mut summary = format!("{} of {} surfaces covered", report.covered, report.total);
        if report.allowlisted > 0 {
            summary += &format!(", {} allowlisted", report.allowlisted);
        }
        if let Some(packages) = &report.packages {
            summary += &format!(" (only in {})", packages.join(", "));
        }
        summary
    }
}

impl Render for GateView {
    fn render(&self, format: Format) -> Result<String> {
        match format {
            Format::Text => Ok(text::Text(self).to_string()),
            Format::Json => syntax::json(&self.report),
            Format::Markdown => Ok(markdown::Page(self).to_string()),
            Format::Junit => junit::render(&self.report),
            Format::Html => Ok(html::gate(self)),
        }
    }
}
