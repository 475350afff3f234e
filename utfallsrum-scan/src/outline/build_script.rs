//! Works out when a build script sets each `cfg` option, as far as features and the profile decide.
//!
//! The build shows only what the script did this time. Running it again with other features would
//! repeat all its other work, and would not change what `cfg!` gave when it was compiled. So this
//! follows its text from `main`, and keeps track of nothing but conditions and string literals.

use std::collections::HashMap;
use std::mem;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Block, Expr, FnArg, Pat, Signature, Stmt, Token, UnOp};

use super::Path;
use super::attributes::{Attributes, ends_in, predicate, statement_attributes};
use super::tokens::{identifiers, mentions, strings};
use crate::cfg::{Bounds, Cfg};
use crate::distinct;

/// How many calls of the script's own functions are followed. It ends any recursion.
const MOST_CALLS: usize = 1_000;

/// When the script in `files` sets each option. `features` are all that its package declares.
pub(crate) fn script_options(files: &[String], features: &[&String]) -> HashMap<String, Bounds> {
    let files: Vec<_> = files.iter().flat_map(|it| syn::parse_file(it)).collect();
    let mut definitions = Definitions::default();
    files.iter().for_each(|file| definitions.visit_file(file));
    let mut script = Script {
        features,
        definitions: &definitions,
        variables: HashMap::new(),
        reached: Bounds::ALWAYS,
        calls: Vec::new(),
        calls_left: MOST_CALLS,
        children: Vec::new(),
        options: HashMap::new(),
    };
    script.call("main", &[]);
    script.options
}

type Function<'a> = (&'a [Attribute], &'a Signature, &'a Block);

/// The script's functions, methods and constants by name. A name may have several.
#[derive(Default)]
struct Definitions<'a> {
    functions: HashMap<String, Vec<Function<'a>>>,
    /// The strings in each constant.
    constants: HashMap<String, Vec<String>>,
}

impl<'a> Definitions<'a> {
    fn add(&mut self, attributes: &'a [Attribute], signature: &'a Signature, body: &'a Block) {
        let namesakes = self.functions.entry(signature.ident.to_string());
        namesakes.or_default().push((attributes, signature, body));
        self.visit_block(body);
    }
}

impl<'a> Visit<'a> for Definitions<'a> {
    fn visit_item_fn(&mut self, function: &'a syn::ItemFn) {
        self.add(&function.attrs, &function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &'a syn::ImplItemFn) {
        self.add(&function.attrs, &function.sig, &function.block);
    }

    fn visit_item_const(&mut self, constant: &'a syn::ItemConst) {
        let texts = strings(constant.expr.to_token_stream());
        self.constants.insert(constant.ident.to_string(), texts);
    }
}

/// What is known of an expression's value.
#[derive(Clone)]
struct Value {
    /// When it is true, if it is a `bool`.
    is_true: Bounds,
    /// The string literals that it is made from, and when each was evaluated.
    strings: Vec<(String, Bounds)>,
}

impl Value {
    fn truth(is_true: Bounds) -> Self {
        let strings = Vec::new();
        Self { is_true, strings }
    }

    fn made_from(parts: impl IntoIterator<Item = Self>) -> Self {
        Self {
            is_true: Bounds::UNKNOWN,
            strings: distinct(parts.into_iter().flat_map(|part| part.strings)),
        }
    }
}

struct Script<'a> {
    features: &'a [&'a String],
    definitions: &'a Definitions<'a>,
    variables: HashMap<String, Value>,
    /// When the code that is being read runs.
    reached: Bounds,
    /// The functions that are being read.
    calls: Vec<String>,
    calls_left: usize,
    /// The values of the expressions directly inside the one that is being visited.
    children: Vec<Value>,
    options: HashMap<String, Bounds>,
}

impl Visit<'_> for Script<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let value = self.value(expression);
        self.children.push(value);
    }
}

impl Script<'_> {
    /// Reads code that runs only if `condition` holds. If it returns, what follows runs only if not.
    fn branch(&mut self, condition: Bounds, read: impl FnOnce(&mut Self) -> Value) -> Value {
        let before = self.reached.clone();
        self.reached = before.clone().and(condition.clone());
        let value = read(self);
        self.reached = match self.reached == Bounds::NEVER {
            true => before.and(condition.negated()),
            false => before,
        };
        value
    }

    fn under(&mut self, attributes: &[Attribute], read: impl FnOnce(&mut Self) -> Value) -> Value {
        match Attributes::new(attributes).cfg {
            Cfg::Always => read(self),
            cfg => self.branch(Bounds::exactly(cfg), read),
        }
    }

    fn block(&mut self, block: &Block) -> Value {
        let values = block.stmts.iter().map(|statement| match statement {
            Stmt::Expr(expression, _) => self.value(expression),
            Stmt::Macro(it) => self.under(&it.attrs, |script| script.macro_call(&it.mac)),
            Stmt::Local(local) => self.under(&local.attrs, |script| {
                let value = local.init.as_ref().map(|init| script.value(&init.expr));
                script.bind(&local.pat, value.unwrap_or(Value::made_from([])))
            }),
            Stmt::Item(_) => Value::made_from([]),
        });
        Vec::from_iter(values).pop().unwrap_or(Value::made_from([]))
    }

    /// Gives `value` to each variable in `pattern`, and returns whether the pattern matches it.
    fn bind(&mut self, pattern: &Pat, value: Value) -> Value {
        let tokens = pattern.to_token_stream();
        for name in identifiers(tokens.clone()) {
            self.variables.insert(name, value.clone());
        }
        let all = Value::made_from([self.literals(strings(tokens.clone())), value]);
        self.test(all, mentions(tokens, &["Err", "None", "false"]))
    }

    fn literals(&self, texts: Vec<String>) -> Value {
        let strings = texts.into_iter().map(|text| (text, self.reached.clone()));
        Value {
            is_true: Bounds::UNKNOWN,
            strings: strings.collect(),
        }
    }

    /// The value of a variable or a constant.
    fn named(&self, name: &str) -> Value {
        let constant = || self.definitions.constants.get(name).cloned();
        let variable = self.variables.get(name).cloned();
        variable.unwrap_or_else(|| self.literals(constant().unwrap_or_default()))
    }

    fn value(&mut self, expression: &Expr) -> Value {
        let attributes = statement_attributes(expression);
        self.under(attributes, |script| script.bare_value(expression))
    }

    fn bare_value(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Block(inner) => self.block(&inner.block),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Lit(literal) => self.literals(strings(literal.to_token_stream())),
            Expr::Path(it) => self.named(Path::from(&it.path).last()),
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => {
                Value::truth(self.value(&it.expr).is_true.negated())
            }
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                let [left, right] = [&it.left, &it.right].map(|side| self.value(side).is_true);
                Value::truth(match it.op {
                    BinOp::And(_) => left.and(right),
                    _ => left.or(right),
                })
            }
            Expr::Let(it) => {
                let value = self.value(&it.expr);
                self.bind(&it.pat, value)
            }
            Expr::ForLoop(it) => {
                let values = self.value(&it.expr);
                self.bind(&it.pat, values);
                self.branch(Bounds::UNKNOWN, |script| script.block(&it.body))
            }
            Expr::If(it) => {
                let holds = self.value(&it.cond).is_true;
                let then = self.branch(holds.clone(), |script| script.block(&it.then_branch));
                let otherwise = (it.else_branch.as_ref())
                    .map(|(_, it)| self.branch(holds.negated(), |script| script.value(it)));
                Value::made_from(otherwise.into_iter().chain([then]))
            }
            Expr::Match(it) => self.match_expression(it),
            other => self.other(other),
        }
    }

    fn match_expression(&mut self, expression: &syn::ExprMatch) -> Value {
        let value = self.value(&expression.expr);
        let mut no_earlier = Bounds::ALWAYS;
        let arms = expression.arms.iter().map(|arm| {
            let fits = match &arm.pat {
                Pat::Wild(_) => Bounds::ALWAYS,
                pattern => self.bind(pattern, value.clone()).is_true,
            };
            let is_taken = no_earlier.clone().and(fits.clone());
            no_earlier = no_earlier.clone().and(fits.negated());
            self.branch(is_taken, |script| script.value(&arm.body))
        });
        Value::made_from(Vec::from_iter(arms))
    }

    /// Reads an expression that is known only by the strings in it.
    fn other(&mut self, expression: &Expr) -> Value {
        let outer = mem::take(&mut self.children);
        visit::visit_expr(self, expression);
        let parts = mem::replace(&mut self.children, outer);
        let (mut is_negated, mut returned) = (false, None);
        match expression {
            Expr::Return(_) | Expr::Continue(_) => self.reached = Bounds::NEVER,
            Expr::Binary(it) => is_negated = matches!(it.op, BinOp::Ne(_)),
            Expr::MethodCall(it) => {
                is_negated = it.method == "is_err" || it.method == "is_none";
                returned = self.call(&it.method.to_string(), &parts);
            }
            Expr::Call(it) => {
                returned = match &*it.func {
                    Expr::Path(function) => {
                        self.call(Path::from(&function.path).last(), &parts[1..])
                    }
                    _ => None,
                };
            }
            _ => {}
        }
        returned.unwrap_or_else(|| self.test(Value::made_from(parts), is_negated))
    }

    /// Follows a call. `None` if the function is not the script's own.
    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let Some(functions) = self.definitions.functions.get(name) else {
            // It may set the option that it is given, as `autocfg::emit("fast")` does.
            if self.reached.depends_on_cargo() {
                for (text, when) in arguments.last().iter().flat_map(|last| &last.strings) {
                    if text != "unix" && text != "windows" {
                        self.set(text, &when.clone().and(Bounds::UNKNOWN));
                    }
                }
            }
            return None;
        };
        self.calls_left = self.calls_left.checked_sub(1)?;
        if self.calls.iter().any(|outer| outer == name) {
            return None;
        }
        self.calls.push(name.to_owned());
        let (variables, reached) = (mem::take(&mut self.variables), self.reached.clone());
        let mut values = Vec::new();
        for &(attributes, signature, body) in functions {
            for (parameter, argument) in signature.inputs.iter().zip(arguments.iter().cloned()) {
                match parameter {
                    FnArg::Typed(parameter) => drop(self.bind(&parameter.pat, argument)),
                    FnArg::Receiver(_) => drop(self.variables.insert("self".into(), argument)),
                }
            }
            values.push(self.under(attributes, |script| script.block(body)));
            self.reached = reached.clone();
        }
        self.variables = variables;
        self.calls.pop();
        Some(match values.len() {
            1 => values.remove(0),
            _ => Value::made_from(values),
        })
    }

    fn macro_call(&mut self, call: &syn::Macro) -> Value {
        if ends_in(&call.path, "cfg") {
            return Value::truth(Bounds::exactly(predicate(call.tokens.clone())));
        } else if ends_in(&call.path, "cfg_aliases") {
            self.aliases(call.tokens.clone());
        }
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let mut parts = Vec::from_iter(arguments.iter().flatten().map(|it| self.value(it)));
        let texts = strings(call.tokens.clone());
        let captured = texts.iter().flat_map(|text| text.split(['{', '}']).skip(1));
        parts.extend(captured.map(|name| self.named(name)));
        let value = Value::made_from(parts);
        for line in texts.iter().flat_map(|text| text.lines()) {
            let Some((_, option)) = line.split_once("rustc-cfg=") else {
                continue;
            };
            let Some((before, placeholder)) = option.split_once('{') else {
                self.set(option, &Bounds::ALWAYS);
                continue;
            };
            let after = placeholder.split_once('}').unwrap_or_default().1;
            for (text, when) in &value.strings {
                self.set(&format!("{before}{text}{after}"), when);
            }
        }
        self.test(value, mentions(call.tokens.clone(), &["Err", "None"]))
    }

    /// Reads the input of `cfg_aliases!`: `name: { predicate }, ..`.
    fn aliases(&mut self, input: TokenStream) {
        for alias in Vec::from_iter(input).windows(3) {
            if let [TokenTree::Ident(name), _, TokenTree::Group(body)] = alias {
                let earlier = |option: &str| Some(self.options.get(option)?.at_most.clone());
                let cfg = predicate(body.stream()).with_options(&earlier);
                self.set(&name.to_string(), &Bounds::exactly(cfg));
            }
        }
    }

    fn set(&mut self, option: &str, when: &Bounds) {
        let option = option.replace(' ', "");
        let earlier = self.options.remove(&option).unwrap_or(Bounds::NEVER);
        let when = self.reached.clone().and(when.clone());
        self.options.insert(option, earlier.or(when));
    }

    /// Reads `value` as a test of the variables in which cargo gives the features and the profile.
    fn test(&self, value: Value, is_negated: bool) -> Value {
        let strings = || value.strings.iter().map(|(text, _)| text.as_str());
        let has = |text| strings().any(|other| other == text);
        let debug = Cfg::Option(Cfg::DEBUG.to_owned());
        let cfg = if has("CARGO_CFG_FEATURE")
            || strings().any(|it| it.starts_with("CARGO_FEATURE_"))
        {
            let spelt = |name: &str| name.replace('-', "_").to_uppercase();
            let names =
                Vec::from_iter(strings().map(|it| spelt(it.trim_start_matches("CARGO_FEATURE_"))));
            let mut features = self.features.to_vec();
            // If the name is computed, it may be that of any feature.
            if features.iter().any(|name| names.contains(&spelt(name))) {
                features.retain(|name| names.contains(&spelt(name)));
            }
            Cfg::All(Vec::from_iter(
                features.into_iter().cloned().map(Cfg::Feature),
            ))
        } else if has("CARGO_CFG_DEBUG_ASSERTIONS") || (has("PROFILE") && has("debug")) {
            debug
        } else if has("PROFILE") && has("release") {
            debug.negated()
        } else {
            return value;
        };
        // The expression may ask for more than its strings show.
        let is_true = Bounds {
            at_most: if is_negated { cfg.negated() } else { cfg },
            ..Bounds::NEVER
        };
        Value { is_true, ..value }
    }
}
