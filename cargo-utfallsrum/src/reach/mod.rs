//! Measures what ran, with the compiler's coverage counters. No other module knows LLVM's formats.
//!
//! 1. `setup` makes cargo start this program in the place of rustc and rustdoc. There
//!    (`stand_in`) it adds the `flags` that instrument the workspace's own crates.
//! 2. Each instrumented program that runs writes a `profile`, which holds its counters.
//!    Those of an `attempt` that nextest retries are taken back.
//! 3. The program's coverage `map` says where in the sources each counter counts, and `trace`
//!    puts the two together.
//! 4. Where counters are not enough, each `process` also writes `marks`.
//! 5. `join` looks each surface up among the traces and the marks.
//! 6. `hits` says which branches each hit took.
//! 7. `cleanup` puts the user's own programs back.

mod attempt;
mod cleanup;
mod command;
mod count;
mod debug_info;
mod doctest;
mod files;
mod flags;
mod hits;
mod join;
mod map;
mod marks;
mod packages;
mod process;
mod profile;
mod setup;
mod source_file;
mod stand_in;
mod symbol;
mod trace;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, CrateType};
use utfallsrum_scan::Inventory;

use crate::cargo::{self, Stage};
use crate::folder::{Measured, RunBranches, SpaceOfRun};
use crate::{Console, Workspace};
pub(crate) use attempt::prepare_attempt;
use cleanup::Janitor;
use files::SourceFiles;
use join::Join;
pub use packages::may_have_spaces;
use profile::Profiles;
use setup::{Role, Setup};
pub use stand_in::stand_in;

/// The instrumentation of one run. Dropping it leaves the target directory as the user had it.
pub struct Instrumentation {
    setup: Setup,
    needs_own_directory: bool,
    console: Console,
    _janitor: Janitor,
}

impl Instrumentation {
    /// `state` is the subcommand's own folder in the target directory, which the caller has locked.
    pub fn begin(workspace: &Workspace, state: &Path, console: &Console) -> Result<Self> {
        let config = cargo::config()?;
        let needs_own_directory = shares_file_names(workspace);
        let target_directory = match needs_own_directory {
            true => state.join("instrumented"),
            false => state.parent().unwrap_or(state).to_owned(),
        };
        let setup = Setup::new(workspace, state, &target_directory, &config.build)?;
        let lock = || -> io::Result<File> {
            fs::create_dir_all(&setup.folder)?;
            let file = File::create(setup.folder.join("lock"))?;
            file.lock().map(|()| file)
        };
        let lock = lock().with_context(|| format!("cannot lock {}", setup.folder.display()))?;
        setup.install()?;
        cleanup::back_up_programs(&setup)?;
        Ok(Self {
            _janitor: Janitor::start(&setup, lock)?,
            setup,
            needs_own_directory,
            console: console.clone(),
        })
    }

    /// The target directory that the run must build in, if not the ordinary one.
    #[must_use]
    pub fn own_target_directory(&self) -> Option<&Path> {
        self.needs_own_directory
            .then_some(&self.setup.target_directory)
    }

    /// Sets the environment of one of the run's cargo commands.
    pub fn prepare(&self, stage: Stage, command: &mut Command) {
        let setup = &self.setup;
        command.env("RUSTC_WORKSPACE_WRAPPER", setup.program(Role::Rustc));
        command.env("RUSTDOC", setup.program(Role::Rustdoc));
        if setup.wrapper.is_some() {
            command.env("RUSTC_WRAPPER", setup.program(Role::OuterWrapper));
        }
        if let Some(directory) = self.own_target_directory() {
            command.env("CARGO_TARGET_DIR", directory);
            command.env("CARGO_BUILD_BUILD_DIR", directory);
        }
        let profile = match stage {
            Stage::Build => setup.discarded_profiles(),
            Stage::Tests => flags::pattern(&setup.profiles),
        };
        command.env(flags::PROFILE_VARIABLE, profile);
        command.env(attempt::PROFILES_VARIABLE, &setup.profiles);
    }

    /// Makes the hits of this run note the branches that they take.
    pub fn turn_meter_on(&self) -> Result<()> {
        let switch = self.setup.meter_switch();
        fs::write(&switch, "").with_context(|| format!("cannot write {}", switch.display()))
    }

    /// Reads what the tests wrote. `artifacts` are those of the instrumented build.
    pub fn read(&self, artifacts: &[Artifact]) -> Result<Readings<'_>> {
        let setup = &self.setup;
        let mut profiles = Profiles::default();
        profiles.read_folder(&setup.profiles)?;
        for folder in attempt::folders(&setup.profiles) {
            profiles.read_folder(&folder)?;
        }
        let doctests = doctest::folders(setup)?;
        for folder in &doctests {
            profiles.read_folder(folder)?;
        }
        Ok(Readings {
            binaries: binaries(&profiles, artifacts).into_values().collect(),
            profiles,
            doctests,
            root: &setup.root,
            console: &self.console,
        })
    }
}

/// What the programs of a run wrote.
pub struct Readings<'a> {
    profiles: Profiles,
    binaries: Vec<Binary>,
    /// The folder of each doctest.
    doctests: Vec<PathBuf>,
    root: &'a Path,
    console: &'a Console,
}

impl Readings<'_> {
    /// Says which branches the hits of each space took, and which `impl` of a trait they ran.
    pub fn branches(
        &self,
        inventory: &Inventory,
        spaces: &mut [SpaceOfRun],
    ) -> Result<RunBranches> {
        let doctests = self.doctests.iter().map(|it| Ok(doctest::read(it)?.hits));
        let programs = hits::Programs {
            binaries: self.binaries.iter().map(|it| it.path.clone()).collect(),
            profiles: &self.profiles,
            doctests: doctests.collect::<Result<_>>()?,
        };
        let files = &mut SourceFiles::new(self.root);
        hits::branches(programs, &inventory.surfaces, spaces, files, self.console)
    }

    /// Says of each surface whether it ran.
    pub fn surfaces(self, inventory: Inventory) -> Result<Measured> {
        let (profiles, mut files) = (self.profiles, SourceFiles::new(self.root));
        let mut join = Join::new(&inventory.surfaces, &mut files);
        let progress = self.console.progress("Measuring", self.binaries.len());
        for Binary { path, root } in progress.wrap_iter(self.binaries.into_iter()) {
            self.console.check_cancelled()?;
            let traces = trace::read(&path, &mut files, &profiles, |it| join.wants_regions(it))?;
            let processes = profiles.processes(&path);
            let marks = marks::read(&path, processes, &mut files, |it| join.wants_per_run(it))?;
            join.add(root.map(|root| files.find(root)), traces, marks);
        }
        for folder in &self.doctests {
            let digest = doctest::read(folder)?;
            join.add(None, digest.traces, digest.marks);
        }
        Ok(Measured {
            surfaces: join.finish(),
            notes: inventory.notes,
        })
    }
}

impl Drop for Instrumentation {
    fn drop(&mut self) {
        if let Err(error) = cleanup::restore(&self.setup) {
            self.console.warn(format_args!("{error:#}"));
        }
    }
}

/// Whether cargo would give an instrumented file the name of an ordinary one, and take either for
/// the other. It puts no hash in the names of shared libraries, nor in those of MSVC's programs.
fn shares_file_names(workspace: &Workspace) -> bool {
    let targets = workspace.members().iter().flat_map(|p| &p.targets);
    let mut types = targets.flat_map(|target| &target.crate_types);
    cfg!(target_env = "msvc") || types.any(|t| matches!(t, CrateType::DyLib | CrateType::CDyLib))
}

/// A program or shared library that was built or that ran.
struct Binary {
    /// Where the compiler linked it to, if it ran.
    path: PathBuf,
    /// The root file of its crate, if the run built it.
    root: Option<PathBuf>,
}

/// Cargo hard-links `deps/app-HASH` to `app`, so files are told apart by identity and not by path.
fn binaries(profiles: &Profiles, artifacts: &[Artifact]) -> BTreeMap<impl Ord + use<>, Binary> {
    let ran = profiles.binaries().map(|path| (path.clone(), None));
    let built = artifacts.iter().filter(|built| !built.target.is_example());
    let built = built.filter_map(|built| {
        let root = built.target.src_path.clone().into();
        Some((built.executable.clone()?.into(), Some(root)))
    });
    let mut binaries = BTreeMap::new();
    for (path, root) in ran.chain(built) {
        // A test may have deleted what it built.
        if let Ok(file) = identity(&path) {
            let binary = binaries.entry(file).or_insert(Binary { path, root: None });
            binary.root = root;
        }
    }
    binaries
}

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}
