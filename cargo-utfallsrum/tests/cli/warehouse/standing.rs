//! Which stored runs `gate --no-run` judges.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};

use super::Shop;

/// Stores one run that unites copies of the shop's folders. Each is written like `green@3`, which
/// started at 3 o'clock, with any of `,mac`, `,beta`, `,lib` and a shard such as `,hash:1/2`.
fn store(shop: &Shop, folders: &str) {
    let copies = tempfile::tempdir().unwrap();
    let mut gate = shop.command("gate");
    for (index, folder) in folders.split('+').enumerate() {
        let (name, rest) = folder.split_once('@').unwrap();
        let copy = copies.path().join(index.to_string());
        fs::create_dir(&copy).unwrap();
        for file in fs::read_dir(shop.0.path(name)).unwrap().flatten() {
            fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
        let mut file: Value = serde_json::from_str(&shop.0.read(copy.join("run.json"))).unwrap();
        let run = &mut file["content"];
        run["toolchain"] = "rustc 1.95.0".into();
        for word in rest.split(',') {
            match word {
                "mac" => run["host"] = "aarch64-macos".into(),
                "beta" => run["toolchain"] = "rustc 1.96.0-beta".into(),
                "lib" => run["filters"] = json!(["--lib"]),
                "future" => run["started"] = "2999-01-01T00:00:00Z".into(),
                shard if shard.starts_with("hash") => run["shard"] = shard.into(),
                hour => run["started"] = format!("2020-01-01T0{hour}:00:00Z").into(),
            }
        }
        fs::write(copy.join("run.json"), file.to_string()).unwrap();
        gate.arg(copy);
    }
    gate.output().unwrap();
}

#[rstest]
#[case::a_later_run_clears("failed@1 green@2", 0)]
#[case::an_old_folder_does_not("green@1 failed@2 green@1", 3)]
#[case::nor_one_stored_before("green@2 failed@1", 3)]
#[case::nor_another_host("failed@1 green@2,mac", 3)]
#[case::nor_another_toolchain("failed@1 green@2,beta", 3)]
#[case::nor_a_partial_run("failed@1 green@2,lib", 3)]
#[case::nor_a_start_in_the_future("failed@1 green@future", 3)]
#[case::each_host_clears_its_own("failed@1 failed@1,mac green@2,mac green@2", 0)]
#[case::a_repeated_shard_clears(
    "green@1,hash:1/2+failed@1,hash:2/2 green@1,hash:1/2+green@2,hash:2/2",
    0
)]
#[case::another_shard_does_not(
    "green@1,hash:1/2+failed@1,hash:2/2 green@2,hash:1/2+green@1,hash:2/2",
    3
)]
#[case::a_later_gap_counts("green@1 red@2", 1)]
#[case::also_if_stored_first("red@2 green@1", 1)]
#[case::hosts_unite("green@1,mac red@2", 0)]
#[case::a_partial_run_takes_nothing_away("green@1 green@2,lib", 0)]
fn a_failure_stands_until_a_later_run_in_the_same_place(#[case] runs: &str, #[case] code: i32) {
    let shop = Shop::new();
    runs.split(' ').for_each(|folders| store(&shop, folders));
    assert_eq!(shop.runs("").len(), runs.split(' ').count());
    shop.run("gate --no-run").exits(code);
}

#[test]
fn the_verdict_names_each_host_and_toolchain() {
    let shop = Shop::new();
    store(&shop, "failed@1,mac");
    store(&shop, "green@2,beta");
    (shop.run("gate --no-run").exits(3))
        .prints("on aarch64-macos with rustc 1.95.0 failed")
        .prints("on x86_64-linux with rustc 1.96.0-beta");
}

#[test]
fn a_history_and_a_warehouse_in_the_checkout_are_no_sources() {
    let shop = Shop::new();
    shop.0.write(".gitignore", "/target\n");
    shop.record();
    shop.run("gate green --warehouse .").exits(0);
    for format in ["text", "json", "markdown", "html"] {
        for (name, key) in [("all", ""), ("one", " function:demo::clamp")] {
            let words =
                format!("history{key} --warehouse . --format {format} --output {name}.{format}");
            shop.run(&words).exits(0);
        }
    }
    shop.run("gate --no-run --warehouse .").exits(0);
}

#[test]
fn a_failure_outlives_its_catalog() {
    let shop = Shop::new();
    store(&shop, "failed@2");
    fs::remove_file(shop.0.path(".utfallsrum/warehouse/catalog.db")).unwrap();
    shop.run("gate --no-run")
        .exits(3)
        .complains("catalog.db was missing");
    store(&shop, "green@1");
    shop.run("gate --no-run").exits(3);
}
