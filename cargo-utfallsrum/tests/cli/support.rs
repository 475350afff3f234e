//! Small projects in temporary folders, and the program to run on them.

use std::cell::{OnceCell, RefCell};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::{Rc, Weak};
use std::time::SystemTime;

use tempfile::TempDir;

/// The manifest of a project that brings none.
pub const MANIFEST: &str = r#"[package]
name = "demo"
version = "0.1.0"
edition = "2024"

[dev-dependencies]
utfallsrum = { path = "$UTFALLSRUM" }
"#;

/// A project in a temporary folder.
///
/// Projects share a target directory, so that dependencies compile once. A test has it to itself
/// from its first command until its projects are dropped.
pub struct Project {
    root: PathBuf,
    _folder: TempDir,
    turn: OnceCell<Rc<File>>,
}

impl Project {
    /// A project of these files, with [`MANIFEST`] unless they have a `Cargo.toml`.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self {
            root: folder.path().canonicalize().unwrap(),
            _folder: folder,
            turn: OnceCell::new(),
        };
        for (path, text) in [("Cargo.toml", MANIFEST)].iter().chain(files) {
            project.write(path, text);
        }
        project
    }

    /// A copy of `tests/fixtures/NAME`.
    pub fn fixture(name: &str) -> Self {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        Self::copy_of(&fixtures.join(name))
    }

    /// The same text files in another folder.
    pub fn copy(&self) -> Self {
        Self::copy_of(&self.root)
    }

    fn copy_of(folder: &Path) -> Self {
        let project = Self::new(&[]);
        for path in files(folder) {
            if let Ok(text) = fs::read_to_string(&path) {
                project.write(path.strip_prefix(folder).unwrap(), &text);
            }
        }
        project
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A path within the project.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// Writes a file. `$UTFALLSRUM` stands for the folder of the `utfallsrum` crate.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.path(path);
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let text = text.replace("$UTFALLSRUM", checkout.to_str().unwrap());
        fs::write(path, text).unwrap();
    }

    /// Sets a file's permissions.
    #[cfg(unix)]
    pub fn set_mode(&self, path: impl AsRef<Path>, mode: u32) {
        let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
        fs::set_permissions(self.path(path), permissions).unwrap();
    }

    /// Reads a file.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Runs `cargo utfallsrum` in the project.
    pub fn run(&self, args: &[&str]) -> Output {
        Output::of(&mut self.command(args))
    }

    /// `cargo utfallsrum` in the project, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        self.in_project(program(&self.root, args))
    }

    /// Plain `cargo` in the project, not yet started.
    pub fn cargo(&self, args: &[&str]) -> Command {
        self.other(env!("CARGO"), args)
    }

    /// Any program in the project, not yet started.
    pub fn other(&self, program: &str, args: &[&str]) -> Command {
        let mut command = isolated(program, &self.root);
        command.args(args);
        self.in_project(command)
    }

    fn in_project(&self, mut command: Command) -> Command {
        self.turn.get_or_init(take_turn);
        // Cargo tells projects of one name apart by nothing but the times of their files.
        let last_user = shared_target().join("last-user");
        let name = self.root.to_str().unwrap();
        if !fs::read_to_string(&last_user).is_ok_and(|last| last == name) {
            for path in files(&self.root) {
                let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
            }
            fs::write(last_user, name).unwrap();
        }
        command.env("CARGO_TARGET_DIR", shared_target());
        command
    }
}

/// The target directory of every project.
pub fn shared_target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
}

fn take_turn() -> Rc<File> {
    thread_local!(static TURN: RefCell<Weak<File>> = const { RefCell::new(Weak::new()) });
    TURN.with_borrow_mut(|turn| {
        turn.upgrade().unwrap_or_else(|| {
            fs::create_dir_all(shared_target()).unwrap();
            let file = Rc::new(File::create(shared_target().join("turn")).unwrap());
            file.lock().unwrap();
            *turn = Rc::downgrade(&file);
            file
        })
    })
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false);
    walk.filter_entry(|entry| entry.file_name() != ".git");
    let paths = walk.build().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file())
}

/// `cargo utfallsrum` in any folder, for commands that build nothing and so need not take turns.
pub fn program(folder: &Path, args: &[&str]) -> Command {
    let mut command = isolated(env!("CARGO_BIN_EXE_cargo-utfallsrum"), folder);
    command.arg("utfallsrum").args(args);
    command
}

/// A command that inherits nothing from whatever runs these tests.
fn isolated(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    let inherited = [
        "NEXTEST",
        "UTFALLSRUM",
        "CARGO_TERM",
        "CLICOLOR",
        "GIT_",
        "RUSTC_WORKSPACE_WRAPPER",
        "RUSTDOC",
    ];
    for (name, _) in std::env::vars_os() {
        if (inherited.iter()).any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).stdin(Stdio::null());
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command.env("CARGO_INCREMENTAL", "0");
    command
}

/// How a command ended.
#[derive(Debug)]
pub struct Output {
    /// The exit code, or -1 after a signal.
    pub code: i32,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
}

impl Output {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Asserts the exit code, and shows all output if it is another.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stderr, self.stdout);
        self
    }

    /// Asserts that stderr has this text.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}`:\n{}", self.stderr);
        self
    }

    /// Asserts that stdout has this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}`:\n{}", self.stdout);
        self
    }

    /// Stdout, which must be JSON and nothing else.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stderr, self.stdout))
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
