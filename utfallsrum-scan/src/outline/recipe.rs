//! Reduces the code that calls clap's builder to what decides the tree of subcommands.

use std::collections::HashMap;
use std::sync::Arc;

use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, ExprMethodCall, FnArg, Lit, Pat, Signature, Stmt, Token};

use super::attributes::{Attributes, ends_in};
use super::source::Source;
use super::tokens::mentions;
use super::types::Path;
use crate::Position;
use crate::cfg::Cfg;

/// The builder's type in clap 3 and 4, and its two in clap 2.
pub(crate) const BUILDER_TYPES: [&str; 3] = ["Command", "App", "SubCommand"];

/// How a value is made. Local variables are replaced by their values.
#[derive(Debug)]
pub(crate) enum Recipe {
    Text(String),
    /// A constant, or a function that is not called here.
    Path(Path),
    /// A parameter of the function, by its position.
    Parameter(usize),
    List(Vec<Arc<Recipe>>),
    Call(Path, Vec<Arc<Recipe>>, Position),
    /// A method of the builder, called on a command.
    Step(Arc<Recipe>, Step),
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) change: Change,
    pub(crate) cfg: Cfg,
    pub(crate) position: Position,
}

/// What a method of the builder does to a command.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    AddSubcommands(Arc<Recipe>),
    Rename(Arc<Recipe>),
    /// Other words select it too, each after this prefix of dashes.
    AddAliases(&'static str, Arc<Recipe>),
    AddArguments,
    RequireSubcommand,
    RequireAnyArgument,
    AllowExternalSubcommands,
}

/// What one function does with the builder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recipes {
    /// What it returns, if its type has the name of the builder's.
    pub(crate) returned: Option<Arc<Recipe>>,
    /// The commands that it calls `get_matches` or the like on.
    pub(crate) parsed: Vec<Arc<Recipe>>,
    /// Where it builds commands from YAML or with `clap_app!`.
    pub(crate) unreadable: Vec<Position>,
}

impl Recipes {
    pub(super) fn of(source: &Source<'_>, signature: &Signature, body: &Block) -> Self {
        let mut reader = Reader::new(source);
        for (position, input) in signature.inputs.iter().enumerate() {
            if let FnArg::Typed(input) = input {
                reader.bind(&input.pat, Arc::new(Recipe::Parameter(position)));
            }
        }
        reader.visit_block(body);
        if mentions(signature.output.to_token_stream(), &BUILDER_TYPES) {
            reader.found.returned = Some(reader.tail(body));
        }
        reader.found
    }
}

impl Recipe {
    /// The value of a constant or of an attribute, if it is text, another constant or a list of those.
    pub(super) fn of_constant(expression: &Expr) -> Arc<Self> {
        Arc::new(match expression {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Str(text) => Self::Text(text.value()),
                Lit::Char(letter) => Self::Text(letter.value().into()),
                _ => Self::Unknown,
            },
            Expr::Path(name) => Self::Path(Path::from(&name.path)),
            Expr::Array(array) => Self::List(array.elems.iter().map(Self::of_constant).collect()),
            Expr::Reference(inner) => return Self::of_constant(&inner.expr),
            _ => Self::Unknown,
        })
    }

    /// How many of the builder's methods are called on it.
    fn steps(&self) -> usize {
        let stages = std::iter::successors(Some(self), |&recipe| match recipe {
            Self::Step(inner, _) => Some(inner),
            _ => None,
        });
        stages.count() - 1
    }
}

impl Change {
    /// The change that a method makes. The derive's attributes are named after the methods.
    pub(super) fn of(
        method: &str,
        argument: &Expr,
        recipe: impl FnOnce() -> Arc<Recipe>,
    ) -> Vec<Self> {
        let is_on = || argument.to_token_stream().to_string() != "false";
        let has = |settings: &[&str]| mentions(argument.to_token_stream(), settings);
        vec![match method.trim_start_matches("visible_") {
            "subcommand" | "subcommands" => Self::AddSubcommands(recipe()),
            "name" => Self::Rename(recipe()),
            "alias" | "aliases" => Self::AddAliases("", recipe()),
            "short_flag" | "short_flag_alias" | "short_flag_aliases" => {
                Self::AddAliases("-", recipe())
            }
            "long_flag" | "long_flag_alias" | "long_flag_aliases" => {
                Self::AddAliases("--", recipe())
            }
            "arg" | "args" | "arg_from_usage" | "args_from_usage" => Self::AddArguments,
            "subcommand_required" if is_on() => Self::RequireSubcommand,
            "arg_required_else_help" if is_on() => Self::RequireAnyArgument,
            "allow_external_subcommands" if is_on() => Self::AllowExternalSubcommands,
            // Clap 2 and 3 have an enum of settings.
            "setting" | "settings" | "global_setting" | "global_settings" => {
                let required = has(&["SubcommandRequired", "SubcommandRequiredElseHelp"]);
                let changes = [
                    required.then_some(Self::RequireSubcommand),
                    has(&["ArgRequiredElseHelp"]).then_some(Self::RequireAnyArgument),
                    has(&["AllowExternalSubcommands"]).then_some(Self::AllowExternalSubcommands),
                ];
                return changes.into_iter().flatten().collect();
            }
            _ => return Vec::new(),
        }]
    }
}

/// Follows the statements of a function in order, as if every branch and loop ran once.
struct Reader<'a> {
    source: &'a Source<'a>,
    variables: HashMap<String, Arc<Recipe>>,
    /// That of the statement being read.
    cfg: Cfg,
    found: Recipes,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            variables: HashMap::new(),
            cfg: Cfg::Always,
            found: Recipes::default(),
        }
    }

    fn bind(&mut self, pattern: &Pat, value: Arc<Recipe>) {
        match pattern {
            Pat::Ident(name) => drop(self.variables.insert(name.ident.to_string(), value)),
            Pat::Type(typed) => self.bind(&typed.pat, value),
            Pat::Reference(reference) => self.bind(&reference.pat, value),
            _ => {}
        }
    }

    fn under(&mut self, attributes: &[Attribute], read: impl FnOnce(&mut Self)) {
        let outer = self.cfg.clone();
        self.cfg = outer.clone().and(Attributes::new(attributes).cfg);
        read(self);
        self.cfg = outer;
    }

    fn tail(&self, block: &Block) -> Arc<Recipe> {
        match block.stmts.last() {
            Some(Stmt::Expr(last, None) | Stmt::Expr(last @ Expr::Return(_), _)) => {
                self.recipe(last)
            }
            Some(Stmt::Macro(call)) => Arc::new(self.macro_call(&call.mac)),
            _ => Arc::new(Recipe::Unknown),
        }
    }

    fn recipes<'e>(&self, expressions: impl IntoIterator<Item = &'e Expr>) -> Vec<Arc<Recipe>> {
        expressions.into_iter().map(|it| self.recipe(it)).collect()
    }

    fn recipe(&self, expression: &Expr) -> Arc<Recipe> {
        if let Some(value) = variable(expression).and_then(|name| self.variables.get(&name)) {
            return Arc::clone(value);
        }
        Arc::new(match expression {
            Expr::Lit(_) | Expr::Path(_) => return Recipe::of_constant(expression),
            Expr::Array(array) => Recipe::List(self.recipes(&array.elems)),
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) => {
                    let position = self.source.start(call.paren_token.span.open());
                    Recipe::Call(
                        Path::from(&function.path),
                        self.recipes(&call.args),
                        position,
                    )
                }
                _ => Recipe::Unknown,
            },
            Expr::MethodCall(call) => return self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Block(inner) => return self.tail(&inner.block),
            Expr::If(choice) => {
                let otherwise = choice.else_branch.iter().map(|(_, it)| self.recipe(it));
                let branches = otherwise.chain([self.tail(&choice.then_branch)]);
                return (branches.max_by_key(|it| it.steps())).expect("there is a first branch");
            }
            Expr::Paren(inner) => return self.recipe(&inner.expr),
            Expr::Reference(inner) => return self.recipe(&inner.expr),
            Expr::Try(inner) => return self.recipe(&inner.expr),
            Expr::Return(syn::ExprReturn {
                expr: Some(inner), ..
            }) => return self.recipe(inner),
            _ => Recipe::Unknown,
        })
    }

    /// A method that is not known to matter leaves its receiver as it is.
    fn method_call(&self, call: &ExprMethodCall) -> Arc<Recipe> {
        let method = call.method.to_string();
        let position = self.source.start(call.method.span());
        let receiver = self.recipe(&call.receiver);
        let changes = (call.args.first())
            .map(|argument| Change::of(&method, argument, || self.recipe(argument)))
            .unwrap_or_default();
        if variable(&call.receiver).is_some_and(|name| name == "self") && changes.is_empty() {
            let arguments = [vec![receiver], self.recipes(&call.args)].concat();
            let path = Path::of(vec!["Self".to_owned(), method]);
            return Arc::new(Recipe::Call(path, arguments, position));
        }
        match (method.as_str(), call.args.first()) {
            ("map", Some(Expr::Path(function))) => Arc::new(Recipe::Call(
                Path::from(&function.path),
                vec![receiver],
                position,
            )),
            ("map" | "flat_map" | "filter_map" | "fold", _) => Arc::new(Recipe::Unknown),
            ("chain", Some(more)) => Arc::new(Recipe::List(vec![receiver, self.recipe(more)])),
            _ => changes.into_iter().fold(receiver, |receiver, change| {
                let cfg = self.cfg.clone();
                Arc::new(Recipe::Step(
                    receiver,
                    Step {
                        change,
                        cfg,
                        position,
                    },
                ))
            }),
        }
    }

    fn macro_call(&self, call: &syn::Macro) -> Recipe {
        if ends_in(&call.path, "vec") {
            let elements =
                Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone());
            elements.map_or(Recipe::Unknown, |it| Recipe::List(self.recipes(&it)))
        } else if ends_in(&call.path, "command") || ends_in(&call.path, "app_from_crate") {
            let new = Path::of(vec!["Command".to_owned(), "new".to_owned()]);
            let name = syn::parse2(call.tokens.clone()).map(|name| self.recipe(&name));
            let position = self.source.start(call.bang_token.span);
            Recipe::Call(
                new,
                vec![name.unwrap_or(Arc::new(Recipe::Unknown))],
                position,
            )
        } else {
            Recipe::Unknown
        }
    }

    /// Notes a call that parses a command line, or that adds to a list in a variable.
    fn follow(&mut self, call: &ExprMethodCall) {
        let method = call.method.to_string();
        if method.trim_start_matches("try_").starts_with("get_matches") {
            self.found.parsed.push(self.recipe(&call.receiver));
        } else if let ("push" | "extend", Some(name)) = (method.as_str(), variable(&call.receiver))
        {
            let all = self.recipes([&*call.receiver].into_iter().chain(&call.args));
            self.variables.insert(name, Arc::new(Recipe::List(all)));
        }
    }
}

fn variable(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Path(name) => name.path.get_ident().map(ToString::to_string),
        _ => None,
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_local(&mut self, local: &syn::Local) {
        self.under(&local.attrs, |reader| {
            visit::visit_local(reader, local);
            if let Some(value) = &local.init {
                reader.bind(&local.pat, reader.recipe(&value.expr));
            }
        });
    }

    fn visit_expr_block(&mut self, block: &syn::ExprBlock) {
        self.under(&block.attrs, |reader| reader.visit_block(&block.block));
    }

    fn visit_expr_assign(&mut self, assignment: &syn::ExprAssign) {
        self.visit_expr(&assignment.right);
        if let Some(name) = variable(&assignment.left) {
            let value = self.recipe(&assignment.right);
            self.variables.insert(name, value);
        }
    }

    /// The variable of a loop stands for the whole list.
    fn visit_expr_for_loop(&mut self, each: &syn::ExprForLoop) {
        self.bind(&each.pat, self.recipe(&each.expr));
        self.under(&each.attrs, |reader| reader.visit_block(&each.body));
    }

    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        visit::visit_expr_method_call(self, call);
        self.follow(call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if ends_in(&call.path, "clap_app") || ends_in(&call.path, "load_yaml") {
            (self.found.unreadable).push(self.source.start(call.bang_token.span));
        }
    }
}
