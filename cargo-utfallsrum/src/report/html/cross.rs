//! A grid for each class that several `#[each]` lists split. The last list gives the columns, and the
//! combinations of the others give the rows.

use maud::{Markup, html};
use utfallsrum_core::model::{Part, written_name};
use utfallsrum_core::report::{ClassReport, ClassStatus};

use super::{Text, class, tone};

pub(super) fn grids(classes: &[ClassReport]) -> Markup {
    let cells = || classes.iter().filter(|cell| cell.parts.len() > 1);
    html! {
        @for name in distinct(cells().map(split_class)) {
            (grid(name, &Vec::from_iter(cells().filter(|cell| split_class(cell) == name))))
        }
    }
}

fn split_class(cell: &ClassReport) -> &str {
    written_name(&cell.name, &cell.parts)
}

/// It is no `table` element, since on a narrow screen those turn each row into a block.
fn grid(name: &str, cells: &[&ClassReport]) -> Markup {
    let places = || cells.iter().filter_map(|cell| cell.parts.split_last());
    let columns = distinct(places().map(|(column, _)| column));
    let rows = distinct(places().map(|(_, row)| row));
    let at = |column: &Part, row: &[Part]| {
        (cells.iter()).find(|cell| cell.parts.split_last() == Some((column, row)))
    };
    let joined =
        |parts: &[Part], text: fn(&Part) -> &str| Vec::from_iter(parts.iter().map(text)).join(", ");
    html! {
        figure.cross {
            div.scroll {
                div role="table" style={ "--columns:" (columns.len()) } {
                    div role="row" {
                        span role="cell" {}
                        @for column in &columns { code role="columnheader" { (Text(&column.pattern)) } " " }
                    }
                    @for row in &rows {
                        div role="row" {
                            code role="rowheader" { (Text(&joined(row, |part| &part.pattern))) } " "
                            @for column in &columns {
                                @match at(column, row) {
                                    Some(cell) => span.cell.(class(tone(cell))) role="cell" { (label(cell)) },
                                    // Merged declarations may have different lists.
                                    None => span role="cell" {},
                                }
                                " "
                            }
                        }
                    }
                }
            }
            figcaption {
                "Hits of " code { (Text(name)) } ", by "
                code { (Text(&joined(rows[0], |part| &part.of))) } " down and "
                code { (Text(&columns[0].of)) } " across."
            }
        }
    }
}

fn label(cell: &ClassReport) -> String {
    match cell.status {
        ClassStatus::Swept => cell.hits.to_string(),
        ClassStatus::Unswept if cell.hits < cell.at_least && cell.at_least > 1 => {
            format!("{} of {}", cell.hits, cell.at_least)
        }
        status => status.to_string(),
    }
}

/// Without repeats, in the order in which each first comes.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}
