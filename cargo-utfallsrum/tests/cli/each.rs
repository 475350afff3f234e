//! The cells of `#[each]` are ordinary classes in a run's records, branches and reports.

use serde_json::json;

use crate::support::Project;

const SOURCE: &str = r#"pub fn fee(grams: u8, express: bool) -> u8 {
    if express { 9 } else if grams > 5 { 2 } else { 1 }
}
#[cfg(test)]
#[utfallsrum::outcome_space(fn = fee(grams, express), classes(
    #[each(express in [true, false])]
    #[each(grams in [1..=5, 6.., never(0)])]
    paid = grams > 0 => matches 1..,
    empty = else => matches 1..,
))]
#[test] fn t() {
    for (grams, express) in [(1, true), (1, false), (2, false)] { utfallsrum::hit!(paid, fee(grams, express)); }
    utfallsrum::hit!(_, fee(9, false));
}"#;

#[test]
fn each_cell_has_its_own_hits_and_branches() {
    let project = Project::new(&[("src/lib.rs", SOURCE)]);
    let run = project.run(&["test"]).exits(1);
    run.prints("demo::fee  3/5")
        .prints("unswept  paid[true, 6..]");
    let explained = project.run(&["explain", "fee"]).exits(0).stdout;
    let marks = explained.lines().filter_map(|it| it.split_once(" ^ "));
    assert_eq!(
        Vec::from_iter(marks.map(|(_, classes)| classes)),
        [
            "paid[true, 1..=5]",
            "paid[false, 1..=5], paid[false, 6..]",
            "paid[false, 6..]",
            "paid[false, 1..=5]"
        ]
    );

    let report = |format| project.run(&["report", "--format", format]).exits(1);
    let cell = &report("json").json()["spaces"][0]["classes"][2];
    let parts =
        json!([{ "of": "express", "pattern": "false" }, { "of": "grams", "pattern": "1..=5" }]);
    assert_eq!([&cell["parts"], &cell["hits"]], [&parts, &json!(2)]);
    report("junit").prints("paid[true, 6..]");

    let page = report("html").stdout;
    let grid = page.split("<figure class=\"cross\">").nth(1).unwrap();
    let grid = grid.split("</figure>").next().unwrap();
    let text = String::from_iter(grid.split('<').filter_map(|it| Some(it.split_once('>')?.1)));
    assert_eq!(
        text,
        "1..=5 6.. true 1 unswept false 2 1 Hits of paid, by express down and grams across."
    );
    // The cells share a lane on the number line, and one of them is unswept.
    assert_eq!(page.matches("class=\"lane warning\"").count(), 2);
}

#[test]
fn cells_of_one_name_that_split_by_other_expressions_disagree() {
    let source = r#"pub fn max(a: u8, b: u8) -> u8 { a.max(b) }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = max(a, b), classes(#[each(a in [0, ..])] any = _ => a + b))]
        #[test] fn first() { utfallsrum::hit!(any, max(0, 1)); }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = max(a, b), classes(#[each(b in [0, ..])] any = _ => a + b))]
        #[test] fn second() {}"#;
    let project = Project::new(&[("src/lib.rs", source)]);
    (project.run(&["test"]).exits(1))
        .prints("declarations disagree on any[0]")
        .prints("#[each(b in [0, ..])] _ => a + b");
}
