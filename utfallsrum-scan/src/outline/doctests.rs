//! Takes the code of doctests out of documentation.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The code blocks that mention a declaration, each with the number of lines before its code.
pub(crate) fn doctests(docs: &str) -> Vec<(u32, String)> {
    let markdown = unindented(docs.strip_prefix('\u{feff}').unwrap_or(docs));
    let mut blocks = Vec::new();
    let mut open: Option<(u32, String)> = None;
    let (mut counted, mut lines) = (0, 0);
    for (event, range) in Parser::new(&markdown).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => {
                lines += markdown[counted..range.start].matches('\n').count() as u32;
                counted = range.start;
                open = Some((lines, String::new()));
            }
            (Event::Text(text), Some((_, code))) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks.retain(|(_, code)| code.contains("outcome_space"));
    let shown = |code: &str| code.lines().map(unhidden).collect::<Vec<_>>().join("\n");
    (blocks.into_iter().map(|(line, code)| (line, shown(&code)))).collect()
}

/// Removes the indentation that all lines share, and the leading stars of a `/** .. */` comment.
fn unindented(docs: &str) -> String {
    let written = || docs.lines().filter(|line| !line.trim().is_empty());
    let has_stars = written().all(|line| line.trim_start().starts_with('*'));
    let margin = |line: &str| {
        let spaces = line.len() - line.trim_start_matches([' ', '\t']).len();
        spaces + usize::from(has_stars)
    };
    let shared = written().map(margin).min().unwrap_or(0);
    let lines = docs.lines().map(|line| line.get(shared..).unwrap_or(""));
    lines.collect::<Vec<_>>().join("\n")
}

/// Removes the `#` that hides a line from readers but not from the compiler.
fn unhidden(line: &str) -> &str {
    match line.trim_start().strip_prefix('#') {
        Some(rest) if rest.is_empty() || rest.starts_with([' ', '\t', '#']) => rest,
        _ => line,
    }
}
