//! A name in a pattern matches anything unless it resolves to a constant or a variant. rustc's lints
//! for that slip do not reach into an expansion, so it is ruled out here.

use proc_macro2::TokenStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Pat, PatIdent, Result};

use crate::header::Header;
use crate::tokens::{mention, plain_name};

pub(crate) fn takes_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Paren(inner) => takes_all(&inner.pat),
        Pat::Ident(name) => name.subpat.is_none() && !is_item(name),
        _ => matches!(pattern, Pat::Wild(_)),
    }
}

/// Turns each capitalised name into a path, which has to resolve, and refuses a binding that looks
/// like a comparison with a parameter.
pub(crate) fn pin_names(
    pattern: &mut Pat,
    condition: Option<&TokenStream>,
    header: &Header,
) -> Result<()> {
    let mut names = Names {
        condition,
        header,
        outcome: Ok(()),
    };
    names.visit_pat_mut(pattern);
    names.outcome
}

fn is_item(name: &PatIdent) -> bool {
    let is_bare = name.subpat.is_none() && name.by_ref.is_none() && name.mutability.is_none();
    is_bare && plain_name(&name.ident).starts_with(char::is_uppercase)
}

struct Names<'a> {
    condition: Option<&'a TokenStream>,
    header: &'a Header,
    outcome: Result<()>,
}

impl VisitMut for Names<'_> {
    // These hold no names that bind. Leaving them out keeps most of syn's visitor from being compiled.
    fn visit_attributes_mut(&mut self, _: &mut Vec<syn::Attribute>) {}
    fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            Pat::Ident(name) if is_item(name) => {
                let name = &name.ident;
                *pattern = Pat::Verbatim(quote::quote_spanned!(name.span()=> #name::<>));
            }
            Pat::Ident(binding) if binding.subpat.is_none() => {
                let (ident, name) = (&binding.ident, plain_name(&binding.ident));
                let condition = self.condition.cloned().unwrap_or_default();
                let is_used = mention(condition, &ident.to_string()).is_some();
                if self.header.position_named(&name).is_some() && !is_used {
                    let message = format!(
                        "this binds a new `{name}`, and matches anything; to compare with the \
                         parameter, bind another name and add `if other == {name}`"
                    );
                    self.outcome = Err(Error::new(ident.span(), message));
                }
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }
}
