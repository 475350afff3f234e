//! The folder through which a run configures its stand-ins. It holds one link to this program for
//! each [`Role`], and the [`Setup`] as a file.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use cargo_config2::BuildConfig;
use serde::{Deserialize, Serialize};

use super::flags;
use super::packages::{self, Treatment};
use crate::Workspace;

const FILE: &str = "setup.json";

/// A tool that this program can stand in for. The name of the link that started it tells which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Cargo's `RUSTC_WORKSPACE_WRAPPER`.
    Rustc,
    /// Cargo's `RUSTC_WRAPPER`, where the user has one.
    OuterWrapper,
    /// Cargo's `RUSTDOC`.
    Rustdoc,
    /// Rustdoc's `--test-runtool`.
    Doctest,
    /// Tidies up after a run that was killed.
    Janitor,
}

impl Role {
    const ALL: [Self; 5] = [
        Self::Rustc,
        Self::OuterWrapper,
        Self::Rustdoc,
        Self::Doctest,
        Self::Janitor,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Rustc => "utfallsrum-rustc",
            Self::OuterWrapper => "utfallsrum-outer",
            Self::Rustdoc => "utfallsrum-rustdoc",
            Self::Doctest => "utfallsrum-doctest",
            Self::Janitor => "utfallsrum-janitor",
        }
    }

    pub(super) fn of(program: &Path) -> Option<Self> {
        let stem = program.file_stem()?;
        Self::ALL.into_iter().find(|role| stem == role.name())
    }
}

/// What a stand-in needs to know. It is passed in a file, since tests may clear the environment.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Setup {
    /// Where the roles' programs and this file are.
    pub(super) folder: PathBuf,
    /// Where instrumented programs write, emptied for each run.
    pub(super) profiles: PathBuf,
    pub(super) root: PathBuf,
    pub(super) target_directory: PathBuf,
    /// The packages to instrument, by their folders.
    pub(super) packages: BTreeMap<PathBuf, Treatment>,
    /// The workspace's programs, as cargo names them in a folder such as `target/debug`.
    pub(super) programs: BTreeSet<PathBuf>,
    /// The user's `RUSTC_WRAPPER`.
    pub(super) wrapper: Option<PathBuf>,
    /// The user's `RUSTC_WORKSPACE_WRAPPER`.
    pub(super) workspace_wrapper: Option<PathBuf>,
    pub(super) rustc: PathBuf,
    pub(super) rustdoc: PathBuf,
}

impl Setup {
    /// `state` is the subcommand's own folder in `target_directory`.
    pub(super) fn new(
        workspace: &Workspace,
        state: &Path,
        target_directory: &Path,
        config: &BuildConfig,
    ) -> Result<Self> {
        let packages = packages::instrumented(workspace.members(), &workspace.settings()?.ungated);
        // Cargo notices a change of a wrapper's path, but not of what the wrapper does. So all that
        // affects the compiler's output is hashed into the path.
        let mut stamp = DefaultHasher::new();
        (workspace.root(), state, &config.rustc_workspace_wrapper).hash(&mut stamp);
        (
            env!("CARGO_PKG_VERSION"),
            flags::RECIPE,
            flags::METER,
            &packages,
        )
            .hash(&mut stamp);
        let stamp = stamp.finish();
        let folder = state.join(format!("reach-{stamp:016x}"));

        // LLVM takes any `%` in a profile's path for a pattern, and rustc splits LLVM's options at
        // white space. Neither can be escaped.
        let is_special = |c: char| c == '%' || c.is_whitespace();
        let profiles = match folder.to_string_lossy().contains(is_special) {
            true => env::temp_dir().join(format!("utfallsrum-{stamp:016x}")),
            false => folder.join("profiles"),
        };
        let targets = workspace
            .members()
            .iter()
            .flat_map(|package| &package.targets);
        let programs = targets.filter_map(|target| {
            let name = format!("{}{}", target.name, env::consts::EXE_SUFFIX);
            let example = target
                .is_example()
                .then(|| Path::new("examples").join(&name));
            example.or(target.is_bin().then(|| name.into()))
        });
        Ok(Self {
            folder,
            profiles,
            root: workspace.root().to_owned(),
            target_directory: target_directory.to_owned(),
            packages,
            programs: programs.collect(),
            wrapper: config.rustc_wrapper.clone(),
            workspace_wrapper: config.rustc_workspace_wrapper.clone(),
            rustc: config.rustc.clone().unwrap_or("rustc".into()),
            rustdoc: config.rustdoc.clone().unwrap_or("rustdoc".into()),
        })
    }

    /// Writes the setup file and the roles' links, and removes the profiles of earlier runs.
    pub(super) fn install(&self) -> Result<()> {
        let install = || -> io::Result<()> {
            fs::write(self.folder.join(FILE), serde_json::to_vec(self)?)?;
            let program = env::current_exe()?;
            for role in Role::ALL {
                let _ = fs::remove_file(self.program(role));
                alias(&program, &self.program(role))?;
            }
            Ok(())
        };
        install().with_context(|| format!("cannot write in {}", self.folder.display()))?;
        (remove_folder(&self.profiles).and_then(|()| fs::create_dir(&self.profiles)))
            .and_then(|()| fs::write(self.renamed_hooks(), flags::RENAMED_HOOKS))
            .with_context(|| format!("cannot empty {}", self.profiles.display()))
    }

    /// The file whose presence turns the meter on. So one build serves runs with and without it.
    pub(super) fn meter_switch(&self) -> PathBuf {
        self.profiles.join("measure-branches")
    }

    /// Reads the setup file that lies beside a role's link.
    pub(super) fn beside(program: &Path) -> Result<Self> {
        let path = program.with_file_name(FILE);
        let read = || -> io::Result<Self> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub(super) fn program(&self, role: Role) -> PathBuf {
        let path = self.folder.join(role.name());
        path.with_extension(env::consts::EXE_EXTENSION)
    }

    /// Where build scripts and procedural macros write their profiles, which are never read.
    pub(super) fn discarded_profiles(&self) -> PathBuf {
        self.profiles.join("discarded").join("%m.profraw")
    }

    /// The file that holds [`flags::RENAMED_HOOKS`].
    pub(super) fn renamed_hooks(&self) -> PathBuf {
        self.profiles.join("hooks.yaml")
    }
}

#[cfg(unix)]
fn alias(program: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, name)
}

#[cfg(not(unix))]
fn alias(program: &Path, name: &Path) -> io::Result<()> {
    fs::copy(program, name).map(drop)
}

/// Removes a folder and all in it, if it exists.
pub(super) fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
