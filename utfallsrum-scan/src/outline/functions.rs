//! Outlines a function: its spans, and what marks it as a handler.

use syn::spanned::Spanned;
use syn::{Attribute, Block, Signature};

use super::attributes::{Attributes, setting, string_value};
use super::items::Outliner;
use super::{Function, Kind, Name, Recipes};
use crate::branches::has_branch;
use crate::{FunctionSpans, Span};

impl Outliner<'_> {
    /// `start` is the first attribute, and `signature` the first token after the attributes. Only
    /// the tree can tell `is_main`, and sets it.
    pub(super) fn spans(
        &self,
        start: proc_macro2::Span,
        signature: proc_macro2::Span,
        body: proc_macro2::Span,
        is_async: bool,
    ) -> FunctionSpans {
        let body = self.source.span(body, body);
        let from = |first, end| Span {
            start: self.source.start(first),
            end,
        };
        FunctionSpans {
            file: self.source.file.clone(),
            item: from(start, body.end),
            signature: from(signature, body.start),
            body,
            is_async,
            is_main: false,
            origin: self.origin.clone(),
            attribute: self.enclosing_impl.attribute.clone(),
        }
    }

    pub(super) fn function(
        &mut self,
        all: &[Attribute],
        vis: &syn::Visibility,
        sig: &Signature,
        body: &Block,
    ) {
        self.under(all, |outliner, attributes| {
            let first = first_token(vis, sig);
            let outer = all
                .first()
                .filter(|it| matches!(it.style, syn::AttrStyle::Outer));
            let start = outer.map_or(first, |attribute| attribute.pound_token.span);
            let is_async = sig.asyncness.is_some();
            let name = outliner.name(&sig.ident, vis);
            let mut spans = outliner.spans(start, first, body.brace_token.span.join(), is_async);
            spans.attribute = attributes.hiding_counters().or(spans.attribute);
            let function = Function {
                spans,
                recipes: match outliner.source.wants_arms {
                    true => Recipes::of(outliner.source, sig, body),
                    false => Recipes::default(),
                },
                tool: tool_name(attributes, &name),
                takes_one_argument: sig.receiver().is_some() && sig.inputs.len() == 2,
                parameters: (1..).zip(&sig.inputs).map(parameter_name).collect(),
                is_trivial: sig.inputs.len() == usize::from(sig.receiver().is_some())
                    && !has_branch(body),
            };
            let items = outliner.collect(|outliner| {
                outliner.sites(attributes);
                outliner.statements(&body.stmts);
            });
            outliner.push(Kind::Function(name, Box::new(function), items));
        });
    }
}

/// `Signature::span` would do for all, but it turns the whole signature into tokens, which is slow.
fn first_token(visibility: &syn::Visibility, signature: &Signature) -> proc_macro2::Span {
    match (visibility, &signature.constness, &signature.asyncness) {
        (syn::Visibility::Public(token), ..) => token.span,
        (syn::Visibility::Restricted(restricted), ..) => restricted.pub_token.span,
        (_, Some(token), _) => token.span,
        (_, _, Some(token)) => token.span,
        _ if signature.abi.is_none() && matches!(signature.safety, syn::Safety::Default) => {
            signature.fn_token.span
        }
        _ => signature.span(),
    }
}

fn parameter_name((place, parameter): (usize, &syn::FnArg)) -> String {
    match parameter {
        syn::FnArg::Receiver(_) => "self".to_owned(),
        syn::FnArg::Typed(typed) => match &*typed.pat {
            syn::Pat::Ident(pattern) => pattern.ident.to_string(),
            _ => format!("argument_{place}"),
        },
    }
}

fn tool_name(attributes: &Attributes<'_>, function: &Name) -> Option<String> {
    attributes.named("tool").next()?;
    let mut settings = attributes.arguments("tool").filter_map(setting);
    let given = settings.find(|(key, _)| key == "name");
    let given = given.and_then(|(_, value)| string_value(value));
    Some(given.unwrap_or_else(|| function.text.clone()))
}
