//! Runs tests with `cargo test`.

use anyhow::Result;
use utfallsrum_core::gate::TestStatus;

use super::args::filters_among;
use super::driver::{Cargo, Stage, colour_flag};
use super::flags::Role;
use super::harness::has_custom_harness;
use super::libtest::Transcript;
use super::monitor::Session;
use super::tested::Tested;
use crate::process::{self, Streams};

impl Cargo<'_> {
    /// Runs `cargo test` on the targets that `selectors` choose, and adds the result to `tested`.
    pub(super) fn run_cargo_test(
        &self,
        selectors: impl IntoIterator<Item = String>,
        session: &Session,
        tested: &mut Tested,
    ) -> Result<()> {
        let mut command = self.cargo_test(Stage::Tests)?;
        session.attach(&mut command);
        command.args(selectors).arg("--no-fail-fast");
        let streams = Streams::relayed_by(self.console);
        if streams == Streams::Both && self.console.relays_colours() && colour_flag().is_none() {
            command.arg("--color=always");
        }
        // Test names go after `--`. Before it, cargo would take only one, and skip the doctests.
        command.arg("--").args(&self.args.names);
        command.args(&self.args.harness);
        command.args(self.wants_libtest_colours().then_some("--color=always"));
        let mut transcript = Transcript::default();
        let status = process::run(command, streams, self.console, |bytes| {
            transcript.read(bytes);
            self.console.relay(bytes);
        })?;
        if !status.success() {
            tested.status = TestStatus::Failed;
            // Rustdoc is the harness of doctests, and no monitor sees what it prints.
            let is_doctest = |name: &String| name.contains("(line ");
            (tested.failed).extend(transcript.failed.into_iter().filter(is_doctest));
        }
        tested.ignored = tested.ignored.saturating_add(transcript.ignored);
        Ok(())
    }

    /// Whether to pass `--color=always` to the tests, which write to our pipe and so see no
    /// terminal. A harness other than libtest might reject the flag.
    fn wants_libtest_colours(&self) -> bool {
        let mut harness = self.args.harness.iter();
        self.console.relays_colours()
            && !harness.any(|word| word.starts_with("--color"))
            && self.args.passed.words(Role::Selector).count() == 0
            && !self.packages().any(has_custom_harness)
    }

    /// Whether `RUSTDOCFLAGS`, or its like in cargo's configuration, leaves doctests out. Rustdoc
    /// applies such a filter itself, where no monitor sees it.
    pub(super) fn rustdoc_filters(&self) -> Result<bool> {
        let flags = self.args.rustdoc_flags()?;
        let separate = flags.windows(2).filter(|pair| pair[0] == "--test-args");
        let joined = flags
            .iter()
            .filter_map(|it| it.strip_prefix("--test-args="));
        let values = separate.map(|pair| pair[1].as_str()).chain(joined);
        let mut targets = self.packages().flat_map(|package| &package.targets);
        Ok(targets.any(|target| target.doctest)
            && (flags.iter().any(|it| it == "--no-run") || !filters_among(values).is_empty()))
    }
}
