//! Builds the meter, the crate through which hits note the branches that they take.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::reach::flags::METER;

/// The folder that holds the meter, as this compiler builds it for this target. It is built once, in
/// a folder below `cache`.
pub(super) fn folder(cache: &Path, rustc: &OsStr, target: Option<&str>) -> Result<PathBuf> {
    let build = || -> Result<PathBuf> {
        let mut stamp = DefaultHasher::new();
        (
            Command::new(rustc).arg("-vV").output()?.stdout,
            target,
            METER,
        )
            .hash(&mut stamp);
        let folder = cache.join(format!("meter-{:016x}", stamp.finish()));
        fs::create_dir_all(&folder)?;
        // Cargo starts several compilers at once. The lock's file also says that the build ended.
        let lock = File::options()
            .create(true)
            .append(true)
            .open(folder.join("built"))?;
        lock.lock()?;
        if lock.metadata()?.len() == 0 {
            for (name, source) in METER {
                fs::write(folder.join(name), source)?;
            }
            let mut rustc = Command::new(rustc);
            rustc
                .arg(folder.join("lib.rs"))
                .arg("--out-dir")
                .arg(&folder);
            rustc.args([
                "--crate-name=utfallsrum_meter",
                "--crate-type=rlib",
                "--edition=2024",
            ]);
            rustc.args(["--cap-lints=allow", "-Copt-level=2", "-Ccodegen-units=4"]);
            let status = rustc
                .args(target.map(|it| format!("--target={it}")))
                .status()?;
            ensure!(status.success(), "rustc ended with {status}");
            lock.set_len(1)?;
        }
        Ok(folder)
    };
    build().context("cannot build the meter of branches")
}
