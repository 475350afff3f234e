//! A scratch workspace of several packages, each with utfallsrum as its dev-dependency.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::scratch::{CHECKOUT, cargo, folder};

/// It is built without debug information, as cargo-mutants advises.
pub struct Workspace {
    pub root: PathBuf,
}

impl Workspace {
    pub fn new(name: &str) -> Self {
        let workspace = Self {
            root: folder().join(name),
        };
        let manifest = "[workspace]\nmembers = [\"members/*\"]\nresolver = \"3\"\n\
                        [profile.dev]\ndebug = false\n";
        workspace.write("Cargo.toml", manifest);
        workspace
    }

    /// `rest` follows the package's name in its manifest.
    pub fn add_member(&self, name: &str, rest: &str) {
        let manifest = format!(
            "[package]\nname = {name:?}\n{rest}\n[dev-dependencies]\nutfallsrum.path = {CHECKOUT:?}\n"
        );
        self.write(format!("members/{name}/Cargo.toml"), &manifest);
    }

    /// A file that already has this text keeps its time, so that cargo does not build it again.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.root.join(path);
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = cargo(&self.root, &self.root.join("target"), arguments);
        // A backtrace would cost more than the test whose failure it shows.
        cargo.env("RUST_BACKTRACE", "0");
        cargo
    }
}
