//! The `history` command.

use serde_json::json;
use snapbox::{assert_data_eq, str};

use super::Shop;

#[test]
fn it_shows_the_runs_one_surface_and_what_got_worse() {
    let shop = Shop::new();
    shop.run("gate green").exits(0);
    shop.run("gate red").exits(1);

    assert_data_eq!(
        shop.run("history").exits(0).stdout,
        str![[r#"
gate runs of demo
  time (UTC)           commit     gate   covered  allowlisted  scope        why
  [..]  012345678  GREEN  2/2      0            --workspace
  [..]  012345678  RED    0/2      0            --workspace  2 surfaces are neither covered nor excused
worse since the run before:
  function:demo::clamp@na  covered 100% → missing 33%: swept 1 of the 2 classes it needs
  function:demo::orphan@na  covered → missing: never ran

"#]]
    );
    assert_data_eq!(
        shop.run("history function:demo::clamp").exits(0).stdout,
        str![[r#"
function:demo::clamp@na in demo
  time (UTC)           commit     verdict  score  why
  [..]  012345678  covered  100%
  [..]  012345678  missing  33%    swept 1 of the 2 classes it needs
worse since the run before:
  function:demo::clamp@na  covered 100% → missing 33%: swept 1 of the 2 classes it needs

"#]]
    );
    assert_data_eq!(
        shop.run("history -n 1 --format markdown").exits(0).stdout,
        str![[r#"
## gate runs of demo

| time (UTC) | commit | gate | covered | allowlisted | scope | why |
|---|---|---|---|---|---|---|
| [..] | 012345678 | RED | 0/2 | 0 | --workspace | 2 surfaces are neither covered nor excused |

worse since the run before:

| surface | change |
|---|---|
| `function:demo::clamp@na` | covered 100% → missing 33%: swept 1 of the 2 classes it needs |
| `function:demo::orphan@na` | covered → missing: never ran |

"#]]
    );

    let history = shop
        .run("history function:demo::clamp --format json")
        .json();
    let points = &history["surface"]["points"];
    assert_eq!(points[0]["utfallsrum_covered"], 1.0);
    assert_eq!(points[1]["utfallsrum_covered"], 1.0 / 3.0);
    let key = "function:demo::clamp@na";
    let worse = json!([{ "key": key, "before": points[0], "after": points[1] }]);
    assert_eq!(history["worse"], worse);
    assert_eq!(history["compared_with"], history["runs"][0]["run_id"]);

    shop.run("gate green").exits(0);
    shop.run("history").prints("nothing got worse");
}

#[test]
fn an_unknown_surface_is_an_error() {
    let shop = Shop::new();
    shop.run("gate green").exits(0);
    let unknown = shop.run("history function:demo::clam").exits(2);
    unknown.complains("`function:demo::clam@na` is not a surface");
    shop.run("history clamp").exits(2).complains("kind:id@mode");
}

#[test]
fn the_pages_draw_the_stored_runs() {
    let shop = Shop::new();
    shop.run("gate green").exits(0);
    shop.run("gate red --format html")
        .exits(1)
        .prints("Runs, oldest first");
    let page = shop.run("history function:demo::clamp --format html");
    page.exits(0).prints("Runs, oldest first").prints("33%");
}
