//! A program's tree of subcommands, whether clap's derives or its builder make it.

use crate::Position;
use crate::tree::{File, Requirements, TypeId};

/// An enum, and the position of one of its variants.
pub(super) type Variant = (TypeId, usize);

/// How the program's code knows that a subcommand was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    Variant(Variant),
    /// The builder gives the subcommand's name.
    Name(String),
}

/// What a subcommand adds to a command line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word {
    /// Its name.
    Name,
    /// Any word that names no other subcommand.
    External,
    /// Nothing: its subcommands are those of its parent.
    Flattened,
}

/// A command, and the commands below it.
#[derive(Clone)]
pub(super) struct Subcommand {
    pub(super) name: String,
    pub(super) aliases: Vec<String>,
    pub(super) word: Word,
    /// The variant that it is, if it comes from a derive.
    pub(super) variant: Option<Variant>,
    pub(super) file: File,
    pub(super) position: Position,
    /// Its own, without those of its parent.
    pub(super) requirements: Requirements,
    pub(super) below: Subcommands,
}

/// The subcommands of one command.
#[derive(Clone, Default)]
pub(super) struct Subcommands {
    pub(super) all: Vec<Subcommand>,
    /// Whether clap refuses the command without one of them.
    pub(super) is_required: bool,
    /// What a `match` on the chosen one looks at, such as the name of a field.
    pub(super) subjects: Vec<String>,
}

impl Subcommand {
    pub(super) fn choice(&self) -> Choice {
        (self.variant).map_or_else(|| Choice::Name(self.name.clone()), Choice::Variant)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        [self.name.clone()].into_iter().chain(self.aliases.clone())
    }
}

impl Subcommands {
    pub(super) fn append(&mut self, other: Self) {
        self.all.extend(other.all);
        self.is_required |= other.is_required;
        self.subjects.extend(other.subjects);
    }

    /// The subcommands, with those of a flattened one in its place.
    pub(super) fn flattened(&self) -> Vec<&Subcommand> {
        let each = self.all.iter().flat_map(|command| match command.word {
            Word::Flattened if !command.below.all.is_empty() => command.below.flattened(),
            _ => vec![command],
        });
        each.collect()
    }

    /// The subcommands at every depth.
    pub(super) fn descendants(&self) -> Vec<&Subcommand> {
        let below = self.all.iter().flat_map(|it| it.below.descendants());
        self.all.iter().chain(below).collect()
    }
}
