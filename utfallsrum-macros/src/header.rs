//! The start of a declaration: `fn = div(a, b)` or `surface = ".."`.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{parenthesized, token, Error, Expr, ExprPath, LitStr, Result, Token, Type};
use utfallsrum_core::collect::vec_of;

use crate::tokens::{plain_name, source_text};

pub(crate) struct Header {
    pub(crate) span: Span,
    pub(crate) subject: Subject,
    pub(crate) parameters: Option<Vec<Parameter>>,
}

/// What a space is the space of.
pub(crate) enum Subject {
    Function(ExprPath),
    Surface(LitStr),
}

pub(crate) struct Parameter {
    /// `None` for `_`.
    pub(crate) name: Option<Ident>,
    pub(crate) ty: Option<Type>,
}

impl Header {
    /// The path of the function. The error, for a surface, points at `hit`.
    pub(crate) fn function(&self, hit: &Expr) -> Result<&ExprPath> {
        let message =
            "a surface has no function to call; bind the contract's names, as in `with(out = ..)`";
        match &self.subject {
            Subject::Function(path) => Ok(path),
            Subject::Surface(_) => Err(Error::new_spanned(hit, message)),
        }
    }

    /// The declared names, with `_` for a parameter that has none.
    pub(crate) fn parameter_names(&self) -> Vec<String> {
        let name = |p: &Parameter| p.name.as_ref().map_or("_".to_owned(), plain_name);
        vec_of(
            self.parameters
                .as_deref()
                .unwrap_or_default()
                .iter()
                .map(name),
        )
    }

    /// With no declared parameters there is still one slot, for `x`.
    pub(crate) fn parameter_slots(&self) -> usize {
        self.parameters.as_ref().map_or(0, Vec::len).max(1)
    }

    /// The position of the parameter that `expr` is, if it is one.
    pub(crate) fn position_of(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Path(path) => self.position_named(&plain_name(path.path.get_ident()?)),
            _ => None,
        }
    }

    pub(crate) fn position_named(&self, name: &str) -> Option<usize> {
        match self.parameters {
            Some(_) => self.parameter_names().iter().position(|n| n == name),
            None => matches!(name, "x" | "input").then_some(0),
        }
    }
}

impl Subject {
    /// The path or the key.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Function(path) => source_text(path.to_token_stream())
                .replace(" ::", "::")
                .replace(":: ", "::")
                .replace(" as::", " as ::"),
            Self::Surface(key) => key.value(),
        }
    }

    pub(crate) fn as_written(&self) -> String {
        match self {
            Self::Function(_) => format!("fn = {}", self.name()),
            Self::Surface(key) => format!("surface = {:?}", key.value()),
        }
    }
}

impl Parse for Header {
    fn parse(input: ParseStream) -> Result<Self> {
        let keyword = input.call(Ident::parse_any)?;
        input.parse::<Token![=]>()?;
        let subject = if keyword == "fn" {
            Subject::Function(input.parse()?)
        } else {
            Subject::Surface(surface_key(input.parse()?)?)
        };
        let mut parameters = Vec::<Parameter>::new();
        if input.peek(token::Paren) {
            let list;
            parenthesized!(list in input);
            for parameter in list.parse_terminated(Parameter::parse, Token![,])? {
                if let Some(name) = &parameter.name {
                    let earlier = parameters.iter().filter_map(|p| p.name.as_ref());
                    if earlier.map(plain_name).any(|n| n == plain_name(name)) {
                        let message = format!("duplicate parameter `{name}`; rename one");
                        return Err(Error::new(name.span(), message));
                    }
                }
                parameters.push(parameter);
            }
        }
        Ok(Self {
            span: keyword.span(),
            subject,
            parameters: (!parameters.is_empty()).then_some(parameters),
        })
    }
}

fn surface_key(key: LitStr) -> Result<LitStr> {
    let text = key.value();
    let (kind, id) = text.split_once(':').unwrap_or_default();
    if kind.is_empty() || id.trim().is_empty() || text.contains(char::is_control) {
        let message = "a surface is a kind and an id, as in \"cli_command:todo add\"";
        return Err(Error::new(key.span(), message));
    }
    Ok(key)
}

impl Parse for Parameter {
    fn parse(input: ParseStream) -> Result<Self> {
        // A signature that was pasted has `&mut self` or `mut x`.
        input.parse::<Option<Token![&]>>()?;
        input.parse::<Option<Token![mut]>>()?;
        let name = if input.parse::<Option<Token![_]>>()?.is_some() {
            None
        } else if input.peek(Token![self]) {
            Some(input.call(Ident::parse_any)?)
        } else {
            Some(input.parse()?)
        };
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse());
        let ty = ty.transpose()?;
        Ok(Self { name, ty })
    }
}
