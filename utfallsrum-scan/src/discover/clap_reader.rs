//! Works out a tree of subcommands from clap's derives, and by following its builder's calls.

use std::collections::BTreeSet;

use super::definitions::{Definer, Definitions, Site};
use super::subcommand::{Subcommand, Subcommands, Word};
use crate::Position;
use crate::outline::{BUILDER_TYPES, Change, Command, Path, Recipe, Role, SUBCOMMAND, Shape, Step};
use crate::resolve::{Definition, Namespace, Resolver, View};
use crate::tree::{File, Requirements, TypeId};

const UNKNOWN_NAME: &str =
    "the name of this subcommand is computed, so its key has the name of its variant";
const UNKNOWN_SUBCOMMAND: &str =
    "the scan cannot follow how this subcommand is made, so it is not listed as `cli_command`";

/// Recipes share their parts, so a short function can stand for an exponential amount of work.
const MOST_STEPS: usize = 1_000_000;

/// The functions of clap's traits that add a type's subcommands to a builder.
const DERIVED: [&str; 4] = ["command", "into_app", "augment_subcommands", "augment_args"];

/// A note for the report: a file, a line and a sentence.
pub(super) type Note = (File, u32, &'static str);

pub(super) struct ClapReader<'a> {
    resolver: Resolver<'a>,
    definitions: Definitions<'a>,
    /// The recipes and the types that are being read. None can hold itself.
    open_recipes: Vec<&'a Recipe>,
    open_types: Vec<TypeId>,
    steps_left: usize,
    pub(super) notes: BTreeSet<Note>,
}

#[derive(Clone)]
enum Value {
    Text(String),
    Command(Box<Draft>),
    Unknown,
}

/// A command that the builder is making.
#[derive(Clone)]
struct Draft {
    command: Subcommand,
    has_arguments: bool,
    needs_any_argument: bool,
}

impl<'a> ClapReader<'a> {
    pub(super) fn new(resolver: Resolver<'a>) -> Self {
        Self {
            resolver,
            definitions: Definitions::new(resolver),
            open_recipes: Vec::new(),
            open_types: Vec::new(),
            steps_left: MOST_STEPS,
            notes: BTreeSet::new(),
        }
    }

    /// The text of a constant.
    pub(super) fn constant(&mut self, site: Site<'a>, path: &Path) -> Option<String> {
        match self.call(site, path, &[]).as_slice() {
            [Value::Text(text)] => Some(text.clone()),
            _ => None,
        }
    }

    /// The commands that a recipe makes with the builder.
    pub(super) fn built(&mut self, site: Site<'a>, recipe: &'a Recipe) -> Vec<Subcommand> {
        let values = self.evaluate(site, recipe, &[]).into_iter();
        values.filter_map(Value::into_command).collect()
    }

    /// The subcommands that clap's derives give a type.
    pub(super) fn derived(&mut self, id: TypeId) -> Subcommands {
        let tree = self.resolver.tree;
        let ty = &tree[id];
        let Some(command) = ty
            .shape
            .command()
            .filter(|_| !self.open_types.contains(&id))
        else {
            return Subcommands::default();
        };
        self.open_types.push(id);
        let mut found = self.below_fields(id, command);
        if let Shape::Enum(..) = ty.shape {
            let positions = 0..ty.shape.variants().len();
            found.all = positions.filter_map(|at| self.variant(id, at)).collect();
            found.is_required = true;
        }
        self.open_types.pop();
        require(
            &mut found.all,
            &Requirements::default().within(tree, ty.condition),
        );
        found
    }

    fn variant(&mut self, id: TypeId, position: usize) -> Option<Subcommand> {
        let tree = self.resolver.tree;
        let (ty, variant) = (&tree[id], &tree[id].shape.variants()[position]);
        let command = variant.command.as_ref()?;
        let mut found = Subcommand {
            name: command.name.clone(),
            aliases: Vec::new(),
            word: match command.role {
                Role::Flattened => Word::Flattened,
                Role::External => Word::External,
                Role::Parser | Role::Part => Word::Name,
            },
            variant: Some((id, position)),
            file: ty.file.clone(),
            position: Position {
                line: variant.name.line,
                column: variant.name.column,
            },
            requirements: Requirements::default().and(tree[ty.scope].krate, &variant.cfg),
            below: self.below_fields(id, command),
        };
        let site = Site {
            owner: Some(&ty.name.text),
            file: &ty.file,
            scope: ty.scope,
        };
        for change in &command.changes {
            if !self.name(&mut found, site, change, &[]) {
                (self.notes).insert((ty.file.clone(), variant.name.line, UNKNOWN_NAME));
            }
        }
        Some(found)
    }

    fn below_fields(&mut self, owner: TypeId, command: &Command) -> Subcommands {
        let tree = self.resolver.tree;
        let mut found = Subcommands {
            is_required: command.needs_subcommand,
            ..Subcommands::default()
        };
        for field in &command.nested {
            let scope = tree[owner].scope;
            for ty in self.resolver.types_at(scope, &field.path) {
                let mut inner = self.derived(ty);
                inner.is_required &= !field.is_optional;
                if let Shape::Enum(..) = tree[ty].shape {
                    inner.subjects.extend(field.name.clone());
                }
                require(
                    &mut inner.all,
                    &Requirements::default().and(tree[scope].krate, &field.cfg),
                );
                found.append(inner);
            }
        }
        found
    }

    /// Applies a change of the name or the aliases. `false` if the new name is not known.
    fn name(
        &mut self,
        command: &mut Subcommand,
        site: Site<'a>,
        change: &'a Change,
        given: &[Vec<Value>],
    ) -> bool {
        match change {
            Change::Rename(recipe) => match self.evaluate(site, recipe, given).pop() {
                Some(Value::Text(name)) => command.name = name,
                _ => return false,
            },
            Change::AddAliases(dashes, recipe) => {
                for value in self.evaluate(site, recipe, given) {
                    if let Value::Text(alias) = value {
                        command.aliases.push(format!("{dashes}{alias}"));
                    }
                }
            }
            _ => {}
        }
        true
    }

    /// One value, or those of a list. `given` are the values of the function's parameters.
    fn evaluate(&mut self, site: Site<'a>, recipe: &'a Recipe, given: &[Vec<Value>]) -> Vec<Value> {
        let (mut recipe, mut steps) = (recipe, Vec::new());
        while let Recipe::Step(inner, step) = recipe {
            steps.push(step);
            recipe = inner;
        }
        self.steps_left = self.steps_left.saturating_sub(1 + steps.len());
        let mut values = match recipe {
            _ if self.steps_left == 0 => return vec![Value::Unknown],
            Recipe::Text(text) => vec![Value::Text(text.clone())],
            Recipe::Path(path) => self.call(site, path, &[]),
            Recipe::Parameter(at) => given.get(*at).cloned().unwrap_or(vec![Value::Unknown]),
            Recipe::List(parts) => {
                (parts.iter().flat_map(|it| self.evaluate(site, it, given))).collect()
            }
            Recipe::Call(path, arguments, position) => {
                let arguments = arguments.iter().map(|it| self.evaluate(site, it, given));
                let arguments: Vec<_> = arguments.collect();
                (self.call_clap(site, path, &arguments, *position))
                    .unwrap_or_else(|| self.call(site, path, &arguments))
            }
            Recipe::Step(..) | Recipe::Unknown => vec![Value::Unknown],
        };
        for value in &mut values {
            if let Value::Command(draft) = value {
                (steps.iter().rev()).for_each(|step| self.apply(draft, site, step, given));
            }
        }
        values
    }

    fn apply(&mut self, draft: &mut Draft, site: Site<'a>, step: &'a Step, given: &[Vec<Value>]) {
        let mut added = Vec::new();
        match &step.change {
            Change::AddSubcommands(recipe) => {
                for value in self.evaluate(site, recipe, given) {
                    match value.into_command().filter(|it| !it.name.is_empty()) {
                        Some(command) => added.push(command),
                        None => {
                            let note = (site.file.clone(), step.position.line, UNKNOWN_SUBCOMMAND);
                            self.notes.insert(note);
                        }
                    }
                }
            }
            Change::AllowExternalSubcommands => added.push(Subcommand {
                word: Word::External,
                ..Draft::new(site, "external", step.position).command
            }),
            Change::AddArguments => draft.has_arguments = true,
            Change::RequireSubcommand => draft.command.below.is_required = true,
            Change::RequireAnyArgument => draft.needs_any_argument = true,
            Change::Rename(_) | Change::AddAliases(..) => {
                if !self.name(&mut draft.command, site, &step.change, given) {
                    draft.command.name.clear();
                }
            }
        }
        let krate = self.resolver.tree[site.scope].krate;
        require(&mut added, &Requirements::default().and(krate, &step.cfg));
        draft.command.below.all.extend(added);
    }

    /// The value of a call of `Command::new` or its like, or of a function that a derive made.
    fn call_clap(
        &mut self,
        site: Site<'a>,
        path: &Path,
        arguments: &[Vec<Value>],
        position: Position,
    ) -> Option<Vec<Value>> {
        let (function, ty) = path.segments.split_last()?;
        let ty = Path {
            segments: ty.to_vec(),
            ..path.clone()
        };
        let first = arguments.first().cloned();
        if DERIVED.contains(&function.as_str()) && !ty.segments.is_empty() {
            let tree = self.resolver.tree;
            let types = self.resolver.types_at(site.scope, &ty);
            let id = types
                .into_iter()
                .find(|&id| tree[id].shape.command().is_some())?;
            let mut draft = match first.and_then(|mut values| values.pop()) {
                Some(Value::Command(draft)) => draft,
                _ => Draft::new(site, "", position),
            };
            let mut below = self.derived(id);
            below.is_required &= function != "augment_subcommands";
            draft.command.below.append(below);
            return Some(vec![Value::Command(draft)]);
        }
        // `use clap::Command as Cli` gives the type another name.
        let is_builder = || {
            let found = self
                .resolver
                .path(site.scope, &ty, Namespace::Type, View::Shipped);
            let mut names = found.iter().map(|definition| match definition {
                Definition::Unseen(path) => path.segments.last().map_or("", String::as_str),
                _ => "",
            });
            BUILDER_TYPES.contains(&ty.last()) || names.any(|name| BUILDER_TYPES.contains(&name))
        };
        let command = |name: Value| match name {
            Value::Text(name) => Value::Command(Draft::new(site, &name, position)),
            _ => Value::Command(Draft::new(site, "", position)),
        };
        match (ty.last(), function.as_str()) {
            ("Vec", "new" | "with_capacity") => Some(Vec::new()),
            ("Vec" | "String" | "Str", "from") | ("", "Ok" | "Some") => first,
            (_, "new" | "with_name") if is_builder() => {
                Some(first?.into_iter().map(command).collect())
            }
            _ => None,
        }
    }

    /// The value of a constant, or of a call of one of the workspace's functions.
    fn call(&mut self, site: Site<'a>, path: &Path, arguments: &[Vec<Value>]) -> Vec<Value> {
        let is_open = |it: &Definer<'_>| {
            (self.open_recipes.iter()).any(|&open| std::ptr::eq(open, it.recipe))
        };
        let mut definers = self.definitions.named(site, path);
        definers.retain(|definer| !is_open(definer));
        if definers.is_empty() {
            return vec![Value::Unknown];
        }
        let tree = self.resolver.tree;
        let mut values = Vec::new();
        for definer in definers {
            self.open_recipes.push(definer.recipe);
            let mut made = self.evaluate(definer.site, definer.recipe, arguments);
            self.open_recipes.pop();
            for value in &mut made {
                if let (Value::Command(draft), Some(id)) = (value, definer.function) {
                    let own = draft.command.requirements.clone();
                    draft.command.requirements = own.within(tree, tree[id].condition);
                }
            }
            values.extend(made);
        }
        values
    }
}

impl Draft {
    /// A new command of the builder. Its name is empty if it is not known.
    fn new(site: Site<'_>, name: &str, position: Position) -> Box<Self> {
        let command = Subcommand {
            name: name.to_owned(),
            aliases: Vec::new(),
            word: Word::Name,
            variant: None,
            file: site.file.clone(),
            position,
            requirements: Requirements::default(),
            below: Subcommands {
                subjects: vec![SUBCOMMAND.to_owned()],
                ..Subcommands::default()
            },
        };
        Box::new(Self {
            command,
            has_arguments: false,
            needs_any_argument: false,
        })
    }
}

impl Value {
    fn into_command(self) -> Option<Subcommand> {
        let Self::Command(mut draft) = self else {
            return None;
        };
        draft.command.below.is_required |= draft.needs_any_argument && !draft.has_arguments;
        Some(draft.command)
    }
}

/// Makes each command need `outer` too.
fn require(commands: &mut [Subcommand], outer: &Requirements) {
    for command in commands {
        command.requirements = outer.clone().with(&command.requirements);
    }
}
