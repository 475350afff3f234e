//! Expands declarations to their registrations and their dispatcher.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use utfallsrum_core::collect::vec_of;
use utfallsrum_core::model::{self, ClassDeclaration};
use utfallsrum_core::spec::{Axis, Spec};

use super::cfg::{self, Variant};
use super::counts::Counts;
use super::{Class, Declarations, Space};
use crate::arm;
use crate::borders::{Borders, Watched};
use crate::contract::Guard;
use crate::header::{Header, Subject};
use crate::route::{self, dispatcher_name};
use crate::tokens::{dollar, normalize, source_text};

pub(crate) enum Form {
    /// On the module or function of this name.
    Attribute(String),
    Items,
}

pub(crate) enum Expansion {
    Items(TokenStream),
    /// The path of the facade, and the variants to declare through it.
    Split(TokenStream, [Variant; 2]),
}

pub(crate) fn expand(input: TokenStream, facade: TokenStream, form: &Form) -> Expansion {
    let dispatcher = dispatcher_name();
    let parsed = normalize(input).and_then(|input| Ok((syn::parse2(input.clone())?, input)));
    let (declarations, input): (Declarations, _) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            // Hits still expand, so that one mistake gives one diagnostic.
            let (errors, arm) = (error.into_compile_error(), route::recovery_arm());
            return Expansion::Items(quote!(#errors macro_rules! #dispatcher { #arm }));
        }
    };
    let krate = declarations.krate.unwrap_or(facade);
    if let Some(predicate) = &declarations.open_cfg {
        return Expansion::Split(krate, cfg::split(input, predicate));
    }

    let mut spaces = declarations.spaces;
    let mut uses = Counts::default();
    for space in &spaces {
        for class in &space.classes {
            *uses.of(class.name.unraw().to_string()) += 1;
        }
    }
    let (is_alone, dollar) = (spaces.len() == 1, dollar());
    let mut index = route::Index::default();
    let (mut registrations, mut arms) = (Vec::new(), Vec::new());
    for (number, space) in spaces.iter_mut().enumerate() {
        let (spec, watched) = space.spec(form);
        let names = space.classes.iter().map(|class| &class.name);
        index.add(&space.header.subject, names);

        let spec = spec.encode();
        let key = Literal::u64_suffixed(key(&spec, space.header.span, form));
        let spec = Literal::string(&spec);
        // `line!` gives the line of the outermost macro call that its own name came from. Giving that
        // name the span of `fn =` makes it the line of this space.
        let line = quote_spanned!(space.header.span=> utfallsrum_line!());
        let line = quote!({ use #krate::__private::line as utfallsrum_line; #line });
        registrations.push(quote!(#krate::__private::register! { #key #spec #line }));
        registrations.extend(use_trait(&space.header.subject));

        // An arm for a name that several spaces use waits for `route!` to supply the number.
        let number = Literal::usize_unsuffixed(number);
        let which = |is_unique| match is_unique {
            true => quote!(#dollar space:tt),
            false => quote!(#number),
        };
        let shared = arm::shared(
            &key,
            &spec,
            &space.header_tokens,
            &written(&space.always),
            &watched,
        );
        let classes = space.classes.iter().enumerate();
        let classes: Vec<_> =
            vec_of(classes.map(|(i, c)| arm::class(i, &written(&c.lists), &c.contract, &c.tokens)));
        for (position, class) in space.classes.iter().enumerate() {
            let name = &class.name;
            let which = which(*uses.of(name.unraw().to_string()) == 1);
            // A hit of `else` evaluates the guards of all the other classes, and one of `else if` the earlier.
            let needed = match class.contract.guard {
                Guard::Else => &classes,
                Guard::ElseIf(_) => &classes[..=position],
                _ => &classes[position..=position],
            };
            let choice = quote!(#position);
            arms.push(arm::arm(&quote!(#name #which), &shared, &choice, needed));
        }
        let which = which(is_alone);
        let pattern = quote!([#dollar form:tt] #which);
        arms.push(arm::arm(&pattern, &shared, &quote!(#dollar form), &classes));
    }

    let fallback = index.arm();
    Expansion::Items(quote! {
        #(#registrations)*
        macro_rules! #dispatcher { #(#arms)* #fallback }
    })
}

fn written<T>(parsed: &[(T, TokenStream)]) -> Vec<TokenStream> {
    vec_of(parsed.iter().map(|(_, tokens)| tokens.clone()))
}

/// Uses the `fmt` of `<T as fmt::Display>::fmt`, lest its import seem unused where no hit expands the
/// path. The name need not be in scope here, so a macro of that name gives `use` something to find.
/// Rust 1.88 warns unless that macro is also called.
fn use_trait(subject: &Subject) -> Option<TokenStream> {
    let Subject::Function(function) = subject else {
        return None;
    };
    function
        .qself
        .as_ref()
        .filter(|it| it.position > 0 && function.path.leading_colon.is_none())?;
    let mut name = function.path.segments[0].ident.clone();
    name.set_span(Span::mixed_site());
    let is_keyword = ["crate", "$crate", "self", "Self", "super"]
        .iter()
        .any(|it| name == it);
    (!is_keyword).then(
        || code!(const _: () = { macro_rules! #name { () => {}; } #name!(); use #name as _; };),
    )
}

/// Tells apart the declarations that one test binary, and one run, can hold.
fn key(spec: &str, span: Span, form: &Form) -> u64 {
    let (mut hasher, span) = (DefaultHasher::new(), span.unwrap());
    (spec, span.file(), span.line(), span.column()).hash(&mut hasher);
    env::var_os("CARGO_PKG_NAME").hash(&mut hasher);
    if let Form::Attribute(item) = form {
        item.hash(&mut hasher);
    }
    hasher.finish()
}

impl Space {
    fn spec(&mut self, form: &Form) -> (Spec, Watched) {
        let mut borders = Borders::new(&self.header);
        for class in &mut self.classes {
            borders.add(&mut class.contract.guard);
        }
        let subject = &self.header.subject;
        let mut axes = Vec::new();
        for (class, written) in self.classes.iter().enumerate() {
            for (each, _) in &written.lists {
                let parts = each.parts();
                axes.push(Axis { class, parts });
            }
        }
        let spec = Spec {
            axes,
            always: vec_of(written(&self.always).into_iter().map(source_text)),
            subject: match subject {
                Subject::Function(_) => model::Subject::Function(subject.name()),
                Subject::Surface(_) => model::Subject::Surface(subject.name()),
            },
            is_attribute: matches!(form, Form::Attribute(_)),
            parameters: self.header.parameter_names(),
            slots: borders.slots,
            classes: vec_of(self.classes.iter().map(|c| c.model(&self.header))),
            borders: borders.borders,
        };
        (spec, borders.watched)
    }
}

impl Class {
    fn model(&self, header: &Header) -> ClassDeclaration {
        let (guard, result) = self.contract.model(header);
        ClassDeclaration {
            name: self.name.unraw().to_string(),
            contract: self.text.clone(),
            guard,
            result,
            at_least: self.at_least,
            parts: Vec::new(),
        }
    }
}
