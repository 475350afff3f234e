//! Stores 1,000 runs of 2,000 surfaces, and times storing and looking up as the history grows.
//!
//! `cargo bench -p utfallsrum-warehouse`. Each call opens the warehouse anew, as the command does.

#[path = "../tests/warehouse/sample.rs"]
mod sample;

use std::time::{Duration, Instant};

use sample::{facts, files, judged, origin, warehouse};

const RUNS: usize = 1_000;
const SURFACES: usize = 2_000;
const REPORT_EVERY: usize = 250;
const SAMPLES: usize = 15;

fn main() {
    // Sources that change with every run, and sources that never do.
    for distinct in [RUNS, 1] {
        println!("\n{distinct} distinct fingerprints; medians of {SAMPLES}, in ms of wall time");
        println!(" runs   store  newest  oldest  absent  history   disk MB  kB per run");
        grow(distinct);
    }
}

fn grow(distinct: usize) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let warehouse = warehouse(folder.path());
    let origin_of = |run: usize| origin(&format!("{:032x}", run % distinct));
    let look_up = |origin, found| {
        median((0..SAMPLES).map(|_| {
            timed(|| assert_eq!(warehouse.newest("shop", &origin).unwrap().is_some(), found))
        }))
    };

    let mut stores = Vec::new();
    for run in 1..=RUNS {
        let facts = facts(run, SURFACES, run % 8);
        let report = judged(&facts);
        stores.push(timed(|| {
            warehouse.store(&origin_of(run), &facts, &report).unwrap();
        }));
        if run % REPORT_EVERY != 0 {
            continue;
        }

        let store = median(stores.iter().rev().take(SAMPLES).copied());
        let newest = look_up(origin_of(run), true);
        let oldest = look_up(origin_of(1), true);
        let absent = look_up(origin("none"), false);
        let history = median(
            (0..SAMPLES).map(|_| timed(|| drop(warehouse.history("shop", None, 20).unwrap()))),
        );
        let kilobytes = files(folder.path()).iter().map(|file| file.1).sum::<u64>() as f64 / 1e3;
        println!(
            "{run:5} {store:7.0} {newest:7.0} {oldest:7.0} {absent:7.0} {history:8.0} {:9.1} {:11.1}",
            kilobytes / 1e3,
            kilobytes / run as f64
        );
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(times: impl Iterator<Item = Duration>) -> f64 {
    let mut times: Vec<Duration> = times.collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}
