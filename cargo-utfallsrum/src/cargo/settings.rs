//! The keys of cargo's configuration that `cargo_config2` does not read, or whose origin matters.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use toml_edit::{DocumentMut, Item, Value};

use super::args::RunArgs;
use super::flags::Role;
use crate::Workspace;

pub(crate) const LOCK_FILE: &str = "Cargo.lock";

/// The keys of a profile that change how long a build takes, and not what its code does.
const HARMLESS_IN_A_PROFILE: [&str; 5] = [
    "DEBUG",
    "SPLIT_DEBUGINFO",
    "STRIP",
    "INCREMENTAL",
    "CODEGEN_UNITS",
];

/// One value in cargo's configuration.
struct Setting {
    /// The key, spelt as an environment variable: `CARGO_BUILD_RUSTFLAGS` for `build.rustflags`.
    variable: String,
    /// The items of a list are joined with spaces.
    value: String,
    /// The file that sets it, unless the environment or the command line does.
    file: Option<PathBuf>,
}

impl RunArgs {
    /// The compiler's flags and the changes to profiles that come from outside the workspace's
    /// sources, such as `RUSTFLAGS=--cfg loom`.
    ///
    /// The workspace's own `.cargo/config.toml` is in the fingerprint instead. Its flags may differ
    /// from host to host, and the runs of those hosts must still have one scope.
    pub(super) fn compiler_flags(&self, workspace: &Workspace) -> Result<Vec<String>> {
        let own_folder = workspace.root().join(".cargo");
        let mut settings = self.settings()?;
        settings.retain(|Setting { variable, .. }| {
            let is_harmless = |key: &&str| variable.ends_with(&format!("_{key}"));
            match variable.starts_with("CARGO_PROFILE_") {
                true => !HARMLESS_IN_A_PROFILE.iter().any(is_harmless),
                false => variable.ends_with("RUSTFLAGS") || variable.ends_with("RUSTDOCFLAGS"),
            }
        });
        // An empty `RUSTFLAGS` does something only if there are other flags for it to override.
        if settings.iter().all(|setting| setting.value.is_empty()) {
            settings.clear();
        }
        settings.retain(|it| {
            !it.file
                .as_ref()
                .is_some_and(|file| file.starts_with(&own_folder))
        });
        let flags = settings
            .iter()
            .map(|it| format!("{}='{}'", it.variable, it.value));
        let unstable = self
            .passed
            .words(Role::Build)
            .filter(|it| it.starts_with("-Z"));
        Ok(flags.chain(unstable).collect())
    }

    /// The words of rustdoc's flags, for any target and from wherever they are set.
    pub(super) fn rustdoc_flags(&self) -> Result<Vec<String>> {
        let mut settings = self.settings()?;
        settings.retain(|it| it.variable.ends_with("RUSTDOCFLAGS"));
        let words = settings.iter().flat_map(|it| it.value.split_whitespace());
        Ok(words.map(str::to_owned).collect())
    }

    /// Where the lock file may be: first where `resolver.lockfile-path` says, and last in the
    /// workspace root. A cargo that does not know the setting uses the latter.
    pub(crate) fn lock_files(&self, workspace: &Workspace) -> Result<Vec<PathBuf>> {
        let mut settings = self.settings()?.into_iter();
        let configured = settings.find(|it| it.variable == "CARGO_RESOLVER_LOCKFILE_PATH");
        let current = env::current_dir()?;
        let configured = configured.map(|Setting { value, file, .. }| {
            // A path in `a/.cargo/config.toml` is relative to `a`.
            let base = file.as_deref().and_then(|file| file.ancestors().nth(2));
            base.unwrap_or(&current).join(value)
        });
        let in_root = workspace.root().join(LOCK_FILE);
        Ok(configured.into_iter().chain([in_root]).collect())
    }

    /// Every setting, in cargo's order of precedence. Cargo itself reports what does not parse.
    fn settings(&self) -> Result<Vec<Setting>> {
        let current = env::current_dir()?;
        let mut settings = Vec::new();
        let words = Vec::from_iter(self.passed.words(Role::Build));
        for argument in words
            .iter()
            .rev()
            .filter_map(|it| it.strip_prefix("--config="))
        {
            match current.join(argument) {
                file if file.is_file() => read_file(&file, &mut settings),
                _ => read_toml(argument, None, &mut settings),
            }
        }
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let mut variables = Vec::from_iter(variables);
        variables.retain(|(name, _)| name.starts_with("CARGO_") || name.starts_with("RUST"));
        variables.sort();
        settings.extend(variables.into_iter().map(|(variable, value)| Setting {
            variable,
            value: value.replace('\x1f', " ").trim().to_owned(),
            file: None,
        }));
        for file in cargo_config2::Walk::new(&current) {
            read_file(&file, &mut settings);
        }
        Ok(settings)
    }
}

fn read_file(file: &Path, settings: &mut Vec<Setting>) {
    read_toml(
        &fs::read_to_string(file).unwrap_or_default(),
        Some(file),
        settings,
    );
}

fn read_toml(text: &str, file: Option<&Path>, settings: &mut Vec<Setting>) {
    if let Ok(document) = text.parse::<DocumentMut>() {
        flatten("CARGO".to_owned(), document.as_item(), file, settings);
    }
}

fn flatten(variable: String, item: &Item, file: Option<&Path>, settings: &mut Vec<Setting>) {
    if let Some(table) = item.as_table_like() {
        for (key, item) in table.iter() {
            let key = key.to_uppercase().replace(['-', '.'], "_");
            flatten(format!("{variable}_{key}"), item, file, settings);
        }
    } else if let Some(value) = item.as_value() {
        let (value, file) = (plain(value), file.map(Path::to_owned));
        settings.push(Setting {
            variable,
            value,
            file,
        });
    }
}

/// A value without its quotes, brackets and comments.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(plain)).join(" "),
        other => other.clone().decorated("", "").to_string(),
    }
}
