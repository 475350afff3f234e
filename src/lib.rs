//! Measures how much of a function's outcome space its tests have proved.
