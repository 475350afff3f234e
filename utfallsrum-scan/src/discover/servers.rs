//! Recognises the handlers of rmcp and tonic servers.

use utfallsrum_core::gate::SurfaceKey;

use super::Discovery;
use crate::resolve::{Definition, Namespace, View};
use crate::tree::{FunctionId, ImplId, Owner, TypeId};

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
        let Owner::Impl(block) = function.owner else {
            return None;
        };
        let may_serve = function.outline.takes_one_argument && function.outline.spans.is_async;
        let service = may_serve.then(|| self.service(block))??;
        Some(SurfaceKey::new(
            SurfaceKey::GRPC,
            format!("{service}.{}", function.name.text),
        ))
    }

    /// tonic generates the trait of a service `Greeter` in a module `greeter_server`.
    fn service(&self, block: ImplId) -> Option<String> {
        let tree = self.resolver.tree;
        let (scope, header) = (tree[block].scope, &tree[block].header);
        let path = header.of_trait.as_ref()?.path()?;
        let found = self
            .resolver
            .path(scope, path, Namespace::Type, View::Shipped);
        let (module, name) = match found.first()? {
            Definition::Type(id) => (self.module_name(*id), &tree[*id].name.text),
            Definition::Outside(segments) => match segments.as_slice() {
                [.., module, name] => (Some(module.as_str()), name),
                // A glob from generated code brought it in.
                [name] if header.names_tonic || self.has_server_glob(block, name) => {
                    return Some(name.clone());
                }
                _ => return None,
            },
            _ => return None,
        };
        let is_generated = module.is_some_and(|module| is_server_module(module, name));
        let is_hidden = header.names_tonic && !matches!(found[0], Definition::Type(_));
        (is_generated || is_hidden).then(|| name.clone())
    }

    fn module_name(&self, ty: TypeId) -> Option<&str> {
        self.resolver.tree[ty].id.rsplit("::").nth(1)
    }

    fn has_server_glob(&self, block: ImplId, service: &str) -> bool {
        let tree = self.resolver.tree;
        let mut globs = tree
            .ancestors(tree[block].scope)
            .flat_map(|scope| &tree[scope].globs);
        globs.any(|glob| is_server_module(glob.path.last(), service))
    }
}

/// tonic puts `_` before every capital, so `HTTPProxy` is in `h_t_t_p_proxy_server`.
fn is_server_module(module: &str, service: &str) -> bool {
    let stem = module.strip_suffix("_server");
    stem.is_some_and(|stem| {
        stem.replace('_', "")
            .eq_ignore_ascii_case(&service.replace('_', ""))
    })
}
