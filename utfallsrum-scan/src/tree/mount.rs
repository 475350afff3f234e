//! Puts the items of an outline into the tree.

use std::collections::HashMap;
use std::rc::Rc;

use super::modules::{Directory, Pending};
use super::{
    Binding, ConditionId, CrateId, CrateKind, File, Function, FunctionId, Glob, Impl, ImplId,
    Located, Owner, Scope, ScopeId, Target, Tree, Type, TypeId,
};
use crate::cfg::Cfg;
use crate::outline::{self, Item, Kind, MacroRules, Name, Shape, Visibility};

pub(super) struct Mounter<'a> {
    pub(super) tree: &'a mut Tree,
    /// The files to read next.
    pub(super) pending: Vec<Pending>,
    /// The uses of macros that may declare modules: where, of which macro, and with which words.
    pub(super) invocations: Vec<(Context, String, Vec<String>)>,
}

/// Where an item stands.
#[derive(Clone)]
pub(super) struct Context {
    pub(super) krate: CrateId,
    pub(super) scope: ScopeId,
    pub(super) condition: ConditionId,
    /// What the ids of functions here start with.
    pub(super) prefix: Rc<str>,
    pub(super) file: File,
    /// The files that led to this one.
    pub(super) outer_files: Rc<[File]>,
    pub(super) directory: Rc<Directory>,
    pub(super) owner: Owner,
    pub(super) function: Option<FunctionId>,
    /// The `macro_rules!` whose body this is.
    pub(super) in_macro: Option<Rc<str>>,
}

impl Context {
    pub(super) fn root(
        krate: CrateId,
        scope: ScopeId,
        condition: ConditionId,
        prefix: String,
        file: File,
    ) -> Self {
        Self {
            krate,
            scope,
            condition,
            prefix: prefix.into(),
            directory: Directory::beside(&file),
            file,
            outer_files: Rc::new([]),
            owner: Owner::Scope,
            function: None,
            in_macro: None,
        }
    }

    pub(super) fn within(&self, label: &str) -> Self {
        let prefix = format!("{}::{label}", self.prefix).into();
        Self {
            prefix,
            ..self.clone()
        }
    }

    pub(super) fn locate<T>(&self, value: T) -> Located<T> {
        Located {
            value,
            file: self.file.clone(),
            scope: self.scope,
            condition: self.condition,
        }
    }
}

/// For each label of an `impl`, the qualified label, or `None` if there are several.
type Labels = HashMap<String, Option<String>>;

impl<'a> Mounter<'a> {
    pub(super) fn new(tree: &'a mut Tree) -> Self {
        Self {
            tree,
            pending: Vec::new(),
            invocations: Vec::new(),
        }
    }

    pub(super) fn scope(
        &mut self,
        krate: CrateId,
        parent: Option<ScopeId>,
        is_module: bool,
    ) -> ScopeId {
        let id = ScopeId(self.tree.scopes.len());
        let around = parent
            .filter(|_| !is_module)
            .map(|parent| &self.tree[parent]);
        let scope = Scope {
            krate,
            parent,
            module: around.map_or(id, |around| around.module),
            self_impl: around.and_then(|around| around.self_impl),
            children: Vec::new(),
            names: HashMap::new(),
            globs: Vec::new(),
            declares: false,
            hits: Vec::new(),
            macros_used: Vec::new(),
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
                Kind::Value(name) => match context.owner {
                    Owner::Scope => self.bind(context, &name, Target::Value),
                    Owner::Trait(id) => self.tree[id].required.push(name.text),
                    Owner::Impl(_) => {}
                },
                Kind::Type(name, shape, items) => self.ty(context, name, *shape, items),
                Kind::Impl(header, items) => self.implementation(context, *header, items, labels),
                Kind::Use(name, path) => self.bind(context, &name, Target::Use(path)),
                Kind::ExternCrate(name, target) => {
                    self.bind(context, &name, Target::ExternCrate(target))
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
                Kind::Invocation(name, words) => self.invocation(context, name, words),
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
                    self.tree[krate]
                        .docs
                        .push((context.file.clone(), line, docs))
                }
                Kind::Sign(sign) => self.tree[krate].signs.push(context.locate(sign)),
            }
        }
    }

    pub(super) fn under(&mut self, context: &Context, cfg: Cfg) -> Context {
        let condition = self
            .tree
            .condition(context.krate, Some(context.condition), cfg);
        Context {
            condition,
            ..context.clone()
        }
    }

    pub(super) fn bind(&mut self, context: &Context, name: &Name, target: Target) {
        let binding = Binding {
            target,
            visible_in: self.visible_in(context.scope, name.visibility),
            condition: context.condition,
        };
        let names = &mut self.tree[context.scope].names;
        let bindings = names.entry(name.text.clone()).or_default();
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
        let scope = self.scope(context.krate, Some(context.scope), false);
        if let Owner::Impl(id) = context.owner {
            self.tree[scope].self_impl = Some(id);
        }
        let inner = Context {
            scope,
            owner: Owner::Scope,
            directory: context.directory.in_block(),
            ..context.clone()
        };
        self.items(&inner, items);
    }

    fn function(
        &mut self,
        context: &Context,
        name: Name,
        outline: outline::Function,
        items: Vec<Item>,
    ) {
        let id = FunctionId(self.tree.functions.len());
        if context.owner == Owner::Scope {
            self.bind(context, &name, Target::Function(id));
        }
        let mut body = context.within(&name.text);
        body.function = Some(id);
        self.tree[context.krate].functions.push(id);
        self.tree.functions.push(Function {
            id: body.prefix.to_string(),
            name,
            outline,
            owner: context.owner,
            scope: context.scope,
            condition: context.condition,
            original: id,
        });
        self.block(&body, items);
    }

    fn ty(&mut self, context: &Context, name: Name, shape: Shape, items: Vec<Item>) {
        let id = TypeId(self.tree.types.len());
        if context.owner == Owner::Scope {
            self.bind(context, &name, Target::Type(id));
        }
        let mut inner = context.within(&name.text);
        inner.owner = Owner::Trait(id);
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
        inner.owner = Owner::Impl(ImplId(self.tree.impls.len()));
        self.tree.impls.push(Impl {
            header,
            scope: context.scope,
            condition: context.condition,
        });
        self.items(&inner, items);
    }

    fn macro_rules(&mut self, context: &Context, rules: MacroRules) {
        let keeps_input = self.under(context, rules.keeps_input).condition;
        let known = self.macro_named(context, &rules.name);
        known.keeps_input.push(keeps_input);
        known.is_exported |= rules.is_exported;
        let mut body = self.under(context, Cfg::MacroUsed(rules.name.clone()));
        body.in_macro = Some(rules.name.as_str().into());
        self.block(&body.within(&format!("{}!", rules.name)), rules.items);
    }

    fn invocation(&mut self, context: &Context, name: String, words: Vec<String>) {
        let uses = &mut self.macro_named(context, &name).uses;
        if uses.last() != Some(&context.condition) {
            uses.push(context.condition);
        }
        if self.tree[context.scope].module == context.scope {
            self.invocations.push((context.clone(), name, words));
        } else {
            self.tree[context.scope].macros_used.push(name);
        }
    }

    pub(super) fn macro_named(&mut self, context: &Context, name: &str) -> &mut super::Macro {
        self.tree[context.krate]
            .macros
            .entry(name.to_owned())
            .or_default()
    }
}

fn collect_labels(items: &[Item], labels: &mut Labels) {
    for item in items {
        match &item.kind {
            Kind::Group(items) => collect_labels(items, labels),
            Kind::Impl(header, _) => {
                let qualified = Some(header.qualified_label());
                let known = labels
                    .entry(header.label())
                    .or_insert_with(|| qualified.clone());
                if *known != qualified {
                    *known = None;
                }
            }
            _ => {}
        }
    }
}
