//! Expands declarations to their registrations and their dispatcher.

use std::collections::BTreeMap;
use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use utfallsrum_core::record::{ClassDeclaration, Subject};
use utfallsrum_core::spec::{ClassSpec, GuardKind, Spec};

use super::cfg::{self, Variant};
use super::{Class, Declarations, Space, Target};
use crate::arm::{self, ArmClass};
use crate::borders::{Borders, Watched};
use crate::contract::{Check, Guard};
use crate::route;
use crate::tokens::normalize;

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

/// With no declaration in reach, or with two, rustc's own error shows this name.
pub(crate) fn dispatcher_name() -> Ident {
    let name = "this_needs_exactly_one_outcome_space_declaration_above_it";
    Ident::new(name, Span::call_site())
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
    let mut uses = BTreeMap::<String, usize>::new();
    for class in spaces.iter().flat_map(|space| &space.classes) {
        *uses.entry(class.name.unraw().to_string()).or_default() += 1;
    }
    let is_alone = spaces.len() == 1;
    let mut index = route::Index::default();
    let (mut registrations, mut arms) = (Vec::new(), Vec::new());
    for (number, space) in spaces.iter_mut().enumerate() {
        let (spec, watched) = space.spec(form);
        let names = space.classes.iter().map(|class| &class.name);
        index.add(&space.header.target, names);

        let spec = spec.encode();
        let key = Literal::u64_suffixed(key(&spec, space.header.span, form));
        let spec = Literal::string(&spec);
        // `line!` gives the line of the outermost macro call, and this makes that the declaration.
        let line = quote_spanned!(space.header.span=> utfallsrum_line!());
        let line = quote!({ use #krate::__private::line as utfallsrum_line; #line });
        registrations.push(quote!(#krate::__private::register! { #key #spec #line }));

        // An arm for a name that several spaces use waits for `route!` to supply the number.
        let number = Literal::usize_unsuffixed(number);
        let which = |is_unique| {
            if is_unique {
                quote!($space:tt)
            } else {
                quote!(#number)
            }
        };
        let shared = arm::shared(&key, &spec, space.header_tokens.clone(), &watched);
        let classes = space.classes.iter().enumerate();
        let classes: Vec<ArmClass> = classes.map(|(i, c)| ArmClass::new(i, &c.tokens)).collect();
        for (position, class) in space.classes.iter().enumerate() {
            let (name, which) = (
                &class.name,
                which(uses[&class.name.unraw().to_string()] == 1),
            );
            let needed = match class.contract.guard {
                Guard::Else => &classes,
                _ => &classes[position..=position],
            };
            let selection = quote!(#position);
            arms.push(arm::arm(&quote!(#name #which), &shared, &selection, needed));
        }
        let which = which(is_alone);
        arms.push(arm::arm(
            &quote!([$form:tt] #which),
            &shared,
            &quote!($form),
            &classes,
        ));
    }

    let fallback = index.arm();
    Expansion::Items(quote! {
        #(#registrations)*
        macro_rules! #dispatcher { #(#arms)* #fallback }
    })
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
        let target = &self.header.target;
        let spec = Spec {
            subject: match target {
                Target::Function(_) => Subject::Function(target.name()),
                Target::Surface(_) => Subject::Surface(target.name()),
            },
            is_attribute: matches!(form, Form::Attribute(_)),
            parameters: self.header.parameter_names(),
            slots: borders.slots,
            classes: self.classes.iter().map(Class::spec).collect(),
            borders: borders.borders,
        };
        (spec, borders.watched)
    }
}

impl Class {
    fn spec(&self) -> ClassSpec {
        let (guard, result) = self.contract.kinds();
        ClassSpec {
            declaration: ClassDeclaration {
                name: self.name.unraw().to_string(),
                contract: self.text.clone(),
                checked: guard != GuardKind::Words,
                at_least: self.at_least,
            },
            guard,
            result,
            panic_text: match &self.contract.result {
                Check::Panics(text) => text.clone(),
                _ => String::new(),
            },
        }
    }
}
