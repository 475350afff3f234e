//! Puts the items of an outline into the tree.

use std::collections::HashMap;
use std::rc::Rc;

use super::context::{Context, Host, HostKind};
use super::files::Request;
use super::{
    Binding, Container, CrateId, CrateKind, File, Function, FunctionId, Glob, Impl, ImplId, Macro,
    Meaning, Scope, ScopeId, Tree, Type, TypeId,
};
use crate::cfg::Cfg;
use crate::outline::{self, Call, Item, Kind, MacroRules, Name, Shape, Visibility};

/// Adds items to the tree, which is called mounting them.
pub(super) struct Mounter<'a> {
    pub(super) tree: &'a mut Tree,
    /// The files to read next.
    pub(super) pending: Vec<Pending>,
    /// The macro calls that may declare modules or functions, until all macros are known.
    pub(super) calls: Vec<(Context, Rc<Call>)>,
    pub(super) hosts: HashMap<CrateId, Vec<Host>>,
}

/// A file that waits to be read.
pub(super) struct Pending {
    /// The context that its items will have.
    pub(super) context: Context,
    pub(super) request: Request,
    /// The file and line of the `mod` or `include!` that names it. The line is 0 if none does.
    pub(super) named_at: (File, u32),
}

/// Whether the short label of an `impl` is unique among its neighbours. It maps to the qualified
/// label, or to `None` if it is shared, as `<W as Write>` is by `fmt::Write` and `io::Write`.
type Labels = HashMap<String, Option<String>>;

impl<'a> Mounter<'a> {
    pub(super) fn new(tree: &'a mut Tree) -> Self {
        Self {
            tree,
            pending: Vec::new(),
            calls: Vec::new(),
            hosts: HashMap::new(),
        }
    }

    /// Adds a module of this name, or else a block.
    pub(super) fn scope(
        &mut self,
        krate: CrateId,
        parent: Option<ScopeId>,
        module: Option<&str>,
    ) -> ScopeId {
        let id = ScopeId(self.tree.scopes.len());
        let around = parent.filter(|_| module.is_none()).map(|id| &self.tree[id]);
        let scope = Scope {
            name: module.unwrap_or_default().to_owned(),
            krate,
            parent,
            module: around.map_or(id, |around| around.module),
            self_impl: around.and_then(|around| around.self_impl),
            ..Scope::default()
        };
        self.tree.scopes.push(scope);
        if let Some(parent) = parent {
            self.tree[parent].children.push(id);
        }
        id
    }

    pub(super) fn items(&mut self, context: &Context, items: Vec<Item>) {
        let mut labels = Labels::new();
        collect_labels(&items, &mut labels);
        self.labelled_items(context, items, &labels);
    }

    fn labelled_items(&mut self, outer: &Context, items: Vec<Item>, labels: &Labels) {
        for Item { cfg, kind } in items {
            let context = &self.under(outer, cfg);
            let krate = context.krate;
            match kind {
                Kind::Group(items) => self.labelled_items(context, items, labels),
                Kind::Block(None, items) => self.block(context, items),
                Kind::Block(Some(label), items) => self.block(&context.within(&label), items),
                Kind::Module(name, module) => self.module(context, &name, module),
                Kind::Function(name, function, items) => {
                    self.function(context, name, *function, items)
                }
                Kind::Value(name) => match context.container {
                    Container::Scope => self.bind(context, &name, Meaning::Value),
                    Container::Trait(id) => self.tree[id].required.push(name.text),
                    Container::Impl(_) => {}
                },
                Kind::Type(name, shape, items) => self.ty(context, name, *shape, items),
                Kind::Impl(header, items) => self.implementation(context, *header, items, labels),
                Kind::Use(name, path) => self.bind(context, &name, Meaning::Use(path)),
                Kind::ExternCrate(name, target) => {
                    self.bind(context, &name, Meaning::ExternCrate(target))
                }
                Kind::Glob(visibility, path) => {
                    let glob = Glob {
                        path,
                        visible_in: self.visible_in(context.scope, visibility),
                        condition: context.condition,
                    };
                    self.tree[context.scope].globs.push(glob);
                }
                Kind::Include(included, line) => self.include(context, &included, line),
                Kind::MacroRules(rules) => self.macro_rules(context, *rules),
                Kind::Call(call) => self.call(context, *call),
                Kind::Template(name, function) => {
                    let cfg = self.cfg_within_macro(context);
                    if let Some(in_macro) = &context.in_macro {
                        self.macro_named(context, in_macro)
                            .templates
                            .push((cfg, name, *function));
                    }
                }
                Kind::Site(site) => {
                    self.tree[context.scope].declares = true;
                    let sites = match self.tree[krate].kind {
                        CrateKind::Doctest => &mut self.tree.doctest_sites,
                        _ => self.tree.sites.entry(context.file.clone()).or_default(),
                    };
                    sites.push((site, context.scope));
                }
                Kind::Hit(class) => match &context.in_macro {
                    Some(name) => self.macro_named(context, name).hits = true,
                    None => self.tree[context.scope].hits.push(class),
                },
                Kind::Match(arms) => {
                    let in_function = context.function.map(|id| (context.locate(arms), id));
                    self.tree[krate].matches.extend(in_function);
                }
                Kind::Docs(docs, line) => {
                    let file = context.file.clone();
                    self.tree[krate].docs.push((file, line, docs));
                }
                Kind::Sign(sign) => self.tree[krate].signs.push(context.locate(sign)),
            }
        }
    }

    /// `context`, with `cfg` as one more condition.
    pub(super) fn under(&mut self, context: &Context, cfg: Cfg) -> Context {
        let mut inner = context.clone();
        if cfg != Cfg::Always {
            inner.condition = (self.tree).add_condition(inner.krate, Some(inner.condition), cfg);
        }
        inner
    }

    pub(super) fn bind(&mut self, context: &Context, name: &Name, meaning: Meaning) {
        let binding = Binding {
            meaning,
            visible_in: self.visible_in(context.scope, name.visibility),
            condition: context.condition,
        };
        let names = &mut self.tree[context.scope].names;
        let bindings = names.entry(name.text.clone()).or_default();
        // Most names have one binding, and a first `push` would allocate for four.
        bindings.reserve_exact(usize::from(bindings.is_empty()));
        bindings.push(binding);
    }

    fn visible_in(&self, scope: ScopeId, visibility: Visibility) -> Option<ScopeId> {
        let module = self.tree[scope].module;
        match visibility {
            Visibility::Public => None,
            Visibility::Crate => Some(self.tree.crate_of(scope).root),
            Visibility::Super => Some(self.tree[self.tree[module].parent.unwrap_or(module)].module),
            Visibility::Private => Some(module),
        }
    }

    fn block(&mut self, context: &Context, items: Vec<Item>) {
        if items.is_empty() {
            return;
        }
        let scope = self.scope(context.krate, Some(context.scope), None);
        if let Container::Impl(id) = context.container {
            self.tree[scope].self_impl = Some(id);
        }
        let inner = Context {
            scope,
            container: Container::Scope,
            directory: context.directory.in_block(),
            ..context.clone()
        };
        self.items(&inner, items);
    }

    pub(super) fn function(
        &mut self,
        context: &Context,
        name: Name,
        mut outline: outline::Function,
        items: Vec<Item>,
    ) {
        let id = FunctionId(self.tree.functions.len());
        if context.container == Container::Scope {
            self.bind(context, &name, Meaning::Function(id));
            let krate = &self.tree[context.krate];
            outline.spans.is_main = name.text == "main"
                && krate.kind == CrateKind::Binary
                && krate.root == context.scope;
        }
        let mut body = context.within(&name.text);
        body.function = Some(id);
        self.tree[context.krate].functions.push(id);
        self.tree.functions.push(Function {
            id: body.prefix.to_string(),
            name,
            outline,
            container: context.container,
            scope: context.scope,
            condition: context.condition,
            original: id,
        });
        self.block(&body, items);
    }

    fn ty(&mut self, context: &Context, name: Name, shape: Shape, items: Vec<Item>) {
        let id = TypeId(self.tree.types.len());
        if context.container == Container::Scope {
            self.bind(context, &name, Meaning::Type(id));
        }
        let mut inner = context.within(&name.text);
        inner.container = Container::Trait(id);
        self.tree.types.push(Type {
            id: inner.prefix.to_string(),
            name,
            shape,
            file: context.file.clone(),
            scope: context.scope,
            condition: context.condition,
            required: Vec::new(),
        });
        self.items(&inner, items);
    }

    fn implementation(
        &mut self,
        context: &Context,
        header: outline::Impl,
        items: Vec<Item>,
        labels: &Labels,
    ) {
        let label = Some(header.label()).filter(|label| labels.get(label) != Some(&None));
        let mut inner = context.within(&label.unwrap_or_else(|| header.qualified_label()));
        inner.container = Container::Impl(ImplId(self.tree.impls.len()));
        self.tree.impls.push(Impl {
            id: inner.prefix.to_string(),
            header,
            scope: context.scope,
            condition: context.condition,
        });
        self.items(&inner, items);
    }

    fn macro_rules(&mut self, context: &Context, rules: MacroRules) {
        let keeps_input = self.under(context, rules.keeps_input).condition;
        let known = self.macro_named(context, &rules.name);
        known.definitions.push(context.condition);
        known.keeps_input.push(keeps_input);
        known.is_exported |= rules.is_exported;
        let mut body = self.under(context, Cfg::MacroUsed(rules.name.clone()));
        body.in_macro = Some(rules.name.as_str().into());
        self.block(&body.within(&format!("{}!", rules.name)), rules.items);
    }

    fn call(&mut self, context: &Context, call: Call) {
        let uses = &mut self.macro_named(context, &call.name).uses;
        if uses.last() != Some(&context.condition) {
            uses.push(context.condition);
        }
        let call = Rc::new(call);
        let is_in_module = self.tree[context.scope].module == context.scope;
        if is_in_module {
            self.add_host(context, HostKind::Call(call.clone()));
        } else {
            self.tree[context.scope].macros_used.push(call.name.clone());
        }
        if is_in_module || !call.blocks.is_empty() {
            self.calls.push((context.clone(), call));
        }
    }

    pub(super) fn add_host(&mut self, context: &Context, kind: HostKind) {
        let hosts = self.hosts.entry(context.krate).or_default();
        let context = context.clone();
        hosts.push(Host { context, kind });
    }

    /// The `cfg`s around an item in the body of a macro, apart from where the macro is called.
    pub(super) fn cfg_within_macro(&self, context: &Context) -> Cfg {
        let conditions = std::iter::successors(Some(context.condition), |&id| self.tree[id].outer);
        let cfgs = conditions.map(|id| self.tree[id].cfg.clone());
        cfgs.filter(|cfg| !matches!(cfg, Cfg::MacroUsed(_)))
            .fold(Cfg::Always, Cfg::and)
    }

    pub(super) fn macro_named(&mut self, context: &Context, name: &str) -> &mut Macro {
        let macros = &mut self.tree[context.krate].macros;
        macros.entry(name.to_owned()).or_default()
    }
}

fn collect_labels(items: &[Item], labels: &mut Labels) {
    for item in items {
        match &item.kind {
            Kind::Group(items) => collect_labels(items, labels),
            Kind::Impl(header, _) => {
                let qualified = Some(header.qualified_label());
                let known = labels.entry(header.label()).or_insert(qualified.clone());
                if *known != qualified {
                    *known = None;
                }
            }
            _ => {}
        }
    }
}
