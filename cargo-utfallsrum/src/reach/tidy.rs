//! Leaves no instrumented program where the user would run it, and no profile.
//!
//! Cargo links each program that it builds to a path such as `target/debug/app`, where tests look
//! for it. So the user's own is kept aside during a run, and put back.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use object::{Object, ReadCache};

use super::remove_folder;
use super::setup::{Role, Setup};

/// The process that tidies up if this one is killed. It waits for its stdin to close.
#[derive(Debug)]
pub(super) struct Janitor(Child);

impl Janitor {
    /// The janitor shares the `lock`, so that no other run starts before it is done.
    pub(super) fn hire(setup: &Setup, lock: File) -> Result<Self> {
        let mut command = Command::new(setup.program(Role::Janitor));
        command.stdin(Stdio::piped()).stdout(lock);
        // What ends the run's process group must not end the janitor.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.stderr(Stdio::null()).spawn();
        child
            .map(Self)
            .context("cannot start a copy of this program")
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The janitor's work.
pub(super) fn after_a_kill(setup: &Setup) -> Result<()> {
    io::copy(&mut io::stdin(), &mut io::sink())?;
    // The run's cargo may have outlived it, and still be building.
    for folder in output_folders(setup) {
        let _ = File::open(folder.join(".cargo-lock")).and_then(|lock| lock.lock());
    }
    restore(setup)
}

/// Keeps the user's programs aside. It first finishes for a run that ended with its janitor.
pub(super) fn keep_originals(setup: &Setup) -> Result<()> {
    if kept_folder(setup).exists() {
        restore_programs(setup)?;
    }
    fs::create_dir(kept_folder(setup))?;
    for (program, kept) in programs(setup) {
        let parent = kept.parent().expect("it is in the folder of kept programs");
        fs::create_dir_all(parent)
            .and_then(|()| fs::hard_link(&program, &kept))
            .or_else(|_| fs::copy(&program, &kept).map(drop))
            .with_context(|| format!("cannot keep a copy of {}", program.display()))?;
    }
    Ok(())
}

/// Puts the user's programs back, and removes the profiles.
pub(super) fn restore(setup: &Setup) -> Result<()> {
    restore_programs(setup)?;
    remove_folder(&setup.profiles)
        .with_context(|| format!("cannot remove {}", setup.profiles.display()))
}

fn restore_programs(setup: &Setup) -> Result<()> {
    // One that the user built meanwhile stays.
    for (program, kept) in programs(setup).filter(|(program, _)| is_instrumented(program)) {
        match kept.exists() {
            true => fs::rename(&kept, &program),
            false => fs::remove_file(&program),
        }
        .with_context(|| format!("cannot remove the instrumented {}", program.display()))?;
    }
    Ok(remove_folder(&kept_folder(setup))?)
}

fn kept_folder(setup: &Setup) -> PathBuf {
    setup.folder.join("kept")
}

/// Each program of the workspace that exists, and where it is kept.
fn programs(setup: &Setup) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let paths = output_folders(setup)
        .into_iter()
        .flat_map(|folder| setup.programs.iter().map(move |name| folder.join(name)));
    paths.filter(|path| path.is_file()).filter_map(|path| {
        let relative = path.strip_prefix(&setup.target_directory).ok()?;
        let kept = kept_folder(setup).join(relative);
        Some((path, kept))
    })
}

/// The folders such as `target/debug` and `target/TRIPLE/release`. A test may build in any.
fn output_folders(setup: &Setup) -> Vec<PathBuf> {
    let children = |folder: &Path| -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect()
    };
    let mut folders = children(&setup.target_directory);
    let deeper: Vec<_> = folders.iter().flat_map(|folder| children(folder)).collect();
    folders.extend(deeper);
    folders.retain(|folder| folder.join(".cargo-lock").exists());
    folders
}

fn is_instrumented(program: &Path) -> bool {
    File::open(program).is_ok_and(|file| {
        object::File::parse(&ReadCache::new(file)).is_ok_and(|file| {
            (["__llvm_prf_cnts", ".lprfc"].iter()).any(|name| file.section_by_name(name).is_some())
        })
    })
}
