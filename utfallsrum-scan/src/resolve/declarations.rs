//! Finds the function that a declaration of a space names.

use std::fmt;
use std::path::Path as FilePath;

use utfallsrum_core::record::Declaration;

use super::methods::Found;
use super::{Definition, Namespace, Resolver, View};
use crate::distinct;
use crate::outline::{Callee, Path, Site, crate_name};
use crate::tree::{CrateId, CrateKind, PackageId, ScopeId};

/// Why a path names no function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved(pub(crate) String);

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Resolver<'_> {
    /// The id of the function that the `fn =` of a declaration in `package` names.
    pub(crate) fn declaration(
        self,
        package: PackageId,
        declaration: &Declaration,
    ) -> Result<String, Unresolved> {
        let written = declaration.subject.as_str();
        let found = self.declared(package, declaration);
        // A file that could not be read is the likeliest reason for finding nothing.
        let mut crates = self.tree.crates.iter().filter(|it| it.package == package);
        match crates.find_map(|krate| krate.errors.first()) {
            Some((_, error)) if found.is_empty() => Err(Unresolved(error.clone())),
            _ => only(written, found),
        }
    }

    /// The function that an outcome built by hand names, with a path such as `demo::parse`. A
    /// library of that name comes before a binary.
    pub(crate) fn emitted(self, written: &str) -> Result<String, Unresolved> {
        let (tree, text) = (self.tree, written.replace('-', "_"));
        let name = crate_name(&text);
        let callee = Callee::parse(&text.replacen(name, "crate", 1));
        let of_kind = |kind| {
            let is_named = |&id: &CrateId| tree[id].kind == kind && tree[id].name() == name;
            let crates = tree.crate_ids().filter(is_named);
            distinct(crates.flat_map(|id| self.in_root(id, callee.as_ref())))
        };
        match of_kind(CrateKind::Library) {
            none if none.is_empty() => only(written, of_kind(CrateKind::Binary)),
            found => only(written, found),
        }
    }

    /// The function that a hit of `declaration` called, by its `type_name`.
    pub(crate) fn called(
        self,
        package: PackageId,
        declaration: &Declaration,
        type_name: &str,
    ) -> Option<String> {
        let declared = self.declared(package, declaration);
        let scopes = self.declaring_scopes(package, declaration).into_iter();
        let homes = distinct(scopes.map(|scope| self.tree[scope].krate));
        let callee = Callee::parse(type_name).map(Callee::by_definition);
        let from = |home| self.in_root(home, callee.as_ref());
        let mut found: Vec<Found> = homes.into_iter().flat_map(from).collect();
        found.retain(|function| *function != Found::Unseen);
        if let [only @ Found::Function { id, is_local }] = declared.as_slice() {
            // `type_name` has made-up segments for blocks and doctests, so it finds no function
            // there. If it at least names the declaration's crate, the declared function is meant.
            let own_crate = format!("{}::", crate_name(&declaration.place.module));
            if found.contains(only)
                || (found.is_empty() && *is_local && type_name.contains(&own_crate))
            {
                return Some(id.clone());
            }
        }
        only(type_name, distinct(found)).ok()
    }

    fn declared(self, package: PackageId, declaration: &Declaration) -> Vec<Found> {
        let Some(callee) = Callee::parse(declaration.subject.as_str()) else {
            return Vec::new();
        };
        let scopes = self.declaring_scopes(package, declaration).into_iter();
        distinct(scopes.flat_map(|start| self.in_scopes_of_hits(start, declaration, &callee)))
    }

    /// Resolves a declaration's path where its hits stand, since that is where the macros expand
    /// it. If it has no hit, these are tried in turn: `start`, the scopes in it, and the one around
    /// it.
    fn in_scopes_of_hits(
        self,
        start: ScopeId,
        declaration: &Declaration,
        callee: &Callee,
    ) -> Vec<Found> {
        let tree = self.tree;
        let view = View::TestsOf(tree[start].krate);
        let callee = |&scope: &ScopeId| self.callee(scope, callee, view);
        let resolve = |scopes: &[ScopeId]| distinct(scopes.iter().flat_map(callee));
        // A scope with a declaration of its own hides this one.
        let (mut inside, mut next) = (vec![start], 0);
        while let Some(&scope) = inside.get(next) {
            let children = tree[scope].children.iter();
            inside.extend(children.filter(|&&child| !tree[child].declares));
            next += 1;
        }
        let is_ours = |class: &Option<String>| {
            (class.as_ref()).is_none_or(|name| declaration.classes.iter().any(|c| c.name == *name))
        };
        let has_hit = |&scope: &ScopeId| {
            tree[scope].hits.iter().any(is_ours) || tree.hits_through_macro(scope)
        };
        let with_hits = inside.iter().copied().filter(has_hit);
        let mut with_hits: Vec<_> = with_hits.map(|scope| self.naming_scope(scope)).collect();
        with_hits.sort_unstable();
        with_hits.dedup();
        let tiers = [
            &with_hits,
            &[start][..],
            &inside,
            tree[start].parent.as_slice(),
        ];
        let mut found = tiers.into_iter().map(resolve);
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The nearest scope that declares any name. A path means the same there as in `scope`, so many
    /// hits share one lookup.
    fn naming_scope(self, scope: ScopeId) -> ScopeId {
        let has_names = |&id: &ScopeId| {
            let around = &self.tree[id];
            around.module == id
                || around.self_impl.is_some()
                || !around.names.is_empty()
                || !around.globs.is_empty()
        };
        self.tree.ancestors(scope).find(has_names).unwrap_or(scope)
    }

    /// The scopes that the declaration may stand on. There are several if its place is ambiguous.
    fn declaring_scopes(self, package: PackageId, declaration: &Declaration) -> Vec<ScopeId> {
        let (tree, place) = (self.tree, &declaration.place);
        if place.doctest {
            let sites = self.in_doctests(package, declaration).into_iter();
            return sites.map(|(_, scope)| scope).collect();
        }
        let is_home = |id: CrateId| {
            let krate = &tree[id];
            krate.package == package
                && krate.kind != CrateKind::Doctest
                && krate.name() == crate_name(&place.module)
        };
        let sites = tree.sites.get(&tree.file(FilePath::new(&place.file)));
        let sites = sites.into_iter().flatten().filter(|(site, scope)| {
            site.lines.contains(&place.line) && is_home(tree[*scope].krate)
        });
        let scopes = distinct(sites.map(|&(_, scope)| scope));
        if !scopes.is_empty() {
            return scopes;
        }
        // A macro made the declaration, or the attribute was imported under another name. Its
        // record still names the module.
        let path = Path::in_crate(&place.module);
        let homes = tree.crate_ids().filter(|&id| is_home(id));
        let modules = homes
            .flat_map(|id| self.path(tree[id].root, &path, Namespace::Type, View::TestsOf(id)));
        let scope = |definition| match definition {
            Definition::Module(scope) => Some(scope),
            _ => None,
        };
        modules.filter_map(scope).collect()
    }

    /// The line and scope of each declaration in a doctest that may be this one. The file and line
    /// in its record may be rustdoc's own, so it is found by its text.
    fn in_doctests(self, package: PackageId, declaration: &Declaration) -> Vec<(u32, ScopeId)> {
        let (tree, place) = (self.tree, &declaration.place);
        let line = |site: &Site, scope| tree.crate_of(scope).first_line + site.lines.start();
        let mut sites: Vec<&(Site, ScopeId)> = tree.doctest_sites.iter().collect();
        let subject = format!("fn={}", squeezed(declaration.subject.as_str()));
        sites.retain(|(site, scope)| {
            let mut ends = site.text.split(&subject).skip(1);
            tree.crate_of(*scope).package == package
                && ends.any(|rest| rest.starts_with(['(', ',']))
                && (declaration.classes.iter())
                    .all(|class| site.text.contains(&format!("{}=", class.name)))
        });
        // Applies a filter, unless that would leave nothing.
        let mut narrow = |keep: &dyn Fn(&Site, ScopeId) -> bool| {
            if sites.iter().any(|(site, scope)| keep(site, *scope)) {
                sites.retain(|(site, scope)| keep(site, *scope));
            }
        };
        narrow(&|site, _| {
            (declaration.classes.iter()).all(|class| site.text.contains(&squeezed(&class.contract)))
        });
        let file = tree.file(FilePath::new(&place.file));
        narrow(&|site, scope| {
            // rustdoc moves the code down by the few lines that it puts before it.
            tree.crate_of(scope).root_file == file && line(site, scope).abs_diff(place.line) <= 2
        });
        let located = |(site, scope): &(Site, ScopeId)| (line(site, *scope), *scope);
        sites.into_iter().map(located).collect()
    }

    /// The file and line of a declaration in a doctest, if only one has its text.
    pub(crate) fn doctest_place(
        self,
        package: PackageId,
        declaration: &Declaration,
    ) -> Option<(String, u32)> {
        let &[(line, scope)] = self.in_doctests(package, declaration).as_slice() else {
            return None;
        };
        let file = &self.tree.crate_of(scope).root_file;
        Some((file.display().to_string(), line))
    }

    /// What `callee` names in the root of `krate`, as that crate's tests see it.
    fn in_root(self, krate: CrateId, callee: Option<&Callee>) -> Vec<Found> {
        let (root, view) = (self.tree[krate].root, View::TestsOf(krate));
        callee.map_or_else(Vec::new, |callee| self.callee(root, callee, view))
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The id of the one function that was found, or why there is none.
fn only(written: &str, found: Vec<Found>) -> Result<String, Unresolved> {
    let describe = |found: &Found| match found {
        Found::Function { id, .. } => format!("`{id}`"),
        Found::Unseen => "a function outside the workspace's sources".to_owned(),
    };
    Err(Unresolved(match found.as_slice() {
        [Found::Function { id, .. }] => return Ok(id.clone()),
        [] | [Found::Unseen] => {
            format!("`{written}` names no function that is written in the workspace's sources")
        }
        [first, second, ..] => {
            let [first, second] = [first, second].map(describe);
            format!("`{written}` may name {first} or {second}")
        }
    }))
}
