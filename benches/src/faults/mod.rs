//! Seeds faults in small functions, counts those that each way of testing finds, and times the ways.

mod constants;
mod searched;
mod seeded;
mod text;

use std::panic::{self, catch_unwind};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use seeded::{SEEDED, Subject};

const SEEDS: u64 = 20;
const ROUNDS: u64 = 5;

/// Panics unless the sweeps pass on the correct functions and find every fault.
pub fn run() {
    let mut subjects = Vec::from(constants::subjects());
    let of_constants = subjects.len();
    subjects.extend(searched::subjects().into_iter().chain(text::subjects()));
    for subject in &subjects {
        (subject.sweep)();
        (subject.mid_class)();
        (subject.random)(0);
    }

    println!("{:46} functions faults  sweep!  proptest  mid-class", "");
    let mut beyond_constants = Found::default();
    for (position, kind) in subjects.chunk_by(|a, b| a.kind == b.kind).enumerate() {
        let found = Found::in_all(kind);
        found.print(kind[0].kind);
        if position > 0 {
            beyond_constants.add(&found);
        }
    }
    beyond_constants.print("all but constant borders");
    println!("proptest runs 256 cases, and its figure is the mean of {SEEDS} seeds");

    println!(
        "\n{:46}    sweep!  proptest  ratio",
        "time on the correct functions"
    );
    let (constants, others) = subjects.split_at(of_constants);
    print_times("constant borders", constants);
    print_times("all but constant borders", others);
}

#[derive(Default)]
struct Found {
    functions: usize,
    faults: usize,
    /// Summed over the seeds.
    by_proptest: usize,
    by_mid_class: usize,
}

impl Found {
    fn in_all(subjects: &[Subject]) -> Self {
        let mut found = Self {
            functions: subjects.len(),
            ..Self::default()
        };
        for (position, subject) in subjects.iter().enumerate() {
            for fault in subject.faults() {
                let hook = panic::take_hook();
                panic::set_hook(Box::new(|_| {}));
                SEEDED.set(Some(fault));
                let is_swept = catch_unwind(subject.sweep).is_err();
                found.faults += 1;
                found.by_mid_class += usize::from(catch_unwind(subject.mid_class).is_err());
                let finds = |seed: &u64| catch_unwind(|| (subject.random)(*seed)).is_err();
                found.by_proptest += (0..SEEDS).filter(finds).count();
                SEEDED.set(None);
                panic::set_hook(hook);
                assert!(
                    is_swept,
                    "a sweep missed {fault:?} in function {position} of \"{}\"",
                    subject.kind
                );
            }
        }
        found
    }

    fn add(&mut self, other: &Self) {
        self.functions += other.functions;
        self.faults += other.faults;
        self.by_proptest += other.by_proptest;
        self.by_mid_class += other.by_mid_class;
    }

    /// The sweeps have found every fault, or the run would have ended.
    fn print(&self, kind: &str) {
        let Self {
            functions,
            faults,
            by_mid_class,
            ..
        } = self;
        let by_proptest = self.by_proptest as f64 / SEEDS as f64;
        println!(
            "{kind:46} {functions:9} {faults:6} {faults:7} {by_proptest:9.1} {by_mid_class:10}"
        );
    }
}

fn print_times(label: &str, subjects: &[Subject]) {
    let least = |test: &dyn Fn(&Subject, u64)| {
        let round = |seed| {
            let start = milliseconds();
            subjects.iter().for_each(|subject| test(subject, seed));
            milliseconds() - start
        };
        (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
    };
    let sweeps = least(&|subject, _| (subject.sweep)());
    let random = least(&|subject, seed| (subject.random)(seed));
    println!(
        "{label:46} {sweeps:6.1} ms {random:6.1} ms {:6.2}",
        sweeps / random
    );
}

/// The CPU time of this process so far.
fn milliseconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_SELF).expect("a process can read its own usage");
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1000.0
}
