//! `cargo utfallsrum gate`.

use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use jiff::tz::Offset;
use utfallsrum_core::gate::{Date, Facts, Flaw, judge};

use crate::cli::{ManifestArgs, OutputArgs};
use crate::gate::{AllowlistFile, Evidence, Settings};
use crate::report::GateView;
use crate::run::{self, Measure, RunArgs, RunFile, Scope, Store, folder};
use crate::{Console, Exit, Workspace, merge};

/// The flags that say how to make a run, and so mean nothing for one that is over.
const FOR_A_NEW_RUN: [&str; 3] = ["records", "partition", "archive_file"];
const CONFIGURATION: [&str; 4] = ["features", "all_features", "no_default_features", "target"];

/// The arguments of `gate`.
#[derive(Clone, Debug, Default, Args)]
// A bare word is a folder here, and a filtered gate is never green.
#[command(mut_arg("names", |names| names.long("filter").hide(true)))]
pub struct GateArgs {
    /// Folders that `test --records` wrote, to unite and judge with no build
    #[arg(value_name = "DIR", conflicts_with_all = FOR_A_NEW_RUN, conflicts_with_all = CONFIGURATION)]
    pub folders: Vec<PathBuf>,
    /// Build nothing, and judge the newest stored run of these sources
    #[arg(long, conflicts_with = "folders", conflicts_with_all = FOR_A_NEW_RUN)]
    pub no_run: bool,
    /// Add an allowlist entry for each gap, and remove those that are covered or gone
    #[arg(long, conflicts_with = "partition")]
    pub seed_allowlist: bool,
    /// How many classes a surface must sweep [default: the setting, or 2]
    #[arg(long, value_name = "N")]
    pub min_classes: Option<usize>,
    /// Which workspace.
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// Where the report goes.
    #[command(flatten)]
    pub output: OutputArgs,
    /// How to run the tests.
    #[command(flatten)]
    pub run: RunArgs,
}

/// A verdict, and what went wrong beside it.
#[derive(Clone, Debug)]
pub struct Gated {
    /// The verdict and its facts.
    pub view: GateView,
    /// Errors that do not keep the verdict from being shown, such as a refusal to seed.
    pub errors: Vec<String>,
}

impl Gated {
    /// The exit status.
    #[must_use]
    pub fn exit(&self) -> Exit {
        let report = &self.view.report;
        let failed = |flaw: &Flaw| matches!(flaw, Flaw::Failed(_));
        if report.flaws.iter().any(failed) {
            Exit::TestsFailed
        } else if !self.errors.is_empty() {
            Exit::Unusable
        } else if report.green {
            Exit::Green
        } else {
            Exit::Red
        }
    }
}

/// The error of `--no-run` when no stored run is of this scope and these sources.
#[derive(Clone, Debug)]
pub struct NoStoredRun(Scope);

impl Display for NoStoredRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = &self.0;
        write!(
            f,
            "no stored run of `{scope}` is of the sources as they are now; \
             run the gate without --no-run"
        )
    }
}

impl std::error::Error for NoStoredRun {}

/// Gets the facts from a new run, from folders or from a stored run, and judges them.
pub fn run(args: &GateArgs, console: &Console) -> Result<Gated> {
    let gate = Gate::new(args, console)?;
    let evidence = if args.no_run {
        gate.last_run()?.ok_or(NoStoredRun(gate.scope.clone()))?
    } else if args.folders.is_empty() {
        gate.new_run()?
    } else {
        gate.folders()?
    };
    gate.judge(evidence.facts)
}

struct Gate<'a> {
    args: &'a GateArgs,
    console: &'a Console,
    workspace: Workspace,
    settings: Settings,
    scope: Scope,
}

impl<'a> Gate<'a> {
    fn new(args: &'a GateArgs, console: &'a Console) -> Result<Self> {
        let filters = args.run.filters().join(" ");
        ensure!(
            filters.is_empty() || !args.seed_allowlist,
            "--seed-allowlist refuses a partial run, and `{filters}` leaves tests out"
        );
        ensure!(
            filters.is_empty() || (args.folders.is_empty() && !args.no_run),
            "`{filters}` chooses tests to run, and with folders or --no-run none runs"
        );
        let workspace = args.manifest.workspace()?;
        let mut settings = Settings::load(&workspace)?;
        settings.policy.min_classes = args.min_classes.unwrap_or(settings.policy.min_classes);
        Ok(Self {
            scope: Scope::of(&workspace, &args.run)?,
            args,
            console,
            workspace,
            settings,
        })
    }

    fn new_run(&self) -> Result<Evidence> {
        // A slip in the allowlist should not wait for the tests to end.
        self.allowlist()?;
        let run = run::execute(
            &self.workspace,
            &self.args.run,
            Measure::Surfaces,
            self.console,
        )?;
        self.evidence(merge::run(&run, self.console)?)
    }

    fn folders(&self) -> Result<Evidence> {
        let mut evidence = self.evidence(merge::folders(&self.args.folders, self.console)?)?;
        // Judging the same folders again is another event in the history.
        evidence.facts.run_id = uuid::Uuid::new_v4().to_string();
        evidence.facts.ts_micros = Timestamp::now().as_microsecond();
        if evidence.fingerprint != run::fingerprint(&self.workspace)? {
            let note = "the folders are of other sources than the working tree has now";
            evidence.facts.notes.push(note.to_owned());
        }
        Ok(evidence)
    }

    /// The run under the target directory, if it measured this scope and these sources.
    fn last_run(&self) -> Result<Option<Evidence>> {
        let target = self.args.run.target_dir.as_deref();
        let store = Store::lock(&self.workspace, target, self.console)?;
        let Ok(path) = store.finished_run() else {
            return Ok(None);
        };
        let file: RunFile = folder::read(&path, folder::RUN)?;
        let fits = (file.has_surfaces() || file.status == run::TestStatus::BuildFailed)
            && file.scope == self.scope
            && file.fingerprint == run::fingerprint(&self.workspace)?;
        fits.then(|| self.evidence(merge::folders(&[path], self.console)?))
            .transpose()
    }

    fn evidence(&self, merged: merge::Merged) -> Result<Evidence> {
        Evidence::of(merged, &self.scope, &self.workspace, &self.settings)
    }

    fn allowlist(&self) -> Result<AllowlistFile> {
        AllowlistFile::load(self.workspace.root(), self.workspace.allowlist_path())
    }

    /// Judges by today's allowlist, settings and date, after seeding if that was asked for.
    fn judge(&self, facts: Facts) -> Result<Gated> {
        let mut file = self.allowlist()?;
        let (policy, today) = (&self.settings.policy, today());
        let mut report = judge(&facts, policy, file.allowlist(), today);
        let damage = facts.flaws.iter().filter_map(|flaw| match flaw {
            Flaw::Damaged(what) => Some(what.clone()),
            _ => None,
        });
        let mut errors: Vec<String> = damage.collect();
        if self.args.seed_allowlist {
            match file.seed(&report) {
                Ok(seeded) => {
                    let path = &file.allowlist().path;
                    self.console.status("Seeded", format!("{path}: {seeded}"));
                    report = judge(&facts, policy, file.allowlist(), today);
                }
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
        let view = GateView { report, facts };
        Ok(Gated { view, errors })
    }
}

fn today() -> Date {
    let now = Offset::UTC.to_datetime(Timestamp::now());
    Date {
        year: now.year(),
        month: now.month(),
        day: now.day(),
    }
}
