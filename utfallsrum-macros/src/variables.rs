//! Finds the variables that a contract reads.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat};

use crate::expr::bare;
use crate::tokens::plain_name;

/// A name in lower case that stands alone, and that the contract does not bind itself.
pub(crate) struct Variable {
    pub(crate) name: Ident,
    /// Whether it is a whole argument, and so could be a function, as in `.all(is_digit)`.
    pub(crate) is_argument: bool,
    pub(crate) is_in_old: bool,
}

/// The variables of `expr`, which sees the names that `pattern` binds. Those in macros are left out.
pub(crate) fn free(mut expr: Expr, pattern: Option<&Pat>) -> Vec<Variable> {
    let mut walk = Walk::default();
    if let Some(pattern) = pattern {
        walk.visit_pat_mut(&mut pattern.clone());
    }
    walk.visit_expr_mut(&mut expr);
    walk.read
        .retain(|variable| !walk.bound.contains(&variable.name));
    walk.read
}

#[derive(Default)]
struct Walk {
    read: Vec<Variable>,
    bound: Vec<Ident>,
    is_in_old: bool,
}

impl Walk {
    fn operand(&mut self, expr: &mut Expr, is_argument: bool) {
        match (lone_name(expr), expr) {
            (Some(name), _) if plain_name(&name).starts_with(char::is_lowercase) => {
                self.read.push(Variable {
                    name,
                    is_argument,
                    is_in_old: self.is_in_old,
                });
            }
            (_, Expr::Call(call)) => {
                let (outer, callee) = (self.is_in_old, lone_name(&call.func));
                let is_old = callee.is_some_and(|name| name == "old");
                self.is_in_old |= is_old;
                call.args
                    .iter_mut()
                    .for_each(|it| self.operand(it, !is_old));
                self.is_in_old = outer;
            }
            (_, Expr::MethodCall(call)) => {
                self.operand(&mut call.receiver, false);
                call.args.iter_mut().for_each(|it| self.operand(it, true));
            }
            (_, Expr::Reference(reference)) => self.operand(&mut reference.expr, is_argument),
            (_, expr) => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

/// The name that the expression is, if it is nothing more.
pub(crate) fn lone_name(expr: &Expr) -> Option<Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident().cloned(),
        _ => None,
    }
}

impl VisitMut for Walk {
    fn visit_attributes_mut(&mut self, _: &mut Vec<syn::Attribute>) {}
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.operand(expr, false);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.bound.push(binding.ident.clone());
        visit_mut::visit_pat_ident_mut(self, binding);
    }
}
