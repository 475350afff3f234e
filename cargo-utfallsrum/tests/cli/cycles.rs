//! No modules of this workspace depend on each other in a cycle.
//!
//! The rule holds among the children of each module. A child counts together with everything
//! inside it, and a name counts as the module that defines it, whichever one re-exports it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use cargo_utfallsrum::Workspace;
use rstest::rstest;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Token, UseTree};

use crate::support::Project;

/// The segments of a path. Those of a module start at its crate's root.
type Segments = Vec<String>;

/// What the code of one module refers to, as written.
#[derive(Default)]
struct Module {
    paths: Vec<Segments>,
    imports: BTreeMap<String, Segments>,
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &UseTree) {
        let (ident, name) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.add_use(path, &it.tree);
            }
            UseTree::Group(it) => {
                return (it.items.iter()).for_each(|tree| self.add_use(path.clone(), tree));
            }
            UseTree::Glob(_) => return self.paths.push(path),
            UseTree::Name(it) => (&it.ident, &it.ident),
            UseTree::Rename(it) => (&it.ident, &it.rename),
        };
        path.push(ident.to_string());
        self.imports.insert(name.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let segments = path.segments.iter().map(|it| it.ident.to_string());
            self.paths.push(segments.collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        (arguments.iter().flatten()).for_each(|argument| self.visit_expr(argument));
        self.visit_path(&call.path);
    }

    /// `pub(in path)` grants access, and uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    /// Takes each file below `source` for the module of its name.
    fn read(source: &Path) -> Self {
        let mut modules = Self::default();
        let files = ignore::Walk::new(source).map(|entry| entry.unwrap().into_path());
        for file in files.filter(|file| file.extension().is_some_and(|it| it == "rs")) {
            let relative = file.strip_prefix(source).unwrap().with_extension("");
            let name = relative.iter().map(|it| it.to_str().unwrap().to_owned());
            let name = name.filter(|segment| segment != "mod" && segment != "lib");
            let parsed = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
            modules.add(name.collect(), &parsed.items);
        }
        modules
    }

    fn add(&mut self, name: Segments, items: &[Item]) {
        let mut module = Module::default();
        for item in items {
            let Item::Mod(child) = item else {
                module.visit_item(item);
                continue;
            };
            if let Some((_, items)) = &child.content {
                self.add([&name[..], &[child.ident.to_string()]].concat(), items);
            }
        }
        self.0.insert(name, module);
    }

    /// The module that defines what `path` names when it is written in module `at`.
    fn resolve(&self, mut at: Segments, path: &[String]) -> Segments {
        for segment in path {
            let child = [&at[..], std::slice::from_ref(segment)].concat();
            let import = self.0.get(&at).and_then(|it| it.imports.get(segment));
            match (segment.as_str(), import) {
                ("crate", _) => at.clear(),
                ("super", _) => drop(at.pop()),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => at = child,
                // `use heck::heck` would otherwise lead back to itself.
                (_, Some(import)) if import[0] != *segment => at = self.resolve(at, import),
                _ => break,
            }
        }
        at
    }

    /// Each dependency between sibling modules that is part of a cycle, as `a -> b`.
    fn cycles(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.paths {
                let to = self.resolve(from.clone(), path);
                if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    edges.insert((from[..=fork].join("::"), to[..=fork].join("::")));
                }
            }
        }
        let leads_back = |(from, to): &&(String, String)| {
            let (mut reached, mut open) = (BTreeSet::new(), vec![to]);
            while let Some(module) = open.pop() {
                let next = edges.iter().filter(|(a, _)| a == module).map(|(_, b)| b);
                open.extend(next.filter(|next| reached.insert(*next)));
            }
            reached.contains(from)
        };
        let in_cycles = edges.iter().filter(leads_back);
        in_cycles.map(|(a, b)| format!("{a} -> {b}")).collect()
    }
}

#[test]
fn no_modules_of_the_workspace_form_a_cycle() {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
    let mut found = Vec::new();
    for package in Workspace::load(Some(&manifest)).unwrap().members() {
        let modules = Crate::read(package.manifest_path.with_file_name("src").as_ref());
        assert!(!modules.0.is_empty(), "{} has no sources", package.name);
        found.extend((modules.cycles().iter()).map(|edge| format!("{}: {edge}", package.name)));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[rstest]
#[case::none("", &[])]
#[case::import("use crate::{a::{self, X}};", &["a -> b", "b -> a"])]
#[case::re_export("use crate::Y;", &["a -> b", "b -> a"])]
#[case::macro_argument("fn f() { dbg!(super::super::a::X); }", &["a -> b", "b -> a"])]
#[case::three("use crate::c::*;", &["a -> b", "b -> c", "c -> a"])]
#[case::nested("fn f(_: super::two::Z) {}", &["b::one -> b::two", "b::two -> b::one"])]
fn a_cycle_is_found(#[case] code: &str, #[case] expected: &[&str]) {
    let project = Project::new(&[
        (
            "src/lib.rs",
            "mod a; mod b; use a::X as Y; mod c { use crate::a; }",
        ),
        ("src/a.rs", "use crate::b::W; pub struct X;"),
        ("src/b/mod.rs", "mod one; mod two; pub use one::W;"),
        ("src/b/one.rs", &format!("pub struct W; {code}")),
        ("src/b/two.rs", "use super::W; pub struct Z;"),
    ]);
    assert_eq!(Crate::read(&project.path("src")).cycles(), expected);
}
