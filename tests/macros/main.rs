//! Correct tests of every shape compile, pass and earn their classes. Wrong ones are in
//! `tests/fixtures/wrong.rs`, as they need a process of their own.

mod arguments;
mod assertions;
mod bindings;
mod contracts;
mod declarations;
mod each;
mod frameworks;
mod holes;
mod methods;
mod searches;
mod sweeps;
mod traits;

use utfallsrum::{RowStatus, TestResultRow};

/// The row of a class. Each space in this binary has a name of its own.
fn row(function: &str, class: &str) -> TestResultRow {
    let mut rows = utfallsrum::rows().into_iter();
    let row = rows.find(|row| row.suite == function && row.test_name == class);
    row.unwrap_or_else(|| panic!("no class `{class}` of `{function}`"))
}

fn is_swept(function: &str, class: &str) -> bool {
    row(function, class).status == RowStatus::Pass
}

#[track_caller]
fn assert_complete(function: &str) {
    let rollup = row(function, &format!("{function}/utfallsrum"));
    assert_eq!(rollup.status, RowStatus::Pass, "{}", rollup.message);
}
