//! Finds and reads rustc's dep-info files, which name every file that a compilation read.
//!
//! They stay beside what rustc wrote, so a crate that cargo found fresh has one too.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Artifact;

/// The extension of a second file beside a crate's dep-info file, in an instrumented build. It has
/// what `rustc --print=cfg` printed for the crate's real command line.
pub const CFG_EXTENSION: &str = "cfg";

/// The dep-info file of each artifact of a build.
#[derive(Debug, Default)]
pub struct DepInfo {
    /// What rustc wrote, in this build or an earlier one, by [`plain_name`].
    outputs: HashMap<String, Vec<PathBuf>>,
}

impl DepInfo {
    /// Lists the folders in which rustc wrote `artifacts`, which must be those of a whole build.
    #[must_use]
    pub fn new(artifacts: &[Artifact]) -> Self {
        let mut folders = BTreeSet::new();
        for artifact in artifacts {
            for file in &artifact.filenames {
                if has_hash(file.as_std_path()) || artifact.target.is_custom_build() {
                    folders.extend(file.parent().map(PathBuf::from));
                    folders.extend(file.parent().map(|it| it.with_file_name("examples").into()));
                }
            }
        }
        let mut outputs: HashMap<_, Vec<_>> = HashMap::new();
        for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            let path = entry.path();
            outputs.entry(plain_name(&path)).or_default().push(path);
        }
        Self { outputs }
    }

    /// The dep-info file of one artifact.
    pub fn path(&self, artifact: &Artifact) -> Result<PathBuf> {
        let beside = |file: &Path| {
            let stem = file.file_stem()?.to_str()?;
            let stems = [Some(stem), stem.strip_prefix("lib")].into_iter().flatten();
            let mut paths = stems.map(|stem| file.with_file_name(format!("{stem}.d")));
            paths.find(|path| path.is_file())
        };
        let mut files = artifact.filenames.iter();
        (files.find_map(|file| beside(self.original(file.as_std_path()))))
            .with_context(|| format!("`{}` has no dep-info file", artifact.target.name))
    }

    /// Every file that rustc read for `artifact`, data such as that of `include_str!` too.
    ///
    /// The paths are absolute, and may hold `..`.
    pub fn files(&self, artifact: &Artifact, workspace_root: &Path) -> Result<Vec<PathBuf>> {
        let path = self.path(artifact)?;
        let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        // After the rules for the outputs, each input has an empty rule on a line of its own.
        let text = String::from_utf8_lossy(&text);
        let rules = text.lines().filter(|line| !line.starts_with("# "));
        let inputs = rules.filter_map(|line| line.strip_suffix(':'));
        Ok((inputs.map(|input| workspace_root.join(input.replace("\\ ", " ")))).collect())
    }

    /// Cargo links or copies a program from `deps/app-HASH` to `app`, and reports only the latter.
    fn original<'a>(&'a self, file: &'a Path) -> &'a Path {
        if has_hash(file) {
            return file;
        }
        let namesakes = self.outputs.get(&plain_name(file)).into_iter().flatten();
        let copies = namesakes.filter(|other| has_same_bytes(file, other));
        (copies.max_by_key(|copy| has_hash(copy))).map_or(file, PathBuf::as_path)
    }
}

/// The file's stem without the `-HASH` that cargo adds, if it has one.
fn without_hash(file: &Path) -> Option<&str> {
    let (name, hash) = file.file_stem()?.to_str()?.rsplit_once('-')?;
    (hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

fn has_hash(file: &Path) -> bool {
    without_hash(file).is_some()
}

/// What the names `my-app.exe` and `my_app-HASH.exe` share.
fn plain_name(file: &Path) -> String {
    let stem = without_hash(file).or_else(|| file.file_stem()?.to_str());
    let extension = file.extension().unwrap_or_default().display();
    format!("{}.{extension}", stem.unwrap_or_default().replace('-', "_"))
}

fn has_same_bytes(first: &Path, second: &Path) -> bool {
    let length = |file| fs::metadata(file).map(|file| file.len()).ok();
    length(first) == length(second)
        && (same_file::is_same_file(first, second).unwrap_or(false)
            || fs::read(first).ok() == fs::read(second).ok())
}
