//! What only a whole process shows, on real crates that cargo builds.

mod docs;
mod evidence;
mod hygiene;
mod linking;
mod project;
mod records;
mod rollup;
mod sweeps;
mod wrong;
