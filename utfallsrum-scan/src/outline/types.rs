//! Paths and types as they are written, without lifetimes.

use std::fmt;

use quote::ToTokens;
use syn::{GenericArgument, Generics, PathArguments, Type, TypeParamBound};

use super::attributes::unraw;
use super::{Impl, tokens};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Path {
    pub(crate) start: Start,
    pub(crate) segments: Vec<String>,
}

/// Where the first segment of a path is looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Start {
    Scope,
    /// It starts with `::`.
    Global,
    /// Among the crates, by their true names. `std::any::type_name` writes such paths.
    Crates,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ty {
    pub(crate) head: Head,
    pub(crate) arguments: Vec<Ty>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Head {
    Path(Path),
    /// A generic parameter, or `_`.
    Parameter(String),
    /// Any other form, by what is written before and after its arguments: `[` and `]` for a slice.
    Form(String, String),
}

/// A path that names a function.
#[derive(Debug)]
pub(crate) struct Callee {
    /// The whole path, unless it starts with `<`.
    pub(crate) path: Option<Path>,
    /// What comes before the name, read as a type.
    pub(crate) self_type: Option<Ty>,
    pub(crate) of_trait: Option<Ty>,
    pub(crate) name: String,
    /// Whether the compiler wrote it. Then `Type::name` is an inherent function, since a trait's
    /// would be written `<Type as Trait>::name`.
    pub(crate) is_exact: bool,
}

/// The first segment of a path.
pub(crate) fn crate_name(path: &str) -> &str {
    path.split("::").next().unwrap_or_default()
}

impl Path {
    pub(crate) fn of(segments: Vec<String>) -> Self {
        Self {
            start: Start::Scope,
            segments,
        }
    }

    /// Reads `demo::a::b` as `crate::a::b`.
    pub(crate) fn in_crate(text: &str) -> Self {
        let inner = text.split("::").skip(1).map(|it| it.replace("r#", ""));
        Self::of(std::iter::once("crate".to_owned()).chain(inner).collect())
    }

    /// The first `length` segments of `path`.
    pub(super) fn prefix(path: &syn::Path, length: usize) -> Self {
        let segments = path.segments.iter().take(length);
        Self {
            start: path.leading_colon.map_or(Start::Scope, |_| Start::Global),
            segments: segments.map(|segment| unraw(&segment.ident)).collect(),
        }
    }

    pub(crate) fn last(&self) -> &str {
        self.segments.last().map_or("", String::as_str)
    }
}

impl From<&syn::Path> for Path {
    fn from(path: &syn::Path) -> Self {
        Self::prefix(path, path.segments.len())
    }
}

impl Ty {
    pub(super) fn new(ty: &Type, generics: &Generics) -> Self {
        let form = |open: &str, inner: Vec<&Type>, close: &str| Self {
            head: Head::Form(open.to_owned(), close.to_owned()),
            arguments: inner.iter().map(|ty| Self::new(ty, generics)).collect(),
        };
        match ty {
            Type::Path(ty) if ty.qself.is_none() => Self::of_path(&ty.path, generics),
            Type::Paren(ty) => Self::new(&ty.elem, generics),
            Type::Group(ty) => Self::new(&ty.elem, generics),
            Type::Reference(ty) if ty.mutability.is_some() => form("&mut ", vec![&ty.elem], ""),
            Type::Reference(ty) => form("&", vec![&ty.elem], ""),
            Type::Slice(ty) => form("[", vec![&ty.elem], "]"),
            Type::Array(ty) => form("[", vec![&ty.elem], &format!("; {}]", written(&ty.len))),
            Type::Tuple(ty) if ty.elems.len() == 1 => form("(", vec![&ty.elems[0]], ",)"),
            Type::Tuple(ty) => form("(", ty.elems.iter().collect(), ")"),
            Type::TraitObject(ty) => {
                let mut traits = ty.bounds.iter().filter_map(|bound| match bound {
                    TypeParamBound::Trait(bound) => Some(Self::of_path(&bound.path, generics)),
                    _ => None,
                });
                let arguments = traits.next().into_iter().collect();
                let others = traits.fold(String::new(), |all, ty| format!("{all} + {ty}"));
                let head = Head::Form("dyn ".to_owned(), others);
                Self { head, arguments }
            }
            Type::Infer(_) => Self::leaf(Head::Parameter("_".to_owned())),
            other => Self::verbatim(other),
        }
    }

    pub(super) fn of_path(path: &syn::Path, generics: &Generics) -> Self {
        let types = generics.type_params().map(|parameter| &parameter.ident);
        let mut parameters = types.chain(generics.const_params().map(|constant| &constant.ident));
        match parameters.find(|name| path.is_ident(*name)) {
            Some(name) => Self::leaf(Head::Parameter(unraw(name))),
            None => Self::of_prefix(path, path.segments.len(), generics),
        }
    }

    /// The type that the first `length` segments of `path` name. There is at least one.
    fn of_prefix(path: &syn::Path, length: usize, generics: &Generics) -> Self {
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Lifetime(_) => None,
            GenericArgument::Type(ty) => Some(Self::new(ty, generics)),
            other => Some(Self::verbatim(other)),
        };
        let arguments = match &path.segments[length - 1].arguments {
            PathArguments::None => Vec::new(),
            PathArguments::AngleBracketed(list) => list.args.iter().filter_map(argument).collect(),
            PathArguments::Parenthesized(_) => return Self::verbatim(path),
        };
        let head = Head::Path(Path::prefix(path, length));
        Self { head, arguments }
    }

    fn verbatim(syntax: &impl ToTokens) -> Self {
        Self::leaf(Head::Form(written(syntax), String::new()))
    }

    fn leaf(head: Head) -> Self {
        let arguments = Vec::new();
        Self { head, arguments }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.head {
            Head::Path(path) => Some(path),
            _ => None,
        }
    }

    fn start_from_crates(&mut self) {
        if let Head::Path(path) = &mut self.head {
            path.start = Start::Crates;
        }
        self.arguments.iter_mut().for_each(Self::start_from_crates);
    }

    /// The type without the modules in its path: `Write` for `io::Write`.
    fn unqualified(&self) -> Self {
        let last = |path: &Path| Head::Path(Path::of(vec![path.last().to_owned()]));
        Self {
            head: self.path().map_or_else(|| self.head.clone(), last),
            arguments: self.arguments.clone(),
        }
    }
}

fn written(syntax: &impl ToTokens) -> String {
    tokens::text(syntax.to_token_stream())
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(Self::to_string).collect();
        let arguments = arguments.join(", ");
        match &self.head {
            Head::Parameter(name) => f.write_str(name),
            Head::Path(path) if arguments.is_empty() => f.write_str(&path.segments.join("::")),
            Head::Path(path) => write!(f, "{}<{arguments}>", path.segments.join("::")),
            Head::Form(open, close) => write!(f, "{open}{arguments}{close}"),
        }
    }
}

impl Impl {
    /// What the block adds to the ids of its functions: `Stack`, or `<Id as From<u8>>`.
    pub(crate) fn label(&self) -> String {
        let of_trait = self.of_trait.as_ref().map(Ty::unqualified);
        label(self.ty.unqualified(), of_trait)
    }

    /// The label with paths as they are written, for two blocks that have the same label.
    pub(crate) fn qualified_label(&self) -> String {
        label(self.ty.clone(), self.of_trait.clone())
    }
}

fn label(mut ty: Ty, of_trait: Option<Ty>) -> String {
    let is_parameter = |argument: &Ty| matches!(argument.head, Head::Parameter(_));
    if ty.path().is_some() && ty.arguments.iter().all(is_parameter) {
        ty.arguments.clear();
    }
    match (of_trait, ty.path()) {
        (Some(of_trait), _) => format!("<{ty} as {of_trait}>"),
        (None, Some(_)) => ty.to_string(),
        (None, None) => format!("<{ty}>"),
    }
}

impl Callee {
    /// Marks the path as one that `type_name` wrote, which knows no imports.
    pub(crate) fn by_definition(mut self) -> Self {
        self.path
            .iter_mut()
            .for_each(|path| path.start = Start::Crates);
        (self.self_type.iter_mut().chain(&mut self.of_trait)).for_each(Ty::start_from_crates);
        Self {
            is_exact: true,
            ..self
        }
    }

    /// Reads a path as `fn =` takes it, or as `std::any::type_name` writes it.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let syntax: syn::TypePath = syn::parse_str(&as_source(text)).ok()?;
        let (path, generics) = (&syntax.path, Generics::default());
        let before_name = path.segments.len().checked_sub(1)?;
        let prefix = (before_name > 0).then(|| Ty::of_prefix(path, before_name, &generics));
        let name = unraw(&path.segments[before_name].ident);
        let (path, self_type, of_trait) = match &syntax.qself {
            Some(qself) if qself.position != before_name => return None,
            Some(qself) => (None, Some(Ty::new(&qself.ty, &generics)), prefix),
            None => (Some(path.into()), prefix, None),
        };
        Some(Self {
            path,
            self_type,
            of_trait,
            name,
            is_exact: false,
        })
    }
}

/// Makes what `type_name` writes parse as a path. It has `{{closure}}`, and keywords without `r#`.
fn as_source(text: &str) -> String {
    let text = without_impl_segment(&text.replace(['{', '}'], ""));
    let raw = |(index, part): (usize, &str)| {
        let mut words = part.split(|c: char| !c.is_alphanumeric() && c != '_');
        let word = words.next().unwrap_or_default();
        let is_keyword = index > 0
            && !matches!(word, "" | "super")
            && syn::parse_str::<syn::Ident>(word).is_err();
        format!("{}{part}", if is_keyword { "r#" } else { "" })
    };
    Vec::from_iter(text.split("::").enumerate().map(raw)).join("::")
}

/// `type_name` writes `m::<impl Trait for T>::f` for an `impl` outside the module of its type.
fn without_impl_segment(text: &str) -> String {
    let parts = text.split_once("::<impl ");
    let Some((header, name)) = parts.and_then(|(_, rest)| rest.rsplit_once(">::")) else {
        return text.to_owned();
    };
    match header.split_once(" for ") {
        Some((of_trait, ty)) => format!("<{ty} as {of_trait}>::{name}"),
        None => format!("<{header}>::{name}"),
    }
}
