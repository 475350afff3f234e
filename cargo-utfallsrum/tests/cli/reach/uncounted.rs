//! Functions to which the compiler gives no coverage counter.
#![cfg(target_os = "linux")]

use super::{PLAIN, gaps, gate, project, ran, reason, verdict};

const POLL: &str = "
    #[cfg(test)]
    fn poll(future: impl Future) {
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        assert!(std::pin::pin!(future).poll(&mut context).is_ready());
    }";

#[test]
fn a_boxed_future_ran_only_if_it_was_polled() {
    let library = r#"
        /// ```
        /// use demo::Service;
        /// let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        /// assert!(().in_a_doctest().as_mut().poll(&mut context).is_ready());
        /// ```
        #[async_trait::async_trait]
        pub trait Service: Sync {
            async fn polled(&self) {}
            async fn in_a_doctest(&self) -> u8 { 1 }
            async fn dropped(&self, text: String) -> usize { text.len() }
            #[tracing::instrument(skip(self))]
            async fn traced(&self, n: Option<u8>) -> Option<u8> { n.map(|n| n + 1) }
            #[tracing::instrument(skip(self))]
            async fn traced_and_dropped(&self, n: u8) -> u8 { n }
            #[tracing::instrument(skip(self))]
            async fn traced_and_spared(&self, n: u8) -> u8 { n }
        }
        impl Service for () {}

        #[test]
        fn calls() {
            poll(().polled());
            poll(().traced(None));
            drop((().dropped(String::new()), ().traced_and_dropped(1)));
        }"#;
    let dependencies = "[dependencies]\nasync-trait = '0.1'
        tracing = { version = '0.1', default-features = false, features = ['attributes', 'std'] }";
    let project = project(dependencies, &[("src/lib.rs", &format!("{library}{POLL}"))]);
    let report = verdict(&mut gate(&project, &[]));
    let name = |method| format!("demo::Service::{method}");
    assert_eq!(ran(&report), ["in_a_doctest", "polled", "traced"].map(name));
    let spared = ["dropped", "traced_and_dropped", "traced_and_spared"].map(name);
    assert_eq!(gaps(&report), spared);
    assert_eq!(reason(&report, &spared[0]), "never ran");
    assert_eq!(reason(&report, &spared[1]), "never ran");
}

#[test]
fn each_has_the_reason_that_applies_and_a_checked_hit_proves_it() {
    let library = r#"
        pub struct Id(pub u8);
        #[automatically_derived]
        impl Id {
            pub fn proved(n: u8) -> u8 { n }
            pub fn described(n: u8) -> u8 { n }
        }
        pub fn uncallable(never: std::convert::Infallible) { match never {} }
        #[cfg(not(test))]
        pub fn twin(n: u8) -> u8 { n }
        #[cfg(test)]
        pub fn twin(n: u8) -> u8 { n }

        #[cfg(test)]
        mod tests {
            use super::*;
            utfallsrum::outcome_spaces! {
                fn = Id::proved(n), classes(small = n < 9 => n);
                fn = Id::described(n), classes(any = "whatever it is");
                fn = twin(n), classes(large = n > 9 => n)
            }

            #[test]
            fn hits() {
                utfallsrum::hit!(small, Id::proved(1));
                let out = Id::described(1);
                utfallsrum::hit!(any, out == 1);
                utfallsrum::hit!(large, twin(10));
            }
        }"#;
    let manifest = "[[bin]]\nname = 'tool'\npath = 'tool.rs'\ntest = false
        [dev-dependencies]\nutfallsrum = { path = \"$UTFALLSRUM\" }";
    let files = [("src/lib.rs", library), ("tool.rs", "fn main() {}")];
    let report = verdict(&mut gate(&project(manifest, &files), &[]));
    assert_eq!(ran(&report), ["demo::Id::proved"]);
    for (id, cause) in [
        ("demo::Id::described", "`#[automatically_derived]`"),
        ("demo::uncallable", "nothing can call it"),
        ("demo::twin", "no instrumented program contains it"),
        (
            "demo[bin:tool]::main",
            "no instrumented program contains it",
        ),
    ] {
        let reason = reason(&report, id);
        assert!(
            reason.starts_with("cannot be measured") && reason.contains(cause),
            "{reason}"
        );
    }
}

#[test]
fn a_library_with_only_doctests_is_told_what_never_ran() {
    let library = "/// ```\n/// demo::shown();\n/// ```\npub fn shown() {}\npub fn spared() {}";
    let project = project("[lib]\ntest = false", &[("src/lib.rs", library)]);
    let report = verdict(&mut gate(&project, &[]));
    assert_eq!(ran(&report), ["demo::shown"]);
    assert_eq!(reason(&report, "demo::spared"), "never ran");
}

/// One member is named like a build script, and has marks. A build script links it without the shim.
/// Another has no C library. The third only holds tests.
#[test]
#[cfg(target_arch = "x86_64")]
fn unusual_members_build_as_usual_and_their_tests_count() {
    let package = |name: &str, more: &str| PLAIN.replace("demo", name) + more;
    let shared = "build-script-kit.path = '../kit'";
    let ungated = "metadata.utfallsrum.gate = false\n";
    let board = r#"
        #![no_std]
        #![no_main]
        #[panic_handler]
        fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }
        #[unsafe(no_mangle)]
        extern "C" fn _start() -> ! { loop {} }"#;
    let files = [
        ("kit/Cargo.toml", package("build-script-kit", "")),
        (
            "kit/src/lib.rs",
            "// async_trait\npub fn generic<T>(_: T) {} pub fn early() {}".into(),
        ),
        (
            "board/Cargo.toml",
            package("board", "[[bin]]\nname = 'board'\ntest = false"),
        ),
        (
            "board/build.rs",
            r#"fn main() { println!("cargo::rustc-link-arg-bins=-nostdlib") }"#.into(),
        ),
        ("board/src/main.rs", board.into()),
        ("board/tests/builds.rs", String::new()),
        (
            "checks/Cargo.toml",
            package(
                "checks",
                &format!("{ungated}[dependencies]\n{shared}\n[build-dependencies]\n{shared}"),
            ),
        ),
        (
            "checks/build.rs",
            "fn main() { build_script_kit::early() }".into(),
        ),
        (
            "checks/src/lib.rs",
            "#[test] fn t() { build_script_kit::generic(1) }".into(),
        ),
    ];
    let project = project(
        "",
        &files.each_ref().map(|(path, text)| (*path, text.as_str())),
    );
    let workspace = "[workspace]\nresolver = '3'\nmembers = ['kit', 'board', 'checks']
        [profile.dev]\npanic = 'abort'";
    project.write("Cargo.toml", workspace);
    let report = verdict(&mut gate(&project, &["--target-dir", "a target"]));
    assert_eq!(ran(&report), ["build_script_kit::generic"]);
    assert!(reason(&report, "board[bin:board]::halt").contains("no instrumented program"));
}
