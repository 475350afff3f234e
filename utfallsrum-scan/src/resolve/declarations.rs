//! Finds the function that a declaration of a space names.

use std::path::Path as FilePath;

use utfallsrum_core::record::Declaration;

use super::methods::Found;
use super::{Definition, Namespace, Resolver, View};
use crate::outline::{Callee, Path, Site};
use crate::tree::{CrateId, CrateKind, PackageId, ScopeId};
use crate::{Unresolved, crate_name, distinct};

impl Resolver<'_> {
    pub(crate) fn declaration(
        self,
        package: PackageId,
        declaration: &Declaration,
    ) -> Result<String, Unresolved> {
        let written = declaration.subject.as_str();
        let found = self.declared(package, declaration);
        let mut crates = self
            .tree
            .crates
            .iter()
            .filter(|krate| krate.package == package);
        match (
            found.is_empty(),
            crates.find_map(|krate| krate.errors.first()),
        ) {
            (true, Some((_, error))) => Err(Unresolved(error.clone())),
            _ => only(written, found),
        }
    }

    /// The function that a path from the name of a crate names, as a hand-built outcome gives it.
    pub(crate) fn emitted(self, written: &str) -> Result<String, Unresolved> {
        let text = written.replace('-', "_");
        let of_kind = |kind| {
            let crates = self
                .tree
                .crate_ids()
                .filter(move |&id| self.tree[id].kind == kind);
            distinct(crates.flat_map(|id| self.under_crate_name(id, &text, View::TestsOf(id))))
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
        let homes = distinct(
            self.starts(package, declaration)
                .iter()
                .map(|&scope| self.tree[scope].krate),
        );
        let callee = Callee::parse(type_name).map(Callee::by_definition);
        let from = |home: CrateId| {
            (callee.iter()).flat_map(move |callee| {
                self.callee(self.tree[home].root, callee, View::TestsOf(home))
            })
        };
        let mut found: Vec<Found> = homes.into_iter().flat_map(from).collect();
        found.retain(|function| *function != Found::Outside);
        if let [only @ Found::Function(id, is_local)] = declared.as_slice() {
            // No path leads into a block or a doctest, whose names the compiler makes up.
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
        let starts = self.starts(package, declaration).into_iter();
        distinct(starts.flat_map(|start| self.in_reach(start, declaration, &callee)))
    }

    /// Paths count where the hits stand. With no hit, the nearest scope that knows the path counts.
    fn in_reach(self, start: ScopeId, declaration: &Declaration, callee: &Callee) -> Vec<Found> {
        let tree = self.tree;
        let view = View::TestsOf(tree[start].krate);
        let resolve = |scopes: &[ScopeId]| {
            distinct(
                scopes
                    .iter()
                    .flat_map(|&scope| self.callee(scope, callee, view)),
            )
        };
        let (mut reach, mut next) = (vec![start], 0);
        while let Some(&scope) = reach.get(next) {
            reach.extend(
                tree[scope]
                    .children
                    .iter()
                    .filter(|&&child| !tree[child].declares),
            );
            next += 1;
        }
        let is_ours = |class: &Option<String>| {
            (class.as_ref()).is_none_or(|name| declaration.classes.iter().any(|c| c.name == *name))
        };
        let has_hit = |&scope: &ScopeId| {
            tree[scope].hits.iter().any(is_ours) || tree.hits_through_macro(scope)
        };
        let with_hits = reach
            .iter()
            .copied()
            .filter(has_hit)
            .map(|scope| self.naming_scope(scope));
        let mut with_hits: Vec<ScopeId> = with_hits.collect();
        with_hits.sort_unstable();
        with_hits.dedup();
        let around: Vec<ScopeId> = tree[start].parent.into_iter().collect();
        let tiers = [&with_hits[..], &[start], &reach, &around];
        (tiers
            .into_iter()
            .map(resolve)
            .find(|found| !found.is_empty()))
        .unwrap_or_default()
    }

    /// The nearest scope that declares any name. Paths mean the same there.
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
    fn starts(self, package: PackageId, declaration: &Declaration) -> Vec<ScopeId> {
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
        let sites = tree
            .sites
            .get(&tree.file(FilePath::new(&place.file)))
            .into_iter()
            .flatten();
        let sites = sites.filter(|(site, scope)| {
            site.lines.contains(&place.line) && is_home(tree[*scope].krate)
        });
        let scopes = distinct(sites.map(|&(_, scope)| scope));
        if !scopes.is_empty() {
            return scopes;
        }
        // A macro made the declaration, or it has another name.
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

    /// rustdoc may make up the file and the line, so the text of the declaration has to find it.
    fn in_doctests(self, package: PackageId, declaration: &Declaration) -> Vec<(u32, ScopeId)> {
        let (tree, place) = (self.tree, &declaration.place);
        let line = |site: &Site, scope| tree.crate_of(scope).first_line + site.lines.start();
        let mut sites: Vec<&(Site, ScopeId)> = tree.doctest_sites.iter().collect();
        let subject = format!("fn={}", squeezed(declaration.subject.as_str()));
        sites.retain(|(site, scope)| {
            let mut ends = site
                .text
                .match_indices(&subject)
                .map(|(at, _)| &site.text[at + subject.len()..]);
            tree.crate_of(*scope).package == package
                && ends.any(|rest| rest.starts_with(['(', ',']))
                && (declaration.classes.iter())
                    .all(|class| site.text.contains(&format!("{}=", class.name)))
        });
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
        Some((
            self.tree.crate_of(scope).root_file.display().to_string(),
            line,
        ))
    }

    /// What `text` names if it starts with the name of `krate`.
    fn under_crate_name(self, krate: CrateId, text: &str, view: View) -> Vec<Found> {
        let rest = text
            .strip_prefix(&self.tree[krate].name())
            .filter(|rest| rest.starts_with("::"));
        let callee = rest.and_then(|rest| Callee::parse(&format!("crate{rest}")));
        callee.map_or_else(Vec::new, |callee| {
            self.callee(self.tree[krate].root, &callee, view)
        })
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn only(written: &str, found: Vec<Found>) -> Result<String, Unresolved> {
    let describe = |found: &Found| match found {
        Found::Function(id, _) => format!("`{id}`"),
        Found::Outside => "a function outside the workspace's sources".to_owned(),
    };
    Err(Unresolved(match found.as_slice() {
        [Found::Function(id, _)] => return Ok(id.clone()),
        [] | [Found::Outside] => {
            format!("`{written}` names no function that is written in the workspace's sources")
        }
        [first, second, ..] => format!(
            "`{written}` may name {} or {}",
            describe(first),
            describe(second)
        ),
    }))
}
