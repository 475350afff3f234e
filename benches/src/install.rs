//! What the README's `cargo install` of the subcommand costs.

use std::fs;
use std::path::Path;

use crate::scratch::{CHECKOUT, Crate, cargo, cpu_seconds, folder, output};

const INSTALL: &str = "install --locked --force --path cargo-utfallsrum --root";

/// It leaves the program in `target/benches/installed/bin`, for the parts that take it from `PATH`.
pub fn run() {
    let (checkout, target) = (Path::new(CHECKOUT), folder().join("install-target"));
    let mut rstest = Crate::new("clean-rstest", "rstest", "");
    rstest.target = target.clone();
    output(&mut cargo(checkout, &target, "fetch --locked"));

    let mut install = cargo(checkout, &target, INSTALL);
    install.arg(folder().join("installed"));
    let build = || rstest.cargo("test --no-run");
    // An install takes too long to repeat, so the yardstick is measured on both sides of it.
    let [before, install, after] = [build(), install, build()].map(|mut command| {
        let _ = fs::remove_dir_all(&target);
        cpu_seconds(|| output(&mut command))
    });
    let ratio = install / before.min(after);
    println!("  rstest, before and after {before:7.2} s {after:7.2} s");
    println!("  cargo install            {install:7.2} s  {ratio:5.2} × the lesser");
}
