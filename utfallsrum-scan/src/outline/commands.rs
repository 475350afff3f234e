//! Reads what clap's derives make of a struct, an enum and its variants.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, TokenStream};
use syn::{Field, Fields, Generics};

use super::attributes::{Attributes, setting, string_value, unraw};
use super::recipe::{Change, Recipe};
use super::{Path, Ty};
use crate::cfg::Cfg;

/// A type or variant as clap sees it.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    /// The word that selects it, unless one of the `changes` renames it.
    pub(crate) name: String,
    /// What its attributes do, each of which calls the builder's method of that name.
    pub(crate) changes: Vec<Change>,
    pub(crate) role: Role,
    /// The fields that may hold subcommands.
    pub(crate) nested: Vec<Nested>,
    /// Whether clap refuses it without a subcommand, even if the field is an `Option`.
    pub(crate) needs_subcommand: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// A type that derives `Parser`.
    Parser,
    /// Any other type, or a variant that is a subcommand.
    Part,
    /// A variant whose subcommands are those of its parent.
    Flattened,
    /// The variant for any word that names no other.
    External,
}

#[derive(Clone, Debug)]
pub(crate) struct Nested {
    /// That of the field, unless it is part of a tuple.
    pub(crate) name: Option<String>,
    pub(crate) path: Path,
    pub(crate) is_optional: bool,
    pub(crate) cfg: Cfg,
}

/// What `#[command(..)]` and the older `#[clap(..)]` say.
struct Settings(Vec<(String, TokenStream)>);

impl Settings {
    fn new(attributes: &Attributes<'_>) -> Self {
        let arguments = attributes
            .arguments("command")
            .chain(attributes.arguments("clap"));
        Self(arguments.filter_map(setting).collect())
    }

    fn value(&self, name: &str) -> Option<&TokenStream> {
        let (_, value) = self.0.iter().rfind(|(key, _)| key == name)?;
        Some(value)
    }

    fn is_on(&self, name: &str) -> bool {
        (self.value(name)).is_some_and(|value| value.to_string() != "false")
    }

    fn text(&self, name: &str) -> Option<String> {
        string_value(self.value(name)?.clone())
    }

    fn command(&self, role: Role, default_name: String, fields: &Fields) -> Command {
        let is_newtype = matches!(fields, Fields::Unnamed(_)) && fields.len() == 1;
        let nested = fields.iter().filter_map(|field| nested(field, is_newtype));
        let changes = self.0.iter().flat_map(|(method, value)| {
            let method = if method == "id" { "name" } else { method };
            let value = syn::parse2(value.clone()).unwrap_or_else(|_| syn::parse_quote!(true));
            Change::of(method, &value, || Recipe::of_constant(&value))
        });
        let changes: Vec<_> = changes.collect();
        let needs_subcommand = changes.iter().any(|change| match change {
            Change::RequireSubcommand => true,
            Change::RequireAnyArgument => fields.len() <= 1,
            _ => false,
        });
        Command {
            name: default_name,
            changes,
            role,
            nested: nested.collect(),
            needs_subcommand,
        }
    }
}

/// `None` unless the type has one of clap's derives.
pub(super) fn of_type(attributes: &Attributes<'_>, fields: &Fields) -> Option<Command> {
    let role = if attributes.derives(&["Parser"]) {
        Role::Parser
    } else if attributes.derives(&["Subcommand", "Args"]) {
        Role::Part
    } else {
        return None;
    };
    Some(Settings::new(attributes).command(role, String::new(), fields))
}

/// `None` if clap skips the variant.
pub(super) fn of_variant(of_enum: &Attributes<'_>, variant: &syn::Variant) -> Option<Command> {
    let settings = Settings::new(&Attributes::new(&variant.attrs));
    let role = if settings.is_on("skip") {
        return None;
    } else if settings.is_on("flatten") {
        Role::Flattened
    } else if settings.is_on("external_subcommand") {
        Role::External
    } else {
        Role::Part
    };
    let casing =
        (settings.text("rename_all")).or_else(|| Settings::new(of_enum).text("rename_all"));
    let name = cased(&variant.ident, casing.as_deref().unwrap_or("kebab"));
    Some(settings.command(role, name, &variant.fields))
}

fn nested(field: &Field, is_newtype: bool) -> Option<Nested> {
    let attributes = Attributes::new(&field.attrs);
    let settings = Settings::new(&attributes);
    if !(is_newtype || settings.is_on("subcommand") || settings.is_on("flatten")) {
        return None;
    }
    let mut ty = Ty::new(&field.ty, &Generics::default());
    let is_optional = ty.path()?.last() == "Option";
    while matches!(ty.path()?.last(), "Option" | "Box") {
        ty = ty.arguments.pop()?;
    }
    Some(Nested {
        name: field.ident.as_ref().map(unraw),
        path: ty.path()?.clone(),
        is_optional,
        cfg: attributes.cfg,
    })
}

fn cased(name: &Ident, casing: &str) -> String {
    let name = unraw(name);
    let casing = casing.to_upper_camel_case().to_lowercase();
    match casing.trim_end_matches("case") {
        "camel" => name.to_lower_camel_case(),
        "pascal" => name.to_upper_camel_case(),
        "screamingsnake" => name.to_shouty_snake_case(),
        "snake" => name.to_snake_case(),
        "lower" => name.to_snake_case().replace('_', ""),
        "upper" => name.to_shouty_snake_case().replace('_', ""),
        "verbatim" => name,
        _ => name.to_kebab_case(),
    }
}
