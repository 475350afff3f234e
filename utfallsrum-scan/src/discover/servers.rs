//! Recognises the handlers of rmcp and tonic servers.

use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;
use crate::resolve::{Definition, Namespace, Unseen, View};
use crate::tree::{Container, FunctionId, ImplId};

impl Discovery<'_> {
    /// The entry point that a function is the handler of.
    pub(super) fn served_by(&self, id: FunctionId) -> Option<SurfaceKey> {
        let tree = self.resolver.tree;
        let (function, krate) = (&tree[id], tree[tree[id].scope].krate);
        if let Some(tool) = &function.outline.tool
            && self.depends_on(krate, "rmcp")
        {
            return Some(SurfaceKey::new(SurfaceKey::MCP_TOOL, tool));
        }
        let Container::Impl(block) = function.container else {
            return None;
        };
        let may_serve = function.outline.takes_one_argument && function.outline.spans.is_async;
        let service = may_serve.then(|| self.service(block))??;
        let id = format!("{service}.{}", function.name.text);
        Some(SurfaceKey::new(SurfaceKey::GRPC, id))
    }

    /// The name of the service that an `impl` is of. tonic generates the trait of a service
    /// `Greeter` in a module `greeter_server`.
    fn service(&self, block: ImplId) -> Option<String> {
        let (resolver, tree) = (self.resolver, self.resolver.tree);
        let (scope, header) = (tree[block].scope, &tree[block].header);
        let path = header.of_trait.as_ref()?.path()?;
        let found = resolver.path(scope, path, Namespace::Type, View::Shipped);
        let (is_service, name) = match found.first()? {
            &Definition::Type(id) => {
                let name = &tree[id].name.text;
                (is_server_module(&tree[tree[id].scope].name, name), name)
            }
            Definition::Unseen(Unseen { module, segments }) => {
                let is_generated = match segments.as_slice() {
                    [.., module, name] => is_server_module(module, name),
                    // A glob from generated code brought the trait in.
                    [name] => module.is_none() && self.has_server_glob(block, name),
                    [] => false,
                };
                (is_generated || header.names_tonic, segments.last()?)
            }
            _ => return None,
        };
        is_service.then(|| name.clone())
    }

    fn has_server_glob(&self, block: ImplId, service: &str) -> bool {
        let tree = self.resolver.tree;
        let scopes = tree.ancestors(tree[block].scope);
        let mut globs = scopes.flat_map(|scope| &tree[scope].globs);
        globs.any(|glob| is_server_module(glob.path.last(), service))
    }
}

/// tonic puts `_` before every capital, so `HTTPProxy` is in `h_t_t_p_proxy_server`.
fn is_server_module(module: &str, service: &str) -> bool {
    let squeezed = |name: &str| name.replace('_', "").to_ascii_lowercase();
    module.strip_suffix("_server").map(squeezed) == Some(squeezed(service))
}
