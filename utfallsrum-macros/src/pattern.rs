//! A name in a pattern matches anything unless it resolves to a constant or a variant. rustc's lints
//! for that slip do not reach into an expansion, so it is ruled out here.

use proc_macro2::{Ident, TokenStream};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Pat, PatIdent, Result};

use crate::header::Header;
use crate::tokens::{mention, plain_name};

/// Whether its shape alone shows that it matches every value.
pub(crate) fn takes_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Paren(inner) => takes_all(&inner.pat),
        Pat::Reference(inner) => takes_all(&inner.pat),
        Pat::Or(either) => either.cases.iter().any(takes_all),
        Pat::Tuple(tuple) => tuple.elems.iter().all(takes_all),
        Pat::Ident(name) => match &name.subpat {
            Some((_, inner)) => takes_all(inner),
            None => !is_item(name),
        },
        _ => matches!(pattern, Pat::Wild(_) | Pat::Rest(_)),
    }
}

/// For `matches`: turns each capitalised name into a path, which has to resolve, and refuses a binding
/// that looks like a comparison with a parameter. With no condition to read them, it drops the bindings.
pub(crate) fn pin_names(
    pattern: &mut Pat,
    condition: Option<&TokenStream>,
    header: &Header,
) -> Result<()> {
    let is_unused = |ident: &&Ident| {
        header.position_named(&plain_name(ident)).is_some()
            && mention(condition.cloned().unwrap_or_default(), &ident.to_string()).is_none()
    };
    match pin(pattern, condition.is_some()).iter().find(is_unused) {
        None => Ok(()),
        Some(ident) => {
            let name = plain_name(ident);
            let message = format!(
                "this binds a new `{name}`, and matches anything; to compare with the parameter, bind \
                 another name and add `if other == {name}`"
            );
            Err(Error::new(ident.span(), message))
        }
    }
}

/// Like [`pin_names`], for a pattern of `#[each]`, where nothing could read a binding.
pub(crate) fn pin_items(pattern: &mut Pat) -> Result<()> {
    pin(pattern, false).first().map_or(Ok(()), |name| {
        let message =
            format!("this binds a new `{name}`, and matches anything; write `_` for that");
        Err(Error::new(name.span(), message))
    })
}

/// Returns the names that bind, and match, any value.
fn pin(pattern: &mut Pat, keeps_bindings: bool) -> Vec<Ident> {
    let mut names = Names {
        keeps_bindings,
        bindings: Vec::new(),
    };
    names.visit_pat_mut(pattern);
    names.bindings
}

fn is_item(name: &PatIdent) -> bool {
    let is_bare = name.subpat.is_none() && name.by_ref.is_none() && name.mutability.is_none();
    is_bare && plain_name(&name.ident).starts_with(char::is_uppercase)
}

struct Names {
    keeps_bindings: bool,
    bindings: Vec<Ident>,
}

impl VisitMut for Names {
    // These hold no names that bind. Leaving them out keeps most of syn's visitor from being compiled.
    fn visit_attributes_mut(&mut self, _: &mut Vec<syn::Attribute>) {}
    fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        // The shorthand `Point { x }` has no place for a pattern that is not its name.
        if !self.keeps_bindings {
            field.colon_token.get_or_insert_default();
        }
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let Pat::Ident(name) = pattern else {
            return visit_mut::visit_pat_mut(self, pattern);
        };
        let (ident, span) = (name.ident.clone(), name.ident.span());
        if is_item(name) {
            *pattern = Pat::Verbatim(quote::quote_spanned!(span=> #ident::<>));
            return;
        }
        match &mut name.subpat {
            Some((_, inner)) => self.visit_pat_mut(inner),
            None => self.bindings.push(ident),
        }
        if !self.keeps_bindings {
            *pattern = match name.subpat.take() {
                Some((_, inner)) => *inner,
                None => Pat::Verbatim(quote::quote_spanned!(span=> _)),
            };
        }
    }
}
