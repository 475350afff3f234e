//! Finds runners in the parts of cargo's configuration that `cargo_config2` does not read:
//! `--config`, and the files that an `include` names. Cargo itself reports what does not parse.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

/// Cargo refuses a cycle of includes. This only keeps us from following one first.
const DEEPEST_INCLUDE: usize = 8;

/// A file of settings, or the line of TOML after a `--config`.
pub(super) struct Source {
    pub(super) table: Value,
    /// The folder that a relative program starts from.
    base: PathBuf,
}

/// The setting `target.<key>.runner`.
pub(super) struct RunnerSetting {
    /// A triple, or an expression such as `cfg(unix)`.
    pub(super) key: String,
    /// The program and its arguments.
    pub(super) words: Vec<OsString>,
    pub(super) is_list: bool,
}

impl Source {
    /// What one `--config` sets, in rising precedence.
    pub(super) fn of_override(value: &str) -> Vec<Self> {
        match path::absolute(value) {
            Ok(file) if file.is_file() => Self::read(&file, DEEPEST_INCLUDE),
            _ => Self::parse(value, Path::new("."), ".".into(), DEEPEST_INCLUDE),
        }
    }

    /// The files that `file` includes, in rising precedence.
    pub(super) fn included_by(file: &Path) -> Vec<Self> {
        let mut sources = Self::read(file, DEEPEST_INCLUDE);
        sources.pop();
        sources
    }

    /// A program in `a/.cargo/config.toml` is relative to `a`, and an include to `a/.cargo`.
    fn read(file: &Path, depth: usize) -> Vec<Self> {
        let text = fs::read_to_string(file).unwrap_or_default();
        let folder = file.parent().unwrap_or(file);
        Self::parse(&text, folder, folder.join(".."), depth)
    }

    fn parse(text: &str, folder: &Path, base: PathBuf, depth: usize) -> Vec<Self> {
        let table: Value = toml_edit::de::from_str(text).unwrap_or_default();
        let includes = table["include"].as_array().filter(|_| depth > 0);
        let paths =
            (includes.into_iter().flatten()).filter_map(|it| it.as_str().or(it["path"].as_str()));
        let mut sources =
            Vec::from_iter(paths.flat_map(|it| Self::read(&folder.join(it), depth - 1)));
        sources.push(Self { table, base });
        sources
    }

    pub(super) fn runners(&self) -> io::Result<Vec<RunnerSetting>> {
        let mut runners = Vec::new();
        for (key, settings) in self.table["target"].as_object().into_iter().flatten() {
            let mut words = words_of(&settings["runner"]);
            let Some(program) = words.next() else {
                continue;
            };
            // As in cargo, a program without a slash is looked up in `PATH`.
            let program = match program.contains(path::is_separator) {
                true => path::absolute(self.base.join(program))?.into(),
                false => program.into(),
            };
            runners.push(RunnerSetting {
                key: key.clone(),
                words: [program].into_iter().chain(words.map(Into::into)).collect(),
                is_list: settings["runner"].is_array(),
            });
        }
        Ok(runners)
    }
}

/// The words of a setting that is a list, or a string with spaces.
pub(super) fn words_of(setting: &Value) -> impl Iterator<Item = String> {
    let listed = setting
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let split = setting.as_str().into_iter().flat_map(str::split_whitespace);
    listed.chain(split).map(str::to_owned)
}
