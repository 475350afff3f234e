//! The report of `gate`.

mod junit;
mod markdown;
mod text;

use anyhow::Result;
use utfallsrum_core::gate::{Facts, GateReport};
use utfallsrum_core::history::History;
use utfallsrum_core::rollup::Tone;

use super::syntax::written;
use super::{Format, Judged, Render, green_or_red, html, syntax};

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

impl Judged for GateView {
    fn headline(&self) -> (Tone, &'static str) {
        green_or_red(self.report.green)
    }

    fn summary(&self) -> String {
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
            Format::Text => written(self, text::write),
            Format::Json => syntax::json(&self.report),
            Format::Markdown => written(self, markdown::write),
            Format::Junit => junit::render(&self.report),
            Format::Html => Ok(html::gate(self)),
        }
    }
}
