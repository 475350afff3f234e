//! Recognises the handlers of rmcp and tonic servers, and gives each a key of its own.

use std::collections::{BTreeSet, HashMap};

use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;
use crate::resolve::{Definition, Namespace, Unseen, View};
use crate::tree::{Container, CrateId, FunctionId, ImplId, ScopeId};

/// A function that serves a gRPC method or an MCP tool.
struct Handler<'a> {
    function: FunctionId,
    kind: &'static str,
    /// The name of the service or the tool.
    name: String,
    /// The modules around a service's `greeter_server`, outermost first.
    modules: Vec<String>,
    /// The id of the `impl` that it is in, or else its own.
    server: &'a str,
}

impl Discovery<'_> {
    /// The key of each handler in `crates`. A space on one handler serves its whole key, so only
    /// `cfg` twins may share one.
    pub(super) fn handler_keys(&self, crates: &[CrateId]) -> HashMap<FunctionId, SurfaceKey> {
        let tree = self.resolver.tree;
        let functions = crates.iter().flat_map(|&krate| &tree[krate].functions);
        let mut by_name: HashMap<_, Vec<Handler<'_>>> = HashMap::new();
        for handler in functions.filter_map(|&id| self.handler(id)) {
            let name = (handler.kind, handler.name.clone());
            by_name.entry(name).or_default().push(handler);
        }
        let mut keys = HashMap::new();
        for mut namesakes in by_name.into_values() {
            // The copies of a function, in a file that several crates share, are one handler.
            namesakes.sort_by_key(|handler| handler.function);
            namesakes.dedup_by_key(|handler| handler.function);
            let depth = distinguishing_depth(&namesakes);
            for handler in &namesakes {
                let mut words = last(&handler.modules, depth).to_vec();
                words.push(handler.name.clone());
                if handler.kind == SurfaceKey::GRPC {
                    words.push(tree[handler.function].name.text.clone());
                }
                let mut id = words.join(".");
                let is_rival =
                    |it: &Handler<'_>| it.modules == handler.modules && it.server != handler.server;
                if namesakes.iter().any(is_rival) {
                    id += &format!(" in {}", handler.server);
                }
                keys.insert(handler.function, SurfaceKey::new(handler.kind, id));
            }
        }
        keys
    }

    fn handler(&self, id: FunctionId) -> Option<Handler<'_>> {
        let tree = self.resolver.tree;
        let (outline, original) = (&tree[id].outline, &tree[tree[id].original]);
        let (kind, (modules, name)) = match (&outline.tool, tree[id].container) {
            (Some(tool), _) if self.depends_on(tree[tree[id].scope].krate, "rmcp") => {
                (SurfaceKey::MCP_TOOL, (Vec::new(), tool.clone()))
            }
            (_, Container::Impl(block)) if outline.takes_one_argument && outline.spans.is_async => {
                (SurfaceKey::GRPC, self.service(block)?)
            }
            _ => return None,
        };
        let server = match original.container {
            Container::Impl(block) => &tree[block].id,
            _ => &original.id,
        };
        let is_listed = tree.is_shipped(id) && !self.is_excluded(&outline.spans.file);
        is_listed.then_some(Handler {
            function: tree[id].original,
            kind,
            name,
            modules,
            server,
        })
    }

    /// The modules and the name of the service that an `impl` is of. tonic generates the trait of a
    /// service `Greeter` in a module `greeter_server`, which is left out of the modules.
    fn service(&self, block: ImplId) -> Option<(Vec<String>, String)> {
        let (resolver, tree) = (self.resolver, self.resolver.tree);
        let (scope, header) = (tree[block].scope, &tree[block].header);
        let path = header.of_trait.as_ref()?.path()?;
        let found = resolver.path(scope, path, Namespace::Type, View::Shipped);
        let (mut modules, may_be_generated) = match found.first()? {
            &Definition::Type(id) => (
                self.path_in(Some(tree[id].scope), &[tree[id].name.text.clone()]),
                false,
            ),
            Definition::Unseen(Unseen { module, segments }) => {
                // With one segment, a glob from generated code may have brought the trait in.
                let is_imported = matches!((module, &segments[..]), (None, [name]) if self.has_server_glob(block, name));
                (
                    self.path_in(*module, segments),
                    is_imported || header.names_tonic,
                )
            }
            _ => return None,
        };
        let name = modules.pop()?;
        let server_module = modules.pop_if(|module| is_server_module(module, &name));
        (server_module.is_some() || may_be_generated).then_some((modules, name))
    }

    /// The path of `scope` from the name of its crate, and then `rest`.
    fn path_in(&self, scope: Option<ScopeId>, rest: &[String]) -> Vec<String> {
        let tree = self.resolver.tree;
        let scopes = scope.into_iter().flat_map(|scope| tree.ancestors(scope));
        let mut path = Vec::from_iter(scopes.map(|scope| tree[scope].name.clone()));
        path.extend(scope.map(|scope| tree.crate_of(scope).name()));
        path.retain(|name| !name.is_empty());
        path.reverse();
        [&path, rest].concat()
    }

    fn has_server_glob(&self, block: ImplId, service: &str) -> bool {
        let tree = self.resolver.tree;
        let scopes = tree.ancestors(tree[block].scope);
        let mut globs = scopes.flat_map(|scope| &tree[scope].globs);
        globs.any(|glob| is_server_module(glob.path.last(), service))
    }
}

/// How many of their innermost modules it takes to tell services of one name apart.
fn distinguishing_depth(namesakes: &[Handler<'_>]) -> usize {
    let count =
        |depth| BTreeSet::from_iter(namesakes.iter().map(|it| last(&it.modules, depth))).len();
    (0..)
        .find(|&depth| count(depth) == count(usize::MAX))
        .unwrap_or_default()
}

fn last(modules: &[String], count: usize) -> &[String] {
    &modules[modules.len().saturating_sub(count)..]
}

/// tonic puts `_` before every capital, so `HTTPProxy` is in `h_t_t_p_proxy_server`.
fn is_server_module(module: &str, service: &str) -> bool {
    let squeezed = |name: &str| name.replace('_', "").to_ascii_lowercase();
    module.strip_suffix("_server").map(squeezed) == Some(squeezed(service))
}
