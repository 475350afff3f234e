//! Gathers what core's verdict takes: the settings, the allowlist and the facts of a run.

mod allowlist;
mod evidence;
mod settings;
mod toml_file;

pub use allowlist::{AllowlistFile, Seeded};
pub use evidence::Evidence;
pub use settings::Settings;
