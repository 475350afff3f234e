//! Annotations as the workflow commands of GitHub Actions, one on each line.

use std::fmt::Write;

use anyhow::Result;
use utfallsrum_core::rollup::Printable;

use super::Annotations;

pub(in crate::report) fn render(annotations: &Annotations, folder: &str) -> Result<String> {
    let mut f = String::new();
    for annotation in &annotations.list {
        write!(f, "::{} ", annotation.level.word("notice"))?;
        if let Some((file, line)) = annotation.location(folder) {
            write!(f, "file={},line={line},", property(&file))?;
        }
        let (title, message) = (property(annotation.rule.title), data(&annotation.message()));
        writeln!(f, "title={title}::{message}")?;
    }
    writeln!(f, "{}", Printable(&annotations.verdict))?;
    Ok(f)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    let text = data(&Printable(text).to_string());
    text.replace(':', "%3A").replace(',', "%2C")
}
