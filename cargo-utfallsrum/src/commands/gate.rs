//! `cargo utfallsrum gate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use utfallsrum_core::gate::{Facts, Flaw, Policy, excuse_branches, judge};
use utfallsrum_core::rollup::Printable;

use super::history;
use super::run::{self, Measure};
use super::stored::Wanted;
use crate::args::{ManifestArgs, OutputArgs};
use crate::cargo::RunArgs;
use crate::fingerprint::Checkout;
use crate::folder::Scope;
use crate::gate::{AllowlistFile, BaseCommit, GateRun, Mending, today};
use crate::report::{Format, GateView};
use crate::warehouse::{StoreArgs, Warehouse};
use crate::{Console, Exit, Workspace, merge};

/// The flags that say how to make a new run. They conflict with judging one that already exists.
const FOR_A_NEW_RUN: [&str; 3] = ["records", "partition", "archive_file"];
const CONFIGURATION: [&str; 4] = ["features", "all_features", "no_default_features", "target"];

/// The arguments of `gate`.
#[derive(Clone, Debug, Default, Args)]
// Here a bare word is a folder and not a test name. `--filter` is hidden: it never gives green.
#[command(mut_arg("names", |names| names.long("filter").hide(true)))]
pub struct GateArgs {
    /// Judge these folders from `test --records` together, instead of running the tests
    #[arg(value_name = "DIR", conflicts_with_all = FOR_A_NEW_RUN, conflicts_with_all = CONFIGURATION)]
    pub folders: Vec<PathBuf>,
    /// Judge the stored runs that match the current sources, instead of running the tests
    #[arg(long, conflicts_with = "folders", conflicts_with_all = FOR_A_NEW_RUN)]
    pub no_run: bool,
    /// Update the allowlist entries whose code has moved, and remove those that are covered or gone
    #[arg(long, conflicts_with = "partition")]
    pub fix: bool,
    /// Like --fix, and also add an entry for each gap
    #[arg(long, conflicts_with_all = ["partition", "fix"])]
    pub seed_allowlist: bool,
    /// Mark the excuses that are new since HEAD branched from REV, and put changed code first
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Fail if the allowlist excuses more than it did at --base
    #[arg(long, requires = "base")]
    pub deny_new_excuses: bool,
    /// How many classes of a space need a passing hit [default: the setting, or 2]
    #[arg(long, value_name = "N")]
    pub min_classes: Option<usize>,
    /// Which workspace.
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// Where the run is stored.
    #[command(flatten)]
    pub store: StoreArgs,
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

/// Gets the facts from a new run, from folders or from a stored run, and judges them.
pub fn run(args: &GateArgs, console: &Console) -> Result<Gated> {
    let gate = Gate::new(args, console)?;
    let mut gated = if args.no_run {
        gate.judge(gate.stored_run()?)?
    } else if args.folders.is_empty() {
        gate.judge_and_store(gate.new_run()?)?
    } else {
        gate.judge_and_store(gate.folders()?)?
    };
    let wants_trend = args.output.format == Format::Html && gated.errors.is_empty();
    if let Some(warehouse) = gate.warehouse.filter(|_| wants_trend) {
        match warehouse.history(None, history::DEFAULT_LIMIT.get(), true) {
            Ok(history) => gated.view.history = Some(history),
            Err(error) => console.warn(format!("the report has no trend: {error:#}")),
        }
    }
    Ok(gated)
}

struct Gate<'a> {
    args: &'a GateArgs,
    console: &'a Console,
    workspace: Workspace,
    policy: Policy,
    scope: Scope,
    warehouse: Option<Warehouse>,
    base: Option<BaseCommit>,
}

impl<'a> Gate<'a> {
    fn new(args: &'a GateArgs, console: &'a Console) -> Result<Self> {
        let filters = args.run.filters().join(" ");
        ensure!(
            filters.is_empty() || !(args.seed_allowlist || args.fix),
            "{} refuses a partial run, and `{filters}` leaves tests out",
            if args.fix {
                "--fix"
            } else {
                "--seed-allowlist"
            }
        );
        ensure!(
            filters.is_empty() || (args.folders.is_empty() && !args.no_run),
            "`{filters}` chooses tests to run, but with folders or --no-run no test runs"
        );
        let workspace = args.manifest.workspace()?;
        let mut policy = workspace.settings()?.policy;
        policy.min_classes = args.min_classes.unwrap_or(policy.min_classes);
        let warehouse = match args.store.no_store {
            true => None,
            false => Warehouse::choose(&args.store.warehouse, &workspace, console)?,
        };
        let base = args.base.as_deref();
        Ok(Self {
            warehouse,
            base: base
                .map(|it| BaseCommit::read(it, &workspace, console))
                .transpose()?,
            scope: args.run.scope(&workspace)?,
            args,
            console,
            workspace,
            policy,
        })
    }

    fn new_run(&self) -> Result<GateRun> {
        // Report a mistake in the allowlist now, and not only when the tests are over.
        self.allowlist()?;
        let (workspace, console) = (&self.workspace, self.console);
        // If the warehouse cannot be read now, storing the run will say why.
        let started_after = self.warehouse.as_ref().and_then(|it| it.sequence().ok());
        let run = run::execute(workspace, &self.args.run, Measure::Surfaces, console)?;
        let mut run = GateRun::of(run.merged, &self.scope, workspace)?;
        run.provenance.started_after = started_after;
        Ok(run)
    }

    fn folders(&self) -> Result<GateRun> {
        let merged = merge::folders(&self.args.folders, self.console)?;
        Checkout::new(&self.workspace, &self.args.run)?.check(&merged.runs)?;
        let mut run = GateRun::of(merged, &self.scope, &self.workspace)?;
        // Judging the same folders again is another event in the history.
        run.facts.run_id = uuid::Uuid::new_v4().to_string();
        run.facts.ts_micros = Timestamp::now().as_microsecond();
        Ok(run)
    }

    fn stored_run(&self) -> Result<Facts> {
        Wanted::new(&self.workspace, &self.args.run, self.console)?.facts(self.warehouse.as_ref())
    }

    fn judge_and_store(&self, run: GateRun) -> Result<Gated> {
        let mut gated = self.judge(run.facts.clone())?;
        if let Some(warehouse) = &self.warehouse
            && let Err(error) = warehouse.store(&run, &gated.view.report)
        {
            gated.errors.push(format!("{error:#}"));
        }
        Ok(gated)
    }

    fn allowlist(&self) -> Result<AllowlistFile> {
        let path = self.workspace.settings()?.allowlist.clone();
        AllowlistFile::load(self.workspace.root(), path)
    }

    /// Judges by today's allowlist, settings and date, after mending if that was asked for.
    fn judge(&self, mut facts: Facts) -> Result<Gated> {
        let mut file = self.allowlist()?;
        let (policy, today) = (&self.policy, today());
        let damage = facts.flaws.iter().filter_map(|flaw| match flaw {
            Flaw::Damaged(what) => Some(what.clone()),
            _ => None,
        });
        let mut errors: Vec<String> = damage.collect();
        if let Err(error) = self.mend(&mut file, &facts) {
            errors.push(format!("{error:#}"));
        }
        let allowlist = file.allowlist();
        let mut report = judge(&facts, policy, allowlist, today);
        if let Some(base) = &self.base {
            let base = base.for_run(&facts, policy, self.args.deny_new_excuses);
            base.compare(&mut report, &facts, allowlist);
        }
        let handlers = facts.handlers();
        excuse_branches(&mut facts.spaces, &handlers, allowlist.valid_on(today));
        let view = GateView {
            report,
            facts,
            history: None,
            is_stored: self.args.no_run && self.warehouse.is_some(),
        };
        Ok(Gated { view, errors })
    }

    fn mend(&self, file: &mut AllowlistFile, facts: &Facts) -> Result<()> {
        let (mending, done) = match (self.args.seed_allowlist, self.args.fix) {
            (true, _) => (Mending::Seed, "Seeded"),
            (_, true) => (Mending::Fix, "Fixed"),
            _ => return Ok(()),
        };
        let mended = file.mend(mending, facts, &self.policy)?;
        let path = &file.allowlist().path;
        self.console.status(done, format!("{path}: {mended}"));
        for remark in &mended.remarks {
            self.console.status("", Printable(remark));
        }
        Ok(())
    }
}
