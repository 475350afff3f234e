//! Excuses for gaps, and when one has gone stale.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::SurfaceKey;
use super::pattern::Pattern;

/// The most keys that are offered in place of one that names nothing.
pub(super) const OFFERED: usize = 5;

/// The surfaces that may ship uncovered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allowlist {
    /// The name of its file, for messages.
    pub path: String,
    /// Its entries, in written order, no two with the same key and branch.
    pub entries: Vec<Excuse>,
}

impl Allowlist {
    /// The entries that have not expired.
    pub fn valid_on(&self, today: Date) -> impl Iterator<Item = &Excuse> {
        (self.entries.iter()).filter(move |entry| entry.expired_on(today).is_none())
    }

    pub(super) fn place_of(&self, entry: &Excuse) -> String {
        format!("{}:{}", self.path, entry.line)
    }
}

/// One entry of an [`Allowlist`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excuse {
    /// The surface that it excuses. A `*` in it matches any text.
    pub key: SurfaceKey,
    /// The source text of the one branch that it excuses, if it does not excuse the whole surface.
    pub branch: Option<String>,
    /// Why that may ship uncovered.
    pub reason: String,
    /// The last day on which it holds.
    pub until: Option<Date>,
    /// Whether it stays valid when what it excuses is covered.
    pub may_run: bool,
    /// The line of its key, from 1.
    pub line: usize,
}

impl Excuse {
    /// How a reason that nobody has written yet starts.
    pub const TODO: &str = "TODO";

    /// Whether its reason is yet to be written.
    #[must_use]
    pub fn is_todo(&self) -> bool {
        self.reason.starts_with(Self::TODO)
    }

    /// Whether its key has a `*` that matches any text.
    #[must_use]
    pub fn is_pattern(&self) -> bool {
        Pattern::of_key(&self.key).is_some()
    }

    pub(super) fn expired_on(&self, today: Date) -> Option<Date> {
        self.until.filter(|until| *until < today)
    }
}

/// A day in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Date {
    /// The year.
    pub year: i16,
    /// From 1.
    pub month: i8,
    /// From 1.
    pub day: i8,
}

impl Date {
    /// A day on which no entry has expired.
    pub const EARLIEST: Self = Self {
        year: i16::MIN,
        month: 1,
        day: 1,
    };
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// An [`Excuse`] that no longer holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StaleEntry {
    /// Its key.
    pub key: SurfaceKey,
    /// Its `branch`, if it has one.
    pub branch: Option<String>,
    /// The file and line of the entry.
    pub place: String,
    /// Why it is stale.
    #[serde(flatten)]
    pub staleness: Staleness,
}

/// Why an [`Excuse`] is stale. It displays as a short phrase.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", tag = "cause")]
pub enum Staleness {
    /// Its surface is covered, or a hit took its branch.
    Covered,
    /// No surface has its key, or the surface has no such branch.
    Gone {
        /// The keys of the surfaces whose ids end alike.
        similar: Vec<SurfaceKey>,
        /// If only the branch is gone, the code of the first that the surface has untaken.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        untaken: Option<Vec<String>>,
    },
    /// Its last day has passed.
    Expired {
        /// That day.
        until: Date,
    },
}

impl fmt::Display for Staleness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Covered => f.write_str("it is covered now"),
            Self::Expired { until } => write!(f, "it was valid until {until}"),
            Self::Gone { similar, untaken } => match untaken {
                None => {
                    let keys = Vec::from_iter(similar.iter().map(SurfaceKey::short));
                    write!(f, "no such surface{}", DidYouMean(&keys))
                }
                Some(untaken) => write!(f, "no such branch{}", DidYouMean(untaken)),
            },
        }
    }
}

/// Displays as "; did you mean `a` or `b`?", or as nothing if there are no keys.
pub(super) struct DidYouMean<'a, T>(pub &'a [T]);

impl<T: fmt::Display> fmt::Display for DidYouMean<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<String> = self.0.iter().map(|key| format!("`{key}`")).collect();
        match keys.is_empty() {
            true => Ok(()),
            false => write!(f, "; did you mean {}?", keys.join(" or ")),
        }
    }
}

/// Finds the full keys for a bare name, or for the old path of a function that has moved.
pub(super) struct Namesakes<'a>(HashMap<&'a str, Vec<&'a SurfaceKey>>);

impl<'a> Namesakes<'a> {
    /// Indexes `keys`. If more than [`OFFERED`] share a name, the first of them are offered.
    pub(super) fn among(keys: impl Iterator<Item = &'a SurfaceKey>) -> Self {
        let mut by_ending: HashMap<_, Vec<_>> = HashMap::new();
        for key in keys {
            for ending in endings(&key.id) {
                by_ending.entry(ending).or_default().push(key);
            }
        }
        Self(by_ending)
    }

    /// The keys whose ids end most like that of `key`.
    pub(super) fn of(&self, key: &SurfaceKey) -> Vec<SurfaceKey> {
        let namesakes = endings(&key.id).find_map(|ending| self.0.get(ending));
        let namesakes = namesakes.into_iter().flatten();
        namesakes.take(OFFERED).copied().cloned().collect()
    }
}

/// The endings of an id, longest first: `a::b::c::d` gives `b::c::d`, `c::d` and `d`.
fn endings(id: &str) -> impl Iterator<Item = &str> {
    const SEPARATORS: [char; 3] = [':', ' ', '.'];
    let starts = id.rmatch_indices(SEPARATORS).map(|(at, _)| at + 1);
    let endings = starts.chain([0]).map(|start| &id[start..]);
    let endings = endings.filter(|ending| !ending.starts_with(SEPARATORS));
    endings.take(3).collect::<Vec<_>>().into_iter().rev()
}
