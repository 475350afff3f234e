//! The model behind `utfallsrum`.
