//! The procedural macros of `utfallsrum`.
