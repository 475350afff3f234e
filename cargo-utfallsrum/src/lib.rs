//! The stages of `cargo utfallsrum`.
