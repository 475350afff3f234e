//! Stores 1,000 runs of 2,000 surfaces, and times storing and looking up as the history grows.
//!
//! `cargo bench -p utfallsrum-warehouse`. Each call opens the warehouse anew, as the command does.

#[path = "../tests/warehouse/sample.rs"]
mod sample;

use std::time::Instant;

use sample::{facts, files, judged, origin, warehouse};

const RUNS: usize = 1_000;
const SURFACES: usize = 2_000;
const REPORT_EVERY: usize = 250;
const SAMPLES: usize = 15;

fn main() {
    // Sources that change with every run, and sources that never do.
    for distinct in [RUNS, 1] {
        println!(
            "\n{distinct} distinct fingerprints; medians of {SAMPLES}, in ms on the clock (of CPU)"
        );
        println!(
            " runs      store     newest     oldest     absent    history  disk MB  kB per run"
        );
        grow(distinct);
    }
}

fn grow(distinct: usize) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let warehouse = warehouse(folder.path());
    let origin_of = |run: usize| origin(&format!("{:032x}", run % distinct));
    let look_up = |origin, found| {
        median((0..SAMPLES).map(|_| {
            let standing = || warehouse.standing("shop", &origin, |_| true).unwrap();
            timed(|| assert_eq!(standing().len(), usize::from(found)))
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
            "{run:5} {store:>10} {newest:>10} {oldest:>10} {absent:>10} {history:>10} {:8.1} {:11.1}",
            kilobytes / 1e3,
            kilobytes / run as f64
        );
    }
}

/// Milliseconds on the clock, and of CPU time.
#[derive(Clone, Copy)]
struct Cost {
    clock: f64,
    cpu: f64,
}

fn timed(work: impl FnOnce()) -> Cost {
    let (start, cpu) = (Instant::now(), cpu_time());
    work();
    Cost {
        clock: start.elapsed().as_secs_f64() * 1e3,
        cpu: cpu_time() - cpu,
    }
}

fn cpu_time() -> f64 {
    // SAFETY: `timespec` is plain numbers, and the pointer is valid for the call.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time);
        time
    };
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

fn median(costs: impl Iterator<Item = Cost>) -> String {
    let (clock, cpu): (Vec<_>, Vec<_>) = costs.map(|cost| (cost.clock, cost.cpu)).unzip();
    let [clock, cpu] = [clock, cpu].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    format!("{clock:.0} ({cpu:.0})")
}
