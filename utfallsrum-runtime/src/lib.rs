//! The part of `utfallsrum` that runs inside a test process.
