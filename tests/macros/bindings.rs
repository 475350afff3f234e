//! `with(..)`, for where no call is visible.

use std::cmp::Ordering;

use utfallsrum::{hit, outcome_space};

use crate::assert_complete;

#[derive(Debug, PartialEq, PartialOrd)]
struct Release {
    major: u8,
    name: String,
}

fn release(major: u8) -> Release {
    let name = major.to_string();
    Release { major, name }
}

#[outcome_space(fn = <Release as PartialOrd>::lt(self, other), classes(
    major = self.major != other.major => self.major < other.major,
    same = else,
))]
#[test]
fn an_operator_binds_its_operands_without_moving_them() {
    let (a, b) = (release(1), release(2));
    hit!(major, with(self = a, other = b, out = a < b));
    hit!(
        _,
        with(self = release(3), other = &b, out = release(3) < b),
        "{a:?}"
    );
    hit!(major, with(self = a, other = b, out = (a < b,).0));
    hit!(
        same,
        with(self = a, other = a),
        a.partial_cmp(&a) == Some(Ordering::Equal)
    );
    assert_complete("<Release as PartialOrd>::lt");
}

#[outcome_space(fn = Vec::insert(self, index: usize), classes(
    inside = index <= self.len() => |()| self.len() == old(self.len()) + 1,
    outside = else => panics,
))]
#[test]
fn the_output_may_change_a_bound_place_or_panic() {
    let mut list = vec![1];
    hit!(
        inside,
        with(self = list, index = 0, out = list.insert(0, 7))
    );
    hit!(
        outside,
        with(self = list, index = 9, out = list.insert(9, 7))
    );
    hit!(
        outside,
        with(self = list, index = 9, out = [()][list.len()])
    );
    assert_complete("Vec::insert");
}

fn run(title: &str) -> Result<String, i32> {
    if title.is_empty() {
        Err(2)
    } else {
        Ok(title.to_owned())
    }
}

#[outcome_space(surface = "cli_command:todo add", classes(
    blank = title.len() < 1 => Err(2),
    added = _ => matches Ok(line) if !line.is_empty(),
    status = "x = 0 ⇒ 2",
    help = "prints the usage",
))]
#[test]
fn a_surface_is_hit_through_its_names() {
    let (title, added) = ("", run("milk"));
    hit!(blank, with(title = title, out = run(title)));
    hit!(todo::add::added, with(out = added));
    hit!(
        status,
        with(input = title.len(), output = run(title).unwrap_err())
    );
    hit!(help, run("--help").is_ok());
    assert!(added.is_ok());
    assert_complete("cli_command:todo add");
}

#[outcome_space(fn = String::into_bytes(self), classes(some = !self.is_empty() => |out| !out.is_empty()))]
#[outcome_space(fn = str::repeat(text, times), classes(twice = times == 2 => format!("{text}{text}")))]
#[test]
fn the_output_and_the_assertion_see_the_bound_names() {
    hit!(
        some,
        with(self = "a".to_owned(), out = self.into_bytes()),
        out == b"a"
    );
    let (pair, done) = (("ab", 2), "abab".to_owned());
    hit!(
        twice,
        with(text = pair.0, times = 1 + 1, out = text.repeat(times)),
        out.len() == times * text.len()
    );
    hit!(
        twice,
        with(text = "ab".to_owned(), times = pair.1, out = done),
        out.starts_with(&text)
    );
    assert_complete("String::into_bytes");
    assert_complete("str::repeat");
}
