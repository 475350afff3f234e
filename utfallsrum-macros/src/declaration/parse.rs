//! Parses declarations.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{parenthesized, Attribute, Error, LitInt, Path, Result, Token};
use utfallsrum_core::collect::{flat_vec_of, vec_of};

use super::{cfg, valid, Class, Declarations, Space};
use crate::contract::{Check, Syntax};
use crate::each::Each;
use crate::header::Header;
use crate::tokens::{source_text, written};

const SHAPE: &str = "as in `fn = clamp01, classes(neg = \"x<0 ⇒ 0.0\")`";

mod keyword {
    syn::custom_keyword!(always);
    syn::custom_keyword!(classes);
    syn::custom_keyword!(surface);
}

/// A class as parsed. Its contract can be read only once the header has named the parameters.
struct WrittenClass {
    name: Ident,
    at_least: u64,
    cfgs: Vec<TokenStream>,
    lists: Vec<(Each, TokenStream)>,
    syntax: Syntax,
    tokens: TokenStream,
}

impl Parse for Declarations {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut declarations = Self::default();
        while declarations.parse_space(input)? {}
        Ok(declarations)
    }
}

impl Declarations {
    /// Parses up to the next `;`, and tells whether there is more.
    fn parse_space(&mut self, input: ParseStream) -> Result<bool> {
        let start = input.span();
        let (mut header, mut classes, mut names_crate) = (None, None, false);
        let mut always = Vec::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            if input.parse::<Option<Token![crate]>>()?.is_some() {
                input.parse::<Token![=]>()?;
                self.krate = Some(input.call(Path::parse_mod_style)?.into_token_stream());
                names_crate = true;
            } else if (input.peek(Token![fn]) || input.peek(keyword::surface)) && header.is_none() {
                header = Some(written::<Header>(input)?);
            } else if input.parse::<Option<keyword::always>>()?.is_some() {
                let result;
                parenthesized!(result in input);
                always.push(written::<Check>(&result)?);
                result.parse::<Option<Token![,]>>()?;
            } else if input.peek(keyword::classes) && classes.is_none() {
                let keyword: keyword::classes = input.parse()?;
                let list;
                parenthesized!(list in input);
                let list = list.parse_terminated(WrittenClass::parse, Token![,])?;
                classes = Some((keyword.span, vec_of(list)));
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
                self.add(header, always, classes)?
            }
            (Some((header, _)), classes) => {
                let span = classes.map_or(header.span, |(span, _)| span);
                return Err(Error::new(span, format!("a space needs classes, {SHAPE}")));
            }
            (None, None)
                if names_crate
                    && always.is_empty()
                    && !(input.is_empty() && self.spaces.is_empty()) => {}
            (None, _) => {
                return Err(Error::new(start, format!("name the function, {SHAPE}")));
            }
        }
        Ok(!input.is_empty())
    }

    fn add(
        &mut self,
        header: (Header, TokenStream),
        always: Vec<(Check, TokenStream)>,
        written: Vec<WrittenClass>,
    ) -> Result<()> {
        let (header, header_tokens) = header;
        let cfgs = flat_vec_of(&written, |class| &class.cfgs);
        if let Some(&open) = cfgs.iter().find(|predicate| !cfg::is_never(predicate)) {
            self.open_cfg.get_or_insert(open.clone());
            return Ok(());
        }

        let mut errors = Vec::new();
        let classes = written.into_iter().filter(|class| class.cfgs.is_empty());
        let classes =
            classes.filter_map(|class| class.lower(&header).map_err(|e| errors.push(e)).ok());
        let classes = vec_of(classes);
        let mut lowered = Vec::new();
        for (result, tokens) in always {
            lowered.push((result.lower(&header)?, tokens));
        }
        let space = Space {
            always: lowered,
            header,
            header_tokens,
            classes,
        };
        errors.extend(valid::mistakes(&space));
        if let Some(mut first) = errors.pop() {
            first.extend(errors);
            return Err(first);
        }
        // A space whose classes are all for other platforms does not exist on this one.
        if !space.classes.is_empty() {
            self.spaces.push(space);
        }
        Ok(())
    }
}

impl Parse for WrittenClass {
    fn parse(input: ParseStream) -> Result<Self> {
        let (mut at_least, mut cfgs, mut lists) = (1, Vec::new(), Vec::new());
        for attribute in input.call(Attribute::parse_outer)? {
            if attribute.path().is_ident("cfg") {
                cfgs.push(attribute.meta.require_list()?.tokens.clone());
            } else if attribute.path().is_ident("each") {
                lists.push(attribute.parse_args_with(written)?);
            } else if attribute.path().is_ident("at_least") {
                let count: LitInt = attribute.parse_args()?;
                at_least = count.base10_parse()?;
                if at_least == 0 {
                    return Err(Error::new(count.span(), "a class needs at least 1 hit"));
                }
            } else if !attribute.path().is_ident("doc") {
                let message =
                    "a class takes doc comments, `#[each(..)]`, `#[cfg(..)]` and `#[at_least(..)]`";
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
            lists,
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
            lists: self.lists,
            text: match &self.syntax {
                Syntax::Quoted(literal) => literal.value(),
                Syntax::QuotedGuard(..) | Syntax::Rust(_) => source_text(self.tokens.clone()),
            },
            contract: self.syntax.lower(header)?,
            tokens: self.tokens,
        })
    }
}
