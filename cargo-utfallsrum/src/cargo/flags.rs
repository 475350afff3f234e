//! The flags of cargo and nextest that a run only passes on.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

pub(super) const TARGETS: &str = "Target selection (makes the run partial)";
pub(super) const BUILD: &str = "Compilation options";
pub(super) const NEXTEST: &str = "Options for --nextest";

/// What a flag is for, and so which commands get it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Changes how everything is built.
    Build,
    /// Like `Build`, but nextest spells it differently from cargo.
    NextestBuild,
    /// Changes how much cargo says.
    Verbosity,
    /// Chooses targets.
    Selector,
    /// Chooses among nextest's tests.
    Filter,
    /// Sets nextest up, both to list the tests and to run them.
    Setup,
    /// Changes how nextest runs the tests.
    Running,
    /// Is accepted and dropped, since every run behaves as if it were given.
    Implied,
}

/// Each flag's role, its spellings followed by the name of its value, and its help. A flag with
/// no help is hidden from `--help`.
#[rustfmt::skip]
const FLAGS: &[(Role, &str, &str)] = &[
    (Role::Selector, "--lib", "Test only the library"),
    (Role::Selector, "--bins", "Test all binaries"),
    (Role::Selector, "--bin NAME", "Test only this binary"),
    (Role::Selector, "--examples", "Test all examples"),
    (Role::Selector, "--example NAME", "Test only this example"),
    (Role::Selector, "--tests", "Test all targets that have `test = true`"),
    (Role::Selector, "--test NAME", "Test only this test target"),
    (Role::Selector, "--benches", "Test all targets that have `bench = true`"),
    (Role::Selector, "--bench NAME", "Test only this bench target"),
    (Role::Selector, "--all-targets", "Test all targets, but not the documentation"),
    (Role::Build, "-r --release", "Build in release mode"),
    (Role::Build, "--locked", "Assert that Cargo.lock will remain unchanged"),
    (Role::Build, "--offline", "Run without accessing the network"),
    (Role::Build, "--frozen", "Both --locked and --offline"),
    (Role::Build, "--config KEY=VALUE|PATH", "Override a configuration value of cargo"),
    (Role::Build, "-Z FLAG", ""),
    (Role::Build, "--ignore-rust-version", ""),
    (Role::Build, "--future-incompat-report", ""),
    (Role::Build, "--timings", ""),
    (Role::Verbosity, "-q --quiet", "Make cargo say less"),
    (Role::Verbosity, "-v --verbose", "Make cargo say more"),
    (Role::Implied, "--no-fail-fast", ""),
    (Role::Implied, "--cargo-quiet", ""),
    (Role::NextestBuild, "--cargo-profile NAME", "Build with this profile"),
    (Role::NextestBuild, "--build-jobs N", ""),
    (Role::Filter, "-E --filterset --filter-expr EXPR", "Run only these tests (makes the run partial)"),
    (Role::Setup, "--config-file PATH", "nextest's configuration"),
    (Role::Setup, "--user-config-file PATH", ""),
    (Role::Setup, "--tool-config-file TOOL:PATH", ""),
    (Role::Setup, "--override-version-check", ""),
    (Role::Setup, "--no-pager", ""),
    (Role::Setup, "--archive-format FORMAT", ""),
    (Role::Setup, "--workspace-remap PATH", ""),
    (Role::Running, "--retries N", "Retry failing tests; only the last attempt counts"),
    (Role::Running, "--extract-to DIR", ""),
    (Role::Running, "--extract-overwrite", ""),
    (Role::Running, "--persist-extract-tempdir", ""),
    (Role::Running, "--ignore-default-filter", ""),
    (Role::Running, "--test-threads N", ""),
    (Role::Running, "--no-tests ACTION", ""),
    (Role::Running, "--flaky-result RESULT", ""),
    (Role::Running, "--no-capture --nocapture", ""),
    (Role::Running, "--failure-output WHEN", ""),
    (Role::Running, "--success-output WHEN", ""),
    (Role::Running, "--status-level LEVEL", ""),
    (Role::Running, "--final-status-level LEVEL", ""),
    (Role::Running, "--show-progress HOW", ""),
    (Role::Running, "--max-progress-running N", ""),
    (Role::Running, "--hide-progress-bar", ""),
    (Role::Running, "--no-output-indent", ""),
    (Role::Running, "--no-input-handler", ""),
];

/// The flags that were given, each with its value in one word, such as `--bin=app`.
#[derive(Clone, Debug, Default)]
pub(super) struct Passed(Vec<(Role, String)>);

impl Passed {
    pub(super) fn words(&self, role: Role) -> impl Iterator<Item = String> + '_ {
        let chosen = self.0.iter().filter(move |(of, _)| *of == role);
        chosen.map(|(_, word)| word.clone())
    }
}

fn arguments() -> impl Iterator<Item = (Role, Arg)> {
    FLAGS.iter().map(|&(role, usage, help)| {
        let arg = Arg::new(usage).help(help).hide(help.is_empty());
        let arg = arg.action(match role {
            Role::Verbosity => ArgAction::Count,
            _ => ArgAction::SetTrue,
        });
        let arg = usage.split(' ').fold(arg, |arg, word| {
            match (word.strip_prefix("--"), word.strip_prefix('-')) {
                (Some(alias), _) if arg.get_long().is_some() => arg.alias(alias),
                (Some(long), _) => arg.long(long),
                (_, Some(short)) => arg.short(short.chars().next()),
                _ => arg.action(ArgAction::Append).value_name(word),
            }
        });
        let arg = match role {
            Role::Selector => arg.help_heading(TARGETS),
            Role::Build | Role::Verbosity | Role::Implied => arg.help_heading(BUILD),
            _ => arg.help_heading(NEXTEST).requires("nextest"),
        };
        (role, arg)
    })
}

impl Args for Passed {
    fn augment_args(command: Command) -> Command {
        command.args(arguments().map(|(_, arg)| arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Passed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        for (role, arg) in arguments() {
            let id = arg.get_id().as_str();
            let (flag, joint) = match (arg.get_long(), arg.get_short()) {
                (Some(long), _) => (format!("--{long}"), "="),
                (None, short) => (format!("-{}", short.unwrap_or_default()), ""),
            };
            if arg.get_action().takes_values() {
                let values = matches.get_many::<String>(id).into_iter().flatten();
                words.extend(values.map(|value| (role, format!("{flag}{joint}{value}"))));
            } else if role == Role::Verbosity {
                words.extend((0..matches.get_count(id)).map(|_| (role, flag.clone())));
            } else if matches.get_flag(id) {
                words.push((role, flag));
            }
        }
        Ok(Self(words))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
