//! Parses and validates declarations.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{parenthesized, token, Attribute, Error, LitInt, LitStr, Path, Result, Token};

use super::{cfg, Class, Declarations, Header, Parameter, Space, Target};
use crate::contract::{Guard, Syntax};
use crate::tokens::{plain_name, source_text, written};

const MOST_CLASSES: usize = 1000;

const SHAPE: &str = "as in `fn = clamp01, classes(neg = \"x<0 ⇒ 0.0\")`";

mod keyword {
    syn::custom_keyword!(classes);
    syn::custom_keyword!(surface);
}

/// A class before its contract has met the parameters.
struct WrittenClass {
    name: Ident,
    at_least: u64,
    cfgs: Vec<TokenStream>,
    syntax: Syntax,
    tokens: TokenStream,
}

impl Parse for Declarations {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut declarations = Self {
            krate: None,
            spaces: Vec::new(),
            open_cfg: None,
        };
        while declarations.parse_space(input)? {}
        Ok(declarations)
    }
}

impl Declarations {
    /// Parses up to the next `;`, and tells whether there is more.
    fn parse_space(&mut self, input: ParseStream) -> Result<bool> {
        let start = input.span();
        let (mut header, mut classes, mut names_crate) = (None, None, false);
        while !input.is_empty() && !input.peek(Token![;]) {
            if input.parse::<Option<Token![crate]>>()?.is_some() {
                input.parse::<Token![=]>()?;
                self.krate = Some(input.call(Path::parse_mod_style)?.into_token_stream());
                names_crate = true;
            } else if (input.peek(Token![fn]) || input.peek(keyword::surface)) && header.is_none() {
                header = Some(written::<Header>(input)?);
            } else if input.peek(keyword::classes) && classes.is_none() {
                let keyword: keyword::classes = input.parse()?;
                let list;
                parenthesized!(list in input);
                let list = list.parse_terminated(WrittenClass::parse, Token![,])?;
                classes = Some((keyword.span, Vec::from_iter(list)));
            } else {
                let expected = "expected one `fn = ..` or `surface = \"..\"` and one `classes(..)`";
                return Err(input.error(format!("{expected}, {SHAPE}")));
            }
            if !input.is_empty() && !input.peek(Token![;]) {
                input.parse::<Token![,]>()?;
            }
        }
        input.parse::<Option<Token![;]>>()?;

        match (header, classes) {
            (Some(header), Some((_, classes))) if !classes.is_empty() => {
                self.add(header, classes)?
            }
            (Some((header, _)), classes) => {
                let span = classes.map_or(header.span, |(span, _)| span);
                return Err(Error::new(span, format!("a space needs classes, {SHAPE}")));
            }
            (None, None) if names_crate && !(input.is_empty() && self.spaces.is_empty()) => {}
            (None, _) => {
                return Err(Error::new(start, format!("name the function, {SHAPE}")));
            }
        }
        Ok(!input.is_empty())
    }

    fn add(&mut self, header: (Header, TokenStream), written: Vec<WrittenClass>) -> Result<()> {
        let (header, header_tokens) = header;
        if let Some(extra) = written.get(MOST_CLASSES) {
            let message = format!("a space has at most {MOST_CLASSES} classes");
            return Err(Error::new(extra.name.span(), message));
        }
        let mut cfgs = written.iter().flat_map(|class| &class.cfgs);
        if let Some(open) = cfgs.find(|predicate| !cfg::is_never(predicate)) {
            self.open_cfg.get_or_insert(open.clone());
            return Ok(());
        }

        let (mut classes, mut errors) = (Vec::<Class>::new(), Vec::new());
        let (mut names, mut has_else) = (BTreeSet::new(), false);
        for class in written.into_iter().filter(|class| class.cfgs.is_empty()) {
            if !names.insert(class.name.unraw().to_string()) {
                let message = format!("duplicate class `{}`; rename or remove one", class.name);
                errors.push(Error::new(class.name.span(), message));
            }
            match class.lower(&header) {
                Ok(class) if matches!(class.contract.guard, Guard::Else) && has_else => {
                    let message = "a space has one `else`; give this class a guard";
                    errors.push(Error::new(class.name.span(), message));
                }
                Ok(class) => {
                    has_else |= matches!(class.contract.guard, Guard::Else);
                    classes.push(class);
                }
                Err(error) => errors.push(error),
            }
        }
        if let Some(mut first) = errors.pop() {
            first.extend(errors);
            return Err(first);
        }
        // A space whose classes are all for other platforms does not exist on this one.
        if !classes.is_empty() {
            self.spaces.push(Space {
                header,
                header_tokens,
                classes,
            });
        }
        Ok(())
    }
}

impl Parse for Header {
    fn parse(input: ParseStream) -> Result<Self> {
        let keyword = input.call(Ident::parse_any)?;
        input.parse::<Token![=]>()?;
        let target = if keyword == "fn" {
            Target::Function(input.parse()?)
        } else {
            Target::Surface(surface_key(input.parse()?)?)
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
            target,
            parameters: (!parameters.is_empty()).then_some(parameters),
        })
    }
}

fn surface_key(key: LitStr) -> Result<LitStr> {
    let text = key.value();
    match text.split_once(':') {
        Some((kind, id))
            if !kind.is_empty() && !id.trim().is_empty() && !text.contains(char::is_control) =>
        {
            Ok(key)
        }
        _ => Err(Error::new(
            key.span(),
            "a surface is a kind and an id, as in \"cli_command:todo add\"",
        )),
    }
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
        Ok(Self {
            name,
            ty: ty.transpose()?,
        })
    }
}

impl Parse for WrittenClass {
    fn parse(input: ParseStream) -> Result<Self> {
        let (mut at_least, mut cfgs) = (1, Vec::new());
        for attribute in input.call(Attribute::parse_outer)? {
            if attribute.path().is_ident("cfg") {
                cfgs.push(attribute.meta.require_list()?.tokens.clone());
            } else if attribute.path().is_ident("at_least") {
                let count: LitInt = attribute.parse_args()?;
                at_least = count.base10_parse()?;
                if at_least == 0 {
                    return Err(Error::new(count.span(), "a class needs at least 1 hit"));
                }
            } else if !attribute.path().is_ident("doc") {
                let message = "a class takes doc comments, `#[cfg(..)]` and `#[at_least(..)]`";
                return Err(Error::new_spanned(attribute.path(), message));
            }
        }
        let name: Ident = input.parse()?;
        if input.parse::<Option<Token![=]>>()?.is_none() {
            let message = format!("`{name}` needs a contract, as in `{name} = \"x<0 ⇒ 0\"`");
            return Err(Error::new(name.span(), message));
        }
        let (syntax, tokens) = written(input)?;
        Ok(Self {
            name,
            at_least,
            cfgs,
            syntax,
            tokens,
        })
    }
}

impl WrittenClass {
    fn lower(self, header: &Header) -> Result<Class> {
        Ok(Class {
            name: self.name,
            at_least: self.at_least,
            text: match &self.syntax {
                Syntax::Quoted(literal) => literal.value(),
                Syntax::Rust(_) => source_text(self.tokens.clone()),
            },
            contract: self.syntax.lower(header)?,
            tokens: self.tokens,
        })
    }
}
