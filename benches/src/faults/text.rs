//! Functions of text and of lists.

use std::ops::Range;

use super::seeded::{Subject, compare, slips, subjects, within};

fn fits_column(name: &str) -> bool {
    let len = if slips(0) {
        name.chars().count()
    } else {
        name.len()
    };
    !compare(0, len, 3, false) && compare(1, len, 16, true)
}

fn fits_title(title: &str) -> bool {
    let len = match (slips(0), slips(1)) {
        (true, _) => title.len(),
        (_, true) => title.encode_utf16().count(),
        _ => title.chars().count(),
    };
    compare(0, len, 40, true)
}

fn needs_wrap(line: &str, width: u8) -> bool {
    let len = if slips(0) {
        line.len()
    } else {
        line.chars().count()
    };
    !compare(0, len as i64, width.into(), true)
}

fn is_one_batch(ids: &[u32]) -> bool {
    compare(0, ids.len(), 100, true)
}

/// Where `&text[range]` would panic, this gives an output that no contract accepts. A hit would report
/// each panic on stderr, in the middle of the benchmark's table.
fn slice(text: &str, range: Range<usize>) -> &str {
    text.get(range).unwrap_or("<sliced inside a character>")
}

fn preview(text: &str) -> &str {
    let is_end = |end: &usize| slips(0) || text.is_char_boundary(*end);
    slice(text, 0..(0..=text.len().min(12)).rfind(is_end).unwrap_or(0))
}

fn initial(name: &str) -> Option<&str> {
    let first = name.chars().next()?;
    Some(slice(name, 0..if slips(0) { 1 } else { first.len_utf8() }))
}

fn backspace(text: &str) -> &str {
    let last = text.chars().next_back().map_or(0, char::len_utf8);
    slice(
        text,
        0..text.len() - if slips(0) { last.min(1) } else { last },
    )
}

/// The last two bytes, where `12 kB` has its unit.
fn unit(text: &str) -> Option<&str> {
    let range = text.len().checked_sub(2)?..text.len();
    if slips(0) {
        Some(slice(text, range))
    } else {
        text.get(range)
    }
}

fn is_hex(c: char) -> bool {
    within(0, c, '0', '9') || within(2, c, 'a', 'f') || within(4, c, 'A', 'F')
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| match slips(6) {
        true => c.is_alphanumeric(),
        false => within(0, c, '0', '9') || within(2, c, 'a', 'z') || within(4, c, 'A', 'Z'),
    })
}

fn is_pin(pin: &[u8]) -> bool {
    pin.len() == 4 && pin.iter().all(|byte| within(0, *byte, '0', '9'))
}

/// Whether each byte is a digit where `form` has a `0`, and else that of `form`. Each slip skips the
/// check of one separator.
fn follows(text: &[u8], form: &[u8]) -> bool {
    let mut separators = 0..;
    let fits = |(byte, wanted): (&u8, &u8)| match wanted {
        b'0' => byte.is_ascii_digit(),
        _ => separators.next().is_some_and(slips) || byte == wanted,
    };
    text.len() == form.len() && text.iter().zip(form).all(fits)
}

fn is_date(text: &str) -> bool {
    follows(text.as_bytes(), b"0000-00-00")
}

fn is_time(text: &[u8]) -> bool {
    follows(text, b"T00:00:00.000Z")
}

/// The specification's own way to say what `follows` checks.
fn zeroed(text: &[u8]) -> Vec<u8> {
    text.iter()
        .map(|byte| if byte.is_ascii_digit() { b'0' } else { *byte })
        .collect()
}

pub fn subjects() -> Vec<Subject> {
    subjects! {
        "lengths in bytes, characters and items", 2, 1, space(fn = fits_column(name), classes(
            fits = (3..=16).contains(&name.len()) => true,
            other = else => false,
        ))
        sweep(fits_column(_)) mid [fits_column("charlotte"), fits_column("a name that is far too long")]
        random(name: String) fits_column(&name);

        "lengths in bytes, characters and items", 1, 2, space(fn = fits_title(title), classes(
            fits = title.chars().count() <= 40 => true,
            long = else => false,
        ))
        sweep(fits_title(_)) mid [fits_title("A title of some size"), fits_title(&"word ".repeat(16))]
        random(title: String) fits_title(&title);

        "lengths in bytes, characters and items", 1, 1, space(fn = needs_wrap(line, width), classes(
            fits = line.chars().count() <= usize::from(width) => false,
            long = else => true,
        ))
        sweep(needs_wrap(_, 72)) mid [needs_wrap("A line of some size", 72), needs_wrap(&"word ".repeat(30), 72)]
        random(line: String, width: u8) needs_wrap(&line, width);

        "lengths in bytes, characters and items", 1, 0, space(fn = is_one_batch(ids), classes(
            one = ids.len() <= 100 => true,
            several = else => false,
        ))
        sweep(is_one_batch(_)) mid [is_one_batch(&[7; 50]), is_one_batch(&[7; 200])]
        random(ids: Vec<u32>) is_one_batch(&ids);

        "slicing inside a character", 0, 1, space(fn = preview(text), classes(
            whole = text.len() <= 12 => text,
            cut = else => |out| text.starts_with(out) && (9..=12).contains(&out.len()),
        ))
        sweep(preview(_)) mid [preview("short"), preview("a good deal longer than that")]
        random(text: String) preview(&text);

        "slicing inside a character", 0, 1, space(fn = initial(name), classes(
            empty = name.is_empty() => None,
            some = else => matches Some(out) if out.chars().eq(name.chars().take(1)),
        ))
        sweep(initial(_)) mid [initial(""), initial("Ada")]
        random(name: String) initial(&name);

        "slicing inside a character", 0, 1, space(fn = backspace(text), classes(
            empty = text.is_empty() => "",
            some = else => |out| text.strip_prefix(out).is_some_and(|last| last.chars().count() == 1),
        ))
        sweep(backspace(_)) mid [backspace(""), backspace("typo")]
        random(text: String) backspace(&text);

        "slicing inside a character", 0, 1, space(fn = unit(text), classes(
            whole = text.len() >= 2 && text.is_char_boundary(text.len() - 2) => matches Some(out) if text.ends_with(out),
            none = else => None,
        ))
        sweep(unit(_ near ["12 kB"])) mid [unit("12 kB"), unit("1")]
        random(text: String) unit(&text);

        "a range of digits or letters that is too wide", 0, 6, space(fn = is_hex(c), classes(
            hex = c.is_ascii_hexdigit() => true,
            other = else => false,
        ))
        sweep(is_hex(_)) mid [is_hex('c'), is_hex('q')]
        random(c: char) is_hex(c);

        "a range of digits or letters that is too wide", 0, 7, space(fn = is_word(text), classes(
            word = text.bytes().all(|byte| byte.is_ascii_alphanumeric()) => true,
            other = else => false,
        ))
        sweep(is_word(_ near ["utf8"])) mid [is_word("utf8"), is_word("two words")]
        random(text: String) is_word(&text);

        "a range of digits or letters that is too wide", 0, 2, space(fn = is_pin(pin), classes(
            pin = zeroed(pin) == b"0000" => true,
            other = else => false,
        ))
        sweep(is_pin(_ near [b"4711"])) mid [is_pin(b"4711"), is_pin(b"secret")]
        random(pin: Vec<u8>) is_pin(&pin);

        "a separator that is not checked", 0, 2, space(fn = is_date(text), classes(
            date = zeroed(text.as_bytes()) == b"0000-00-00" => true,
            other = else => false,
        ))
        sweep(is_date(_ near ["2024-06-15"])) mid [is_date("2024-06-15"), is_date("yesterday")]
        random(text: String) is_date(&text);

        "a separator that is not checked", 0, 5, space(fn = is_time(text), classes(
            time = zeroed(text) == b"T00:00:00.000Z" => true,
            other = else => false,
        ))
        sweep(is_time(_ near [b"T12:30:45.500Z"])) mid [is_time(b"T12:30:45.500Z"), is_time(b"noon")]
        random(text: Vec<u8>) is_time(&text);
    }
}
