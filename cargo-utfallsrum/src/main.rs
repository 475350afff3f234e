//! The `cargo utfallsrum` program.

fn main() -> std::process::ExitCode {
    cargo_utfallsrum::cli::main()
}
