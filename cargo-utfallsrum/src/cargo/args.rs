//! The arguments of a run. We accept only those of cargo's and nextest's flags whose effect we
//! know: an unknown flag might leave tests out, and the rest could then pass for a whole run.

use std::path::PathBuf;

use clap::Args;

use super::flags::{BUILD, NEXTEST, Passed, Role, TARGETS};
use crate::folder::{Runner, Shard};

/// How to run the tests.
#[derive(Clone, Debug, Default, Args)]
pub struct RunArgs {
    /// Run the tests with cargo-nextest, and then the doctests
    #[arg(long)]
    pub nextest: bool,
    /// Save the run in this folder, for a later `report DIR` or `gate DIR`
    #[arg(long, value_name = "DIR")]
    pub records: Option<PathBuf>,
    /// Do not measure branches, so that tests with hits can run in parallel
    #[arg(long)]
    pub no_branches: bool,
    /// Run only the tests whose names contain this
    #[arg(value_name = "TESTNAME")]
    pub names: Vec<String>,

    /// Package to test [default: the whole workspace]
    #[arg(short, long, value_name = "SPEC", help_heading = PACKAGES)]
    pub package: Vec<String>,
    /// Test all packages in the workspace
    #[arg(long, alias = "all", help_heading = PACKAGES)]
    pub workspace: bool,
    /// Leave a package out
    #[arg(long, value_name = "SPEC", help_heading = PACKAGES)]
    pub exclude: Vec<String>,

    /// Space or comma separated list of features to activate
    #[arg(short = 'F', long, help_heading = FEATURES)]
    pub features: Vec<String>,
    /// Activate all available features
    #[arg(long, help_heading = FEATURES)]
    pub all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long, help_heading = FEATURES)]
    pub no_default_features: bool,

    /// Test only the documentation
    #[arg(long, conflicts_with = "nextest", help_heading = TARGETS)]
    pub doc: bool,
    /// The flags that are only passed on.
    #[command(flatten)]
    pub(super) passed: Passed,

    /// Build with this profile; with --nextest, nextest's profile
    #[arg(short = 'P', long, value_name = "NAME", help_heading = BUILD)]
    pub profile: Option<String>,
    /// Number of parallel jobs; with --nextest, of tests
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = BUILD)]
    pub jobs: Option<String>,
    /// Build for the target triple
    #[arg(long, value_name = "TRIPLE", help_heading = BUILD)]
    pub target: Option<String>,
    /// Directory for all generated artifacts
    #[arg(long, value_name = "DIR", help_heading = BUILD)]
    pub target_dir: Option<PathBuf>,

    /// Run one shard, such as hash:1/3; `report` merges the shards
    #[arg(long, value_name = "KIND:M/N", requires = "nextest", help_heading = NEXTEST)]
    pub partition: Option<Shard>,
    /// Run the tests in an archive from `cargo nextest archive`
    #[arg(long, value_name = "PATH", requires = "nextest", help_heading = NEXTEST)]
    pub archive_file: Option<PathBuf>,
    /// Run ignored tests too, or only those
    #[arg(long, value_name = "WHICH", value_parser = ["default", "all", "only"])]
    #[arg(requires = "nextest", help_heading = NEXTEST)]
    pub run_ignored: Option<String>,

    /// Arguments for the test binaries
    #[arg(last = true, value_name = "ARGS")]
    pub harness: Vec<String>,
}

const PACKAGES: &str = "Package selection";
const FEATURES: &str = "Feature selection";

/// libtest's flags that leave no test out, and whether each takes a value. Any other word after
/// `--` counts as a filter.
const HARMLESS: &[(&str, bool)] = &[
    ("--color", true),
    ("--ensure-time", false),
    ("--exact", false),
    ("--format", true),
    ("--include-ignored", false),
    ("--logfile", true),
    ("--no-capture", false),
    ("--nocapture", false),
    ("--quiet", false),
    ("--report-time", false),
    ("--show-output", false),
    ("--shuffle", false),
    ("--shuffle-seed", true),
    ("--test", false),
    ("--test-threads", true),
    ("-Z", true),
    ("-Zunstable-options", false),
    ("-q", false),
];

impl RunArgs {
    /// What runs the tests.
    #[must_use]
    pub fn runner(&self) -> Runner {
        match self.nextest {
            true => Runner::Nextest,
            false => Runner::Cargo,
        }
    }

    /// The arguments that leave tests out. With any, the run is partial.
    #[must_use]
    pub fn filters(&self) -> Vec<String> {
        let mut filters = self.names.clone();
        filters.extend(self.doc.then(|| "--doc".to_owned()));
        filters.extend(self.passed.words(Role::Selector));
        filters.extend(self.passed.words(Role::Filter));
        if self.run_ignored.as_deref() == Some("only") {
            filters.push("--run-ignored=only".to_owned());
        }
        filters.extend(filters_among(self.harness.iter().map(String::as_str)));
        filters
    }
}

/// Those of libtest's arguments that may leave tests out.
pub(super) fn filters_among<'a>(mut words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut filters = Vec::new();
    while let Some(word) = words.next() {
        let flag = word.split('=').next().unwrap_or_default();
        match HARMLESS.iter().find(|(known, _)| *known == flag) {
            Some((_, true)) if flag == word => drop(words.next()),
            Some(_) => {}
            None => filters.push(word.to_owned()),
        }
    }
    filters
}
