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
