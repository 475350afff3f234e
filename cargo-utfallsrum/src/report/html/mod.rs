//! Each report as one page that needs no network. maud escapes all text.

mod code;
mod cross;
mod gate;
mod number_line;
mod spaces;
mod surfaces;
mod trend;

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use utfallsrum_core::report::{ClassReport, ClassStatus};
use utfallsrum_core::rollup::{Printable, Tone};

pub(super) use gate::page as gate;
pub(super) use spaces::page as spaces;
pub(super) use trend::page as history;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The top of a page.
struct Heading<'a> {
    title: &'a str,
    verdict: Option<(Tone, &'a str)>,
    summary: &'a str,
}

fn page(heading: &Heading<'_>, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { @if let Some((_, verdict)) = heading.verdict { (verdict) ": " } (Text(heading.title)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    div {
                        p.brand { "utfallsrum" }
                        h1 {
                            (Text(heading.title))
                            @if let Some((tone, verdict)) = heading.verdict {
                                " " span.verdict.(class(tone)) { (verdict) }
                            }
                        }
                        p.summary { (Text(heading.summary)) }
                    }
                    button #theme type="button" hidden { "Light / dark" }
                }
                main { (content) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

/// The search field and the choice of states. It stays hidden where scripts do not run.
fn filter(placeholder: &str) -> Markup {
    let states = [("all", "All"), ("open", "Needs work"), ("done", "Done")];
    html! {
        form #filter role="search" hidden {
            input #query type="search" placeholder=(placeholder) aria-label=(placeholder)
                aria-keyshortcuts="/" autocomplete="off" spellcheck="false";
            fieldset aria-label="Show" {
                @for (value, label) in states {
                    label { input type="radio" name="state" value=(value) checked[value == "all"]; span { (label) } }
                }
            }
            output #count aria-live="polite" {}
        }
    }
}

/// One bar, divided in proportion to the counts, over a legend. The counts of a run that failed
/// prove nothing, so there the failed tests come first and the bar is grey.
fn overview(parts: &[(&str, usize, Tone)], has_failed: bool, failed_tests: &[String]) -> Markup {
    html! {
        @if !failed_tests.is_empty() {
            section.callout.bad.failed {
                h2 { "Failed tests" }
                ul { @for name in failed_tests { li { code { (Text(name)) } } } }
            }
        }
        @if parts.iter().any(|&(_, count, _)| count > 0) {
            div.overview.void[has_failed] {
                (bar(parts.iter().map(|&(_, count, tone)| (count, tone))))
                ul.legend {
                    @for &(label, count, tone) in parts { li.(class(tone)) { b { (count) } " " (label) } }
                    @if has_failed { li.remark { "in a run that failed" } }
                }
            }
        }
    }
}

fn bar(parts: impl IntoIterator<Item = (usize, Tone)>) -> Markup {
    html! {
        span.bar aria-hidden="true" {
            @for (count, tone) in parts {
                @if count > 0 { i.(class(tone)) style={ "flex-grow:" (count) } {} }
            }
        }
    }
}

/// A box of messages, unless there are none.
fn callout(
    title: &str,
    tone: Option<Tone>,
    messages: impl IntoIterator<Item = impl AsRef<str>>,
) -> Markup {
    let mut messages = messages.into_iter().peekable();
    html! {
        @if messages.peek().is_some() {
            section.callout.(tone.map_or("", class)) {
                h2 { (title) }
                ul { @for message in messages { li { (prose(message.as_ref())) } } }
            }
        }
    }
}

/// On a narrow screen each row becomes a block, and the style sheet puts its column's name, from a
/// variable, before each cell.
fn table(columns: &[impl AsRef<str>], rows: Markup) -> Markup {
    let names = columns.iter().map(AsRef::as_ref).zip(1..);
    let names = String::from_iter(names.map(|(name, number)| format!("--c{number}:{name:?};")));
    html! {
        div.scroll {
            table style=(names) {
                thead { tr { @for column in columns { th scope="col" { (column.as_ref()) } } } }
                tbody { (rows) }
            }
        }
    }
}

/// A button that copies the element before it.
fn copy_button(what: &str) -> Markup {
    html! { button.copy type="button" aria-label={ "Copy the " (what) } {} }
}

/// A message, with what it quotes in backticks as code.
fn prose(message: &str) -> Markup {
    let is_paired = message.matches('`').count().is_multiple_of(2);
    html! {
        @for (index, part) in message.split(|c| is_paired && c == '`').enumerate() {
            @if index % 2 == 1 { code { (Text(part)) } } @else { (Text(part)) }
        }
    }
}

fn badge(tone: Tone, word: &str) -> Markup {
    html! { span.badge.(class(tone)) { (word) } }
}

fn tone(class: &ClassReport) -> Tone {
    match class.status {
        ClassStatus::Swept => Tone::Good,
        ClassStatus::Unswept => Tone::Warning,
        ClassStatus::Failed => Tone::Bad,
    }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    }
}

/// The `data-state` by which the filter's "Needs work" and "Done" choose rows.
fn state(is_done: bool) -> &'static str {
    if is_done { "done" } else { "open" }
}

/// Users' text, with control characters made visible as in the other formats.
struct Text<'a>(&'a str);

impl Render for Text<'_> {
    fn render_to(&self, buffer: &mut String) {
        Printable(self.0).to_string().render_to(buffer);
    }
}
