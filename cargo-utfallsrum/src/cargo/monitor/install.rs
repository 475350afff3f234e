//! Makes cargo, nextest and rustdoc start the monitor in the place of the user's runner.
//!
//! The variable `CARGO_TARGET_<TRIPLE>_RUNNER` outranks all of cargo's configuration files. Only
//! `--config` outranks it, so a runner that is given there is overridden there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};
use cargo_config2::Config;
use cargo_metadata::cargo_platform::{Cfg, Platform};
use serde_json::json;

use super::protocol::{EXCHANGE_VARIABLE, MONITOR_FLAG, Plan};
use super::source::{Source, words_of};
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

        // Each list has the runner that takes precedence last.
        let mut overridden = Vec::new();
        let words = Vec::from_iter(cargo.args.passed.words(Role::Build));
        let overrides = words.iter().filter_map(|it| it.strip_prefix("--config="));
        for source in overrides.flat_map(Source::of_override) {
            triples.extend(words_of(&source.table["build"]["target"]));
            for runner in source.runners()? {
                let ours = this.wrap(&program, runner.words);
                // Cargo refuses to override a string with a list, or a list with a string.
                let value = match runner.is_list {
                    true => json!(ours),
                    false => json!(ours.join(" ")),
                };
                let key = json!(runner.key);
                (this.arguments).push(format!("--config=target.{key}.runner={value}"));
                overridden.push((runner.key, ours));
            }
        }
        let mut included = Vec::new();
        let files = Vec::from_iter(cargo_config2::Walk::new(&env::current_dir()?));
        for source in files
            .iter()
            .rev()
            .flat_map(|file| Source::included_by(file))
        {
            triples.extend(words_of(&source.table["build"]["target"]));
            included.extend(source.runners()?);
        }

        for triple in triples {
            let options = match overridden.is_empty() && included.is_empty() {
                true => Vec::new(),
                false => options_of(cargo, &config, &triple)?,
            };
            let applies = |key: &str| {
                key.parse()
                    .is_ok_and(|it: Platform| it.matches(&triple, &options))
            };
            let ours = match overridden.iter().rfind(|(key, _)| applies(key)) {
                Some((_, ours)) => ours.clone(),
                None => {
                    let configured = config.runner(&*triple)?;
                    let configured = configured.map(|it| [vec![it.path.into()], it.args].concat());
                    let included =
                        || Some(included.iter().rfind(|it| applies(&it.key))?.words.clone());
                    this.wrap(&program, configured.or_else(included).unwrap_or_default())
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

/// The `cfg` options of a target, which a key such as `cfg(unix)` is matched against.
fn options_of(cargo: &Cargo<'_>, config: &Config, triple: &str) -> Result<Vec<Cfg>> {
    let mut rustc = Command::new(config.build.rustc.as_deref().unwrap_or("rustc".as_ref()));
    rustc.args(["--print=cfg", "--target", triple]);
    let printed = String::from_utf8(cargo.capture(rustc)?.1)?;
    Ok(printed.lines().flat_map(str::parse).collect())
}
