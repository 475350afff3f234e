//! Lists the commands of programs that use clap.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;
use super::clap_reader::{ClapReader, Note};
use super::dispatch::{Arms, Dispatch, Route, Turn};
use super::subcommand::{Subcommand, Subcommands, Word};
use crate::command_line::{CommandLine, Level, Wanted};
use crate::tree::{CrateId, CrateKind, Requirements, TypeId};
use crate::{CommandCode, Surface, Witness};

const UNUSED_SUBCOMMANDS: &str =
    "no binary is seen to parse these subcommands, so they are not listed as `cli_command`";
const UNREADABLE: &str =
    "the scan cannot read these commands, so their subcommands are not listed as `cli_command`";

pub(super) struct Commands {
    pub(super) surfaces: Vec<Surface>,
    /// What could not be listed.
    pub(super) notes: BTreeSet<Note>,
}

/// A command line, as far as it has been followed.
#[derive(Clone)]
struct Runnable<'a> {
    /// The last subcommand on it.
    command: Option<&'a Subcommand>,
    line: CommandLine,
    route: Route,
    requirements: Requirements,
}

impl Discovery<'_> {
    pub(super) fn commands(&self) -> Commands {
        let tree = self.resolver.tree;
        let mut reader = ClapReader::new(self.resolver);
        let is_binary = |&id: &CrateId| tree[id].kind == CrateKind::Binary;
        let binaries = self.crates.iter().copied().filter(is_binary);
        let programs: Vec<_> = binaries
            .filter_map(|binary| Some((binary, self.subcommands(binary, &mut reader)?)))
            .collect();

        let mut runnables = Vec::new();
        for (binary, subcommands) in &programs {
            list(subcommands, self.start(*binary), &mut runnables);
        }
        let routes: Vec<_> = runnables.iter().map(|it| &it.route).collect();
        let arms = match programs.iter().any(|(_, it)| !it.all.is_empty()) {
            true => Dispatch::new(self.resolver, &mut reader).arms(&routes),
            false => vec![Arms::default(); routes.len()],
        };
        let surfaces = runnables.into_iter().zip(arms);
        let surfaces = surfaces.flat_map(|(runnable, arms)| self.surfaces(runnable, arms));

        let all = programs.iter().flat_map(|(_, it)| it.descendants());
        let listed = all.filter_map(|command| Some(command.variant?.0)).collect();
        Commands {
            surfaces: surfaces.collect(),
            notes: reader
                .notes
                .into_iter()
                .chain(self.unlisted(&listed))
                .collect(),
        }
    }

    /// The command line of a binary with no subcommand.
    fn start(&self, binary: CrateId) -> Runnable<'static> {
        let tree = self.resolver.tree;
        let conditions = self.mains(binary).map(|id| tree[id].condition);
        let best = conditions.min_by_key(|&condition| tree.presence(condition));
        Runnable {
            command: None,
            line: CommandLine {
                program: tree[binary].target.clone(),
                words: tree[binary].target.clone(),
                levels: Vec::new(),
                handles_errors_itself: self.handles_errors_itself(binary),
            },
            route: Route {
                binary,
                turns: Vec::new(),
            },
            requirements: best.map_or_else(Requirements::default, |best| {
                Requirements::default().within(tree, best)
            }),
        }
    }

    /// One for a subcommand. A program's own command stands at each of its `main`s.
    fn surfaces(&self, runnable: Runnable<'_>, arms: Arms) -> Vec<Surface> {
        let (tree, binary) = (self.resolver.tree, runnable.route.binary);
        let key = SurfaceKey::new(SurfaceKey::CLI_COMMAND, &runnable.line.words);
        let mains = self
            .mains(binary)
            .filter(|_| runnable.route.turns.is_empty());
        let witness = Witness::Command(CommandCode {
            own: arms.own,
            shared: arms.shared,
            mains: mains.map(|id| tree[id].outline.spans.clone()).collect(),
            line: runnable.line,
        });
        let Some(command) = runnable.command else {
            let mains = self
                .mains(binary)
                .filter_map(|id| self.function(binary, id));
            let surface = |main| Surface {
                key: key.clone(),
                witness: witness.clone(),
                ..main
            };
            return mains.map(surface).collect();
        };
        let surface = |presence| Surface {
            key,
            package: self.package_name(binary),
            file: command.file.clone(),
            line: command.position.line,
            column: command.position.column,
            presence,
            public: false,
            parameters: Vec::new(),
            handler: None,
            crate_root: None,
            witness,
        };
        Vec::from_iter(runnable.requirements.presence(tree).map(surface))
    }

    /// The enums of subcommands that are not among the `listed`, and the builders that cannot be read.
    fn unlisted(&self, listed: &HashSet<TypeId>) -> Vec<Note> {
        let tree = self.resolver.tree;
        let mut notes = Vec::new();
        for (id, ty) in (0..).map(TypeId).zip(&tree.types) {
            if ty.shape.variants().iter().any(|it| it.command.is_some())
                && !listed.contains(&id)
                && !tree.is_test(ty.condition)
                && self.crates.contains(&tree[ty.scope].krate)
            {
                notes.push((ty.file.clone(), ty.name.line, UNUSED_SUBCOMMANDS));
            }
        }
        let functions = self.crates.iter().flat_map(|&id| &tree[id].functions);
        for function in functions
            .filter(|&&id| tree.is_shipped(id))
            .map(|&id| &tree[id].outline)
        {
            let lines = function.recipes.unreadable.iter().map(|it| it.line);
            notes.extend(lines.map(|line| (function.spans.file.clone(), line, UNREADABLE)));
        }
        notes
    }
}

/// Adds the command that `outer` has reached, if it runs alone, and all the commands `below` it.
fn list<'a>(below: &'a Subcommands, outer: Runnable<'a>, found: &mut Vec<Runnable<'a>>) {
    if below.all.is_empty() {
        return found.push(outer);
    }
    let beside = below.flattened();
    let named = beside.iter().filter(|it| it.word == Word::Name);
    let level = Level {
        wanted: Wanted::Nothing,
        known: Arc::from_iter(named.flat_map(|it| it.names())),
        is_open: beside.iter().any(|it| it.word != Word::Name),
    };
    if !below.is_required {
        let mut alone = outer.clone();
        alone.line.levels.push(level.clone());
        alone.route.turns.push(Turn {
            family: below.all.iter().map(Subcommand::choice).collect(),
            choice: None,
            subjects: below.subjects.clone(),
        });
        found.push(alone);
    }
    list_each(below, &outer, &level, found);
}

fn list_each<'a>(
    below: &'a Subcommands,
    outer: &Runnable<'a>,
    level: &Level,
    found: &mut Vec<Runnable<'a>>,
) {
    let family: Rc<[_]> = below.all.iter().map(Subcommand::choice).collect();
    for command in &below.all {
        let mut inner = outer.clone();
        inner.command = Some(command);
        inner.requirements = inner.requirements.with(&command.requirements);
        inner.route.turns.push(Turn {
            family: Rc::clone(&family),
            choice: Some(command.choice()),
            subjects: Vec::new(),
        });
        let (word, wanted) = match command.word {
            Word::Name => (
                command.name.clone(),
                Wanted::OneOf(command.names().collect()),
            ),
            Word::Flattened if !command.below.all.is_empty() => {
                list_each(&command.below, &inner, level, found);
                continue;
            }
            // The subcommands of a flattened type from outside the workspace count as one.
            Word::Flattened | Word::External => (format!("<{}>", command.name), Wanted::Unknown),
        };
        inner.line.words += &format!(" {word}");
        inner.line.levels.push(Level {
            wanted,
            ..level.clone()
        });
        list(&command.below, inner, found);
    }
}
