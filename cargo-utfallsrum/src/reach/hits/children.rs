//! What the programs that tests started have run. A hit that shows no call owns those of its test.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;

use super::excerpt::{Excerpt, HasArms};
use super::footprint::{self, Footprint, Stopped};
use crate::reach::files::SourceFiles;
use crate::reach::flags::{CHILD_PREFIX, ORPHAN_PREFIX};
use crate::reach::map::MappedFunction;
use crate::reach::marks;
use crate::reach::profile::{FunctionKey, Profile, Profiles};

/// Who started some processes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Parent {
    /// This test process, in this turn. The meter's `Children` says what a turn is.
    Test(String, u64),
    /// One that cleared their environment, which would have named it.
    Unknown,
}

impl Parent {
    /// From the name of a profile or of a process file. `None` if no test with hits started it.
    fn of(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        if name.starts_with(ORPHAN_PREFIX) {
            return Some(Self::Unknown);
        }
        let mut parts = name.strip_prefix(CHILD_PREFIX)?.split('-');
        Some(Self::Test(
            parts.next()?.to_owned(),
            parts.next()?.parse().ok()?,
        ))
    }
}

/// What the processes of one program ran, by who started them.
#[derive(Default)]
pub(super) struct Children {
    pub(super) footprints: Vec<(Parent, Vec<Footprint>)>,
    pub(super) excerpts: BTreeMap<Parent, Excerpt>,
}

/// Reads the processes that ran `binary`, whose coverage map is `map`.
pub(super) fn read(
    binary: &Path,
    map: &HashMap<FunctionKey, MappedFunction>,
    profiles: &Profiles,
    files: &mut SourceFiles,
    has_arms: HasArms<'_>,
) -> Result<Children> {
    let mut children = Children::default();
    let processes = profiles.processes(binary).iter();
    let (parents, processes): (Vec<_>, Vec<_>) =
        (processes.filter_map(|path| Some((Parent::of(path)?, path.clone())))).unzip();
    let mut stopped: HashMap<Parent, Stopped> = HashMap::new();
    for (parent, run) in parents
        .into_iter()
        .zip(marks::read(binary, &processes, files, |at| has_arms(&at.file))?.runs)
    {
        let stopped = stopped.entry(parent.clone()).or_default();
        (stopped.places).extend(run.exit_stops.iter().chain(&run.panic_stops).cloned());
        stopped.unlocated = stopped.unlocated.saturating_add(run.unlocated_stops);
        children.excerpts.entry(parent).or_default().runs.push(run);
    }

    let unknown = Stopped {
        places: Vec::new(),
        unlocated: u64::MAX,
    };
    for path in profiles.of_binary(binary) {
        if let Some(parent) = Parent::of(path) {
            let stopped = stopped.get(&parent).unwrap_or(&unknown);
            let counts: HashMap<_, _> = Profile::read(path)?.ran().collect();
            let excerpt = children.excerpts.entry(parent.clone()).or_default();
            excerpt.add_counts(map, &counts, has_arms);
            (children.footprints).push((parent, footprint::of_sample(map, counts, stopped)));
        }
    }
    Ok(children)
}
