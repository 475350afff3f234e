//! Removes the instrumented programs and the profiles when a run ends, however it ends.
//!
//! Cargo links each program that it builds to a path such as `target/debug/app`, where tests look
//! for it. So the user's own build of it is backed up during a run, and restored afterwards.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use object::{Object, ReadCache};

use super::setup::{Role, Setup, remove_folder};

/// A process that cleans up if this one is killed. It learns of that when its stdin closes.
#[derive(Debug)]
pub(super) struct Janitor(Child);

impl Janitor {
    /// The janitor shares the `lock`, so that no other run starts before it is done.
    pub(super) fn start(setup: &Setup, lock: File) -> Result<Self> {
        let mut command = Command::new(setup.program(Role::Janitor));
        command.stdin(Stdio::piped()).stdout(lock);
        // A signal to the run's process group, such as Ctrl-C, must not reach the janitor.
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

/// What the janitor does: waits for the run to end, and then restores the user's programs.
pub(super) fn wait_and_restore(setup: &Setup) -> Result<()> {
    io::copy(&mut io::stdin(), &mut io::sink())?;
    // The run's cargo may still be building. Taking cargo's own lock waits for it.
    for folder in output_folders(setup) {
        let _ = File::open(folder.join(".cargo-lock")).and_then(|lock| lock.lock());
    }
    restore(setup)
}

/// Backs up the user's programs. If an earlier run and its janitor were both killed, their backup
/// is restored first.
pub(super) fn back_up_programs(setup: &Setup) -> Result<()> {
    if backup_folder(setup).exists() {
        restore_programs(setup)?;
    }
    fs::create_dir(backup_folder(setup))?;
    for (program, backup) in programs(setup) {
        let parent = backup.parent().expect("it is in the backup folder");
        fs::create_dir_all(parent)
            .and_then(|()| fs::hard_link(&program, &backup))
            .or_else(|_| fs::copy(&program, &backup).map(drop))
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
    // A program that is not instrumented was built by the user during the run, and stays.
    for (program, backup) in programs(setup).filter(|(program, _)| is_instrumented(program)) {
        match backup.exists() {
            true => fs::rename(&backup, &program),
            false => fs::remove_file(&program),
        }
        .with_context(|| format!("cannot remove the instrumented {}", program.display()))?;
    }
    Ok(remove_folder(&backup_folder(setup))?)
}

fn backup_folder(setup: &Setup) -> PathBuf {
    setup.folder.join("kept")
}

/// Each program of the workspace that exists, and the path of its backup.
fn programs(setup: &Setup) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let paths = output_folders(setup)
        .into_iter()
        .flat_map(|folder| setup.programs.iter().map(move |name| folder.join(name)));
    paths.filter(|path| path.is_file()).filter_map(|path| {
        let relative = path.strip_prefix(&setup.target_directory).ok()?;
        let backup = backup_folder(setup).join(relative);
        Some((path, backup))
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
