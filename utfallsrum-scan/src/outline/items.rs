//! Walks the syntax tree of a file and notes its items.

use std::mem;

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Fields, Ident, Stmt, UseTree};

use super::attributes::{Attributes, ends_in, item_attributes, statement_attributes, unraw};
use super::patterns::Selector;
use super::{
    Impl, Item, Kind, Module, Name, Path, Shape, Source, Start, Ty, Variant, Visibility, commands,
};
use crate::cfg::Cfg;
use crate::{Origin, Position};

/// A visitor that collects the items of one file.
pub(super) struct Outliner<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) items: Vec<Item>,
    pub(super) origin: Origin,
    /// What the arms around the code being read have matched.
    pub(super) enclosing_selectors: Vec<Selector>,
    /// The innermost arm or side of an `if` around it.
    pub(super) enclosing_branch: Option<crate::Span>,
    pub(super) enclosing_impl: EnclosingImpl,
}

/// The `impl` or the trait that is being read.
#[derive(Default)]
pub(super) struct EnclosingImpl {
    pub(super) type_name: Option<String>,
    /// See [`crate::FunctionSpans::attribute`].
    pub(super) attribute: Option<String>,
}

impl<'a> Outliner<'a> {
    pub(super) fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            items: Vec::new(),
            origin: Origin::Plain,
            enclosing_selectors: Vec::new(),
            enclosing_branch: None,
            enclosing_impl: EnclosingImpl::default(),
        }
    }

    pub(super) fn push(&mut self, kind: Kind) {
        let cfg = Cfg::Always;
        self.items.push(Item { cfg, kind });
    }

    pub(super) fn push_group(&mut self, cfg: Cfg, mut items: Vec<Item>) {
        if cfg == Cfg::Always || items.is_empty() {
            self.items.append(&mut items);
        } else {
            let kind = Kind::Group(items);
            self.items.push(Item { cfg, kind });
        }
    }

    /// The items that `visit` finds.
    pub(super) fn collect(&mut self, visit: impl FnOnce(&mut Self)) -> Vec<Item> {
        let outer = mem::take(&mut self.items);
        visit(self);
        let mut items = mem::replace(&mut self.items, outer);
        items.shrink_to_fit();
        items
    }

    /// Puts the items that `visit` finds under the `cfg` of `attributes`.
    pub(super) fn under(
        &mut self,
        attributes: &[Attribute],
        visit: impl FnOnce(&mut Self, &Attributes<'_>),
    ) {
        let read = Attributes::new(attributes);
        if let Some(docs) = read.docs(self.source.mentions_spaces) {
            let line = self.source.line(attributes[0].pound_token.span);
            self.push(Kind::Docs(docs, line));
        }
        if read.cfg == Cfg::Always {
            return visit(self, &read);
        }
        let items = self.collect(|outliner| visit(outliner, &read));
        self.push_group(read.cfg, items);
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        (statements.iter()).for_each(|statement| self.visit_stmt(statement));
    }

    pub(super) fn name(&self, ident: &Ident, visibility: &syn::Visibility) -> Name {
        let Position { line, column } = self.source.start(ident.span());
        Name {
            text: unraw(ident),
            line,
            column,
            visibility: Visibility::from(visibility),
        }
    }

    /// Notes each `#[outcome_space]` among `attributes`, as an item of the scope being read.
    pub(super) fn sites(&mut self, attributes: &Attributes<'_>) {
        for meta in attributes.named("outcome_space") {
            if let Ok(list) = meta.require_list() {
                self.site(&list.path, &list.tokens, list.delimiter.span().close());
            }
        }
    }

    /// Outlines a constant or static, whose value may hold functions.
    fn value(&mut self, vis: &syn::Visibility, ident: &Ident, value: &Expr) {
        let name = self.name(ident, vis);
        let items = self.collect(|outliner| outliner.visit_expr(value));
        if !items.is_empty() {
            let label = Some(name.text.clone()).filter(|text| text != "_");
            self.push(Kind::Block(label, items));
        }
        self.note_constant(&name.text, value);
        self.push(Kind::Value(name));
    }

    /// The items that `visit` finds in an `impl` or a trait.
    fn members(
        &mut self,
        type_name: Option<&str>,
        attributes: &Attributes<'_>,
        visit: impl FnOnce(&mut Self),
    ) -> Vec<Item> {
        let inner = EnclosingImpl {
            type_name: type_name.map(str::to_owned),
            attribute: attributes.hiding_counters(),
        };
        let outer = mem::replace(&mut self.enclosing_impl, inner);
        let items = self.collect(visit);
        self.enclosing_impl = outer;
        items
    }

    fn ty(&mut self, ident: &Ident, vis: &syn::Visibility, shape: Shape, items: Vec<Item>) {
        self.push(Kind::Type(self.name(ident, vis), Box::new(shape), items));
    }

    /// Outlines any item but a function. The caller has applied the `cfg` of its `attributes`.
    fn item(&mut self, item: &syn::Item, attributes: &Attributes<'_>) {
        match item {
            syn::Item::Const(item) => self.value(&item.vis, &item.ident, &item.expr),
            syn::Item::Static(item) => self.value(&item.vis, &item.ident, &item.expr),
            syn::Item::Mod(module) => {
                let items = module.content.is_some().then(|| {
                    self.collect(|outliner| {
                        outliner.sites(attributes);
                        visit::visit_item_mod(outliner, module);
                    })
                });
                let (name, paths) = (self.name(&module.ident, &module.vis), attributes.paths());
                self.push(Kind::Module(name, Module { paths, items }));
            }
            syn::Item::Impl(item) => {
                let header = Impl::new(item, attributes);
                let name = header.ty.path().map(Path::last);
                let items = self.members(name, attributes, |outliner| {
                    (item.items.iter()).for_each(|item| outliner.visit_impl_item(item))
                });
                self.push(Kind::Impl(Box::new(header), items));
            }
            syn::Item::Trait(item) => {
                let items = self.members(None, attributes, |outliner| {
                    (item.items.iter()).for_each(|item| outliner.visit_trait_item(item))
                });
                self.ty(&item.ident, &item.vis, Shape::Trait, items);
            }
            syn::Item::Struct(item) => {
                let shape = Shape::Struct(commands::of_type(attributes, &item.fields));
                self.ty(&item.ident, &item.vis, shape, Vec::new());
                // The documentation of a field may have doctests.
                (item.fields.iter()).for_each(|field| self.under(&field.attrs, |_, _| ()));
            }
            syn::Item::Union(it) => self.ty(&it.ident, &it.vis, Shape::Struct(None), Vec::new()),
            syn::Item::Enum(item) => self.enumeration(item, attributes),
            syn::Item::Type(item) => {
                let shape = Shape::Alias(Ty::new(&item.ty, &item.generics));
                self.ty(&item.ident, &item.vis, shape, Vec::new());
            }
            syn::Item::Use(item) => {
                let start = item.leading_colon.map_or(Start::Scope, |_| Start::Global);
                let segments = Vec::new();
                self.imports(&item.tree, Path { start, segments }, &item.vis);
            }
            syn::Item::ExternCrate(item) => {
                let alias = item.rename.as_ref().map_or(&item.ident, |(_, alias)| alias);
                self.note_clap(&Path::of(vec![unraw(&item.ident)]));
                self.push(Kind::ExternCrate(
                    self.name(alias, &item.vis),
                    unraw(&item.ident),
                ));
            }
            syn::Item::Macro(item) => match &item.ident {
                Some(name) => self.macro_rules(name, attributes, item.mac.tokens.clone()),
                None => self.invocation(&item.mac, true),
            },
            other => visit::visit_item(self, other),
        }
    }

    fn enumeration(&mut self, item: &syn::ItemEnum, of_enum: &Attributes<'_>) {
        let command = commands::of_type(of_enum, &Fields::Unit);
        let mut variants = Vec::new();
        for variant in &item.variants {
            self.under(&variant.attrs, |outliner, attributes| {
                variants.push(Variant {
                    name: outliner.name(&variant.ident, &item.vis),
                    cfg: attributes.cfg.clone(),
                    command: (command.as_ref())
                        .and_then(|_| commands::of_variant(of_enum, variant)),
                });
            });
        }
        let shape = Shape::Enum(command, variants);
        self.ty(&item.ident, &item.vis, shape, Vec::new());
    }

    /// Notes each name that a `use` imports. `path` is what leads up to `tree`.
    fn imports(&mut self, tree: &UseTree, mut path: Path, vis: &syn::Visibility) {
        let (target, alias) = match tree {
            UseTree::Path(tree) => {
                path.segments.push(unraw(&tree.ident));
                return self.imports(&tree.tree, path, vis);
            }
            UseTree::Group(group) => {
                return (group.items.iter()).for_each(|tree| self.imports(tree, path.clone(), vis));
            }
            UseTree::Glob(_) => {
                self.note_clap(&path);
                return self.push(Kind::Glob(vis.into(), path));
            }
            UseTree::Name(tree) => (&tree.ident, None),
            UseTree::Rename(tree) => (&tree.ident, Some(&tree.rename)),
        };
        if target != "self" || path.segments.is_empty() {
            path.segments.push(unraw(target));
        }
        self.note_clap(&path);
        let mut name = self.name(target, vis);
        name.text = alias.map_or_else(|| path.last().to_owned(), unraw);
        self.push(Kind::Use(name, path));
    }
}

impl Visit<'_> for Outliner<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.vis, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.vis, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        let vis = syn::Visibility::Inherited;
        match &item.default {
            Some(body) => self.function(&item.attrs, &vis, &item.sig, body),
            None => self.under(&item.attrs, |outliner, _| {
                outliner.push(Kind::Value(outliner.name(&item.sig.ident, &vis)));
            }),
        }
    }

    fn visit_foreign_item_fn(&mut self, item: &syn::ForeignItemFn) {
        self.push(Kind::Value(self.name(&item.sig.ident, &item.vis)));
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.under(item_attributes(item), |outliner, read| {
            outliner.item(item, read)
        });
    }

    fn visit_impl_item_const(&mut self, it: &syn::ImplItemConst) {
        self.under(&it.attrs, |outliner, _| {
            outliner.value(&it.vis, &it.ident, &it.expr)
        });
    }

    fn visit_impl_item_macro(&mut self, item: &syn::ImplItemMacro) {
        self.under(&item.attrs, |outliner, _| outliner.visit_macro(&item.mac));
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        self.under(&statement.attrs, |outliner, _| {
            outliner.visit_macro(&statement.mac)
        });
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.invocation(call, false);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        self.under(&local.attrs, |outliner, _| {
            outliner.let_else(local);
            visit::visit_local(outliner, local);
        });
    }

    fn visit_block(&mut self, block: &Block) {
        // Only a block that declares something becomes a scope.
        let items = self.collect(|outliner| outliner.statements(&block.stmts));
        let may_declare = |statement: &Stmt| match statement {
            Stmt::Macro(call) => ends_in(&call.mac.path, "outcome_spaces"),
            other => matches!(other, Stmt::Item(_)),
        };
        match block.stmts.iter().any(may_declare) {
            true => self.push(Kind::Block(None, items)),
            false => self.items.extend(items),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let attributes = statement_attributes(expression);
        self.under(attributes, |outliner, _| match expression {
            Expr::Match(expression) => outliner.match_expression(expression),
            Expr::If(expression) => outliner.if_expression(expression),
            other => visit::visit_expr(outliner, other),
        });
    }

    fn visit_expr_path(&mut self, expression: &syn::ExprPath) {
        self.note_path(expression);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.note_method(call);
        visit::visit_expr_method_call(self, call);
    }

    fn visit_attribute(&mut self, _: &Attribute) {}
}

impl Impl {
    pub(super) fn new(item: &syn::ItemImpl, attributes: &Attributes<'_>) -> Self {
        let of_trait = item.trait_.as_ref();
        Self {
            ty: Ty::new(&item.self_ty, &item.generics),
            of_trait: of_trait.map(|(path, _)| Ty::of_path(path, &item.generics)),
            names_tonic: (attributes.named("async_trait"))
                .any(|meta| meta.path().segments[0].ident == "tonic"),
        }
    }
}

impl From<&syn::Visibility> for Visibility {
    fn from(visibility: &syn::Visibility) -> Self {
        match visibility {
            syn::Visibility::Public(_) => Self::Public,
            syn::Visibility::Restricted(to) if to.path.is_ident("super") => Self::Super,
            syn::Visibility::Restricted(to) if !to.path.is_ident("self") => Self::Crate,
            _ => Self::Private,
        }
    }
}
