//! Makes cargo, nextest and rustdoc start the monitor in the place of the user's runner.
//!
//! The variable `CARGO_TARGET_<TRIPLE>_RUNNER` outranks all of cargo's configuration files. Only
//! `--config` outranks it, so a runner that is given there is overridden there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{self, Path};
use std::process::Command;
use std::{env, fs, iter};

use anyhow::{Context, Result};
use cargo_config2::Config;
use cargo_metadata::cargo_platform::{Cfg, Platform};
use serde_json::{Value, json};

use super::protocol::{EXCHANGE_VARIABLE, MONITOR_FLAG, Plan};
use crate::cargo::driver::{Cargo, config};
use crate::cargo::flags::Role;

/// What to add to cargo's commands, and the plan that undoes it for the tests.
#[derive(Debug, Default)]
pub(super) struct Installation {
    pub(super) variables: Vec<(String, OsString)>,
    pub(super) arguments: Vec<String>,
    pub(super) plan: Plan,
}

impl Installation {
    pub(super) fn new(cargo: &Cargo<'_>, exchange: &Path) -> Result<Self> {
        let mut this = Self::default();
        this.set(EXCHANGE_VARIABLE, exchange.into());
        let program = this.program()?;
        let config = config()?;
        let mut triples = BTreeSet::from([config.host_triple()?.to_owned()]);
        let targets = config.build_target_for_config(&cargo.scope.target)?;
        triples.extend(targets.iter().map(|target| target.triple().to_owned()));

        let mut overridden = Vec::new();
        for word in cargo.args.passed.words(Role::Build) {
            let Some((table, base)) = word.strip_prefix("--config=").and_then(read_override) else {
                continue;
            };
            triples.extend(words_of(&table["build"]["target"]));
            for (platform, settings) in table["target"].as_object().into_iter().flatten() {
                let Some(runner) = settings.get("runner") else {
                    continue;
                };
                let ours = this.wrap(&program, resolve(words_of(runner), &base)?);
                // Cargo refuses to override a string with a list, or a list with a string.
                let value = match runner.is_array() {
                    true => json!(ours),
                    false => json!(ours.join(" ")),
                };
                let key = json!(platform);
                (this.arguments).push(format!("--config=target.{key}.runner={value}"));
                overridden.push((platform.parse::<Platform>()?, ours));
            }
        }

        for triple in triples {
            let options = match overridden.is_empty() {
                true => Vec::new(),
                false => options_of(cargo, &config, &triple)?,
            };
            let ours = match overridden
                .iter()
                .rfind(|it| it.0.matches(&triple, &options))
            {
                Some((_, ours)) => ours.clone(),
                None => {
                    let theirs = config.runner(&*triple)?;
                    let theirs = theirs.map(|it| [vec![it.path.into()], it.args].concat());
                    this.wrap(&program, theirs.unwrap_or_default())
                }
            };
            let triple = triple.to_uppercase().replace(['-', '.'], "_");
            this.set(
                &format!("CARGO_TARGET_{triple}_RUNNER"),
                ours.join(" ").into(),
            );
        }
        Ok(this)
    }

    /// This program, in one word. Cargo splits a runner at spaces and knows no quoting, so a path
    /// with a space is reached through `PATH`.
    fn program(&mut self) -> Result<String> {
        let program = env::current_exe()?;
        if let Some(path) = program
            .to_str()
            .filter(|it| !it.contains(char::is_whitespace))
        {
            return Ok(path.to_owned());
        }
        let (folder, name) = (program.parent().zip(program.file_name())).context("no program")?;
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = iter::once(folder.to_owned()).chain(env::split_paths(&path));
        self.set("PATH", env::join_paths(folders)?);
        Ok(name.display().to_string())
    }

    /// The runner that starts a monitor around the user's `runner`.
    fn wrap(&mut self, program: &str, runner: Vec<OsString>) -> [String; 3] {
        let index = self.plan.runners.len();
        self.plan.runners.push(runner);
        [program.into(), MONITOR_FLAG.into(), index.to_string()]
    }

    fn set(&mut self, name: &str, value: OsString) {
        self.plan.variables.push((name.into(), env::var_os(name)));
        self.variables.push((name.into(), value));
    }
}

/// The settings of one `--config`, which is a file or a line of TOML, and the folder that its
/// relative paths start from.
fn read_override(value: &str) -> Option<(Value, path::PathBuf)> {
    let (text, base) = match fs::read_to_string(value) {
        Ok(text) => (text, path::absolute(value).ok()?.parent()?.join("..")),
        Err(_) => (value.to_owned(), ".".into()),
    };
    Some((toml_edit::de::from_str(&text).ok()?, base))
}

/// The words of a setting that is a list, or a string with spaces.
fn words_of(setting: &Value) -> Vec<String> {
    let listed = setting
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let split = setting.as_str().into_iter().flat_map(str::split_whitespace);
    listed.chain(split).map(str::to_owned).collect()
}

/// As in cargo, a program with a slash is a path from `base`, and any other is found in `PATH`.
fn resolve(runner: Vec<String>, base: &Path) -> Result<Vec<OsString>> {
    let is_path = runner
        .first()
        .is_some_and(|it| it.contains(path::is_separator));
    let mut runner: Vec<OsString> = runner.into_iter().map(Into::into).collect();
    if is_path {
        runner[0] = path::absolute(base.join(&runner[0]))?.into();
    }
    Ok(runner)
}

/// The `cfg` options of a target, which a key such as `cfg(unix)` is matched against.
fn options_of(cargo: &Cargo<'_>, config: &Config, triple: &str) -> Result<Vec<Cfg>> {
    let mut rustc = Command::new(config.build.rustc.as_deref().unwrap_or("rustc".as_ref()));
    rustc.args(["--print=cfg", "--target", triple]);
    let printed = String::from_utf8(cargo.capture(rustc)?.1)?;
    Ok(printed.lines().flat_map(str::parse).collect())
}
