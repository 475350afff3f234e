//! Handles the hits that no arm of the dispatcher matched: those with a qualified class such as
//! `div::zero`, with a class name that several spaces share, or with a mistake. It finds the space and
//! calls the dispatcher again with that space's number, or it reports the mistake.

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, ToTokens};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, LitStr, Result, Token};
use utfallsrum_core::collect::{flat_vec_of, vec_of};

use crate::arm::content;
use crate::header::Subject;
use crate::hit::{self, Callee};
use crate::spelling;
use crate::tokens::{dollar, ident, is_word, normalize};

/// The most names that an error lists.
const LISTED: usize = 20;

/// The name of the dispatcher. With no declaration in scope, or with two, rustc's own error shows it.
pub(crate) fn dispatcher_name() -> Ident {
    let name = "this_needs_exactly_one_outcome_space_declaration_above_it";
    Ident::new(name, Span::call_site())
}

/// The spaces of one declaration, a line each: the name, the path to call, and the classes. It travels
/// as one string literal, which the compiler copies to each hit far sooner than a list of tokens.
#[derive(Default)]
pub(crate) struct Index(String);

impl Index {
    pub(crate) fn add<'a>(&mut self, subject: &Subject, classes: impl Iterator<Item = &'a Ident>) {
        let path = match subject {
            Subject::Function(path) => Callee::of_path(path, None).segments.join(" "),
            Subject::Surface(_) => String::new(),
        };
        let classes = vec_of(classes.map(Ident::to_string)).join(" ");
        self.0 += &format!("{}\t{path}\t{classes}\n", subject.name());
    }

    pub(crate) fn arm(&self) -> TokenStream {
        fallback(&self.0.to_token_stream())
    }
}

/// The only arm of a declaration that has a mistake. It lets hits expand without further errors.
pub(crate) fn recovery_arm() -> TokenStream {
    fallback(&quote!(broken))
}

fn fallback(index: &TokenStream) -> TokenStream {
    let dollar = dollar();
    quote! {
        (#dollar class:tt #dollar space:tt #dollar krate:tt #dollar hit:tt) => {
            #dollar krate::__private::route! { #index #dollar class #dollar krate #dollar hit }
        };
    }
}

struct Space<'a> {
    number: usize,
    name: &'a str,
    path: &'a str,
    classes: &'a str,
}

/// What the hit has in the place of its class: `zero`, `div::zero` or `_`.
struct Wanted {
    qualifiers: Vec<Ident>,
    /// `None` for `_` and for a sweep.
    class: Option<Ident>,
    is_sweep: bool,
    span: Span,
}

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let Ok([index, class, krate, hit]) = <[TokenTree; 4]>::try_from(vec_of(input)) else {
        return Err(Error::new(Span::call_site(), "use `hit!` or `sweep!`"));
    };
    // The class is one token, `[_]`, `[sweep]`, or `()` when it is still among the arguments.
    let is_sweep = class.to_string().replace(' ', "") == "[sweep]";
    let (class, hit) = (content(&class), content(&hit));
    let (mut wanted, hit) = match class.is_empty() {
        true => parse_wanted.parse2(normalize(hit)?)?,
        false => parse_wanted.parse2(normalize(quote!(#class, #hit))?)?,
    };
    wanted.class.take_if(|_| is_sweep);
    wanted.is_sweep = is_sweep;
    if is_word(&index, "broken") {
        return hit::expand_unchecked(&code!(#krate::__private), hit, is_sweep);
    }

    let index = syn::parse2::<LitStr>(index.into())?.value();
    let parsable = match is_sweep {
        true => hit::without_values(hit.clone())?,
        false => hit.clone(),
    };
    let (number, class) = choose(&index, &wanted, &parsable)?;
    let (dispatcher, number) = (dispatcher_name(), Literal::usize_unsuffixed(number));
    let class = match class {
        Some(class) => ident(class, wanted.span).into_token_stream(),
        None if is_sweep => quote!([sweep]),
        None => quote!([_]),
    };
    Ok(quote!(#dispatcher! { #class #number #krate (#hit) }))
}

fn parse_wanted(input: ParseStream) -> Result<(Wanted, TokenStream)> {
    let shape = "a hit is a class and an assertion, as in `hit!(neg, clamp01(-0.5) == 0.0)`";
    let mut qualifiers = Vec::new();
    let first = input.call(Ident::parse_any);
    let mut name = first.map_err(|_| input.error(shape))?;
    while input.parse::<Option<Token![::]>>()?.is_some() {
        qualifiers.push(std::mem::replace(&mut name, input.call(Ident::parse_any)?));
    }
    if input.parse::<Option<Token![,]>>()?.is_none() || input.is_empty() {
        return Err(Error::new(name.span(), shape));
    }
    let wanted = Wanted {
        qualifiers,
        span: name.span(),
        class: (name != "_").then_some(name),
        is_sweep: false,
    };
    Ok((wanted, input.parse()?))
}

/// The number of the space, and the class as that space spells it.
fn choose<'a>(
    index: &'a str,
    wanted: &Wanted,
    hit: &TokenStream,
) -> Result<(usize, Option<&'a str>)> {
    let space = |(number, line): (usize, &'a str)| {
        let (name, rest) = line.split_once('\t')?;
        let (path, classes) = rest.split_once('\t')?;
        Some(Space {
            number,
            name,
            path,
            classes,
        })
    };
    let mut spaces: Vec<Space> = vec_of(index.lines().enumerate().filter_map(space));
    let error = |message: String| Err(Error::new(wanted.span, message));

    if let [first, ..] = wanted.qualifiers.as_slice() {
        let all = list(spaces.iter().map(|space| space.name));
        let qualifiers = vec_of(wanted.qualifiers.iter().map(|q| q.unraw().to_string()));
        let ends = |space: &Space| space.qualifiers().ends_with(&qualifiers);
        let has = |space: &Space| qualifiers.iter().all(|q| space.qualifiers().contains(q));
        let by_end = spaces.iter().any(ends);
        spaces.retain(|space| if by_end { ends(space) } else { has(space) });
        if spaces.is_empty() {
            let message = format!("unknown space `{}`; in scope: {all}", qualifiers.join("::"));
            return Err(Error::new(first.span(), message));
        }
    }

    // Filter by the call first: that is much cheaper than searching the classes of every space.
    let class = wanted.class.as_ref().map(|class| class.unraw().to_string());
    let has_class = |space: &&Space| class.as_ref().is_none_or(|c| space.spelling(c).is_some());
    let mut fitting = called(&spaces, hit, &has_class);
    if fitting.is_empty() {
        fitting = vec_of(spaces.iter().filter(has_class));
    }
    match (fitting.as_slice(), &class) {
        ([space], _) => Ok((space.number, class.and_then(|c| space.spelling(&c)))),
        ([], Some(class)) => {
            let mut near = called(&spaces, hit, &|_| true);
            if near.is_empty() {
                near.extend(&spaces);
            }
            error(unknown_class(class, &near))
        }
        ([], None) => error("no class is declared under this configuration".to_owned()),
        (several, _) if wanted.is_sweep => error(format!(
            "more than one space fits; write its path as one of {}",
            list(several.iter().map(|space| space.name))
        )),
        (several, _) => {
            let class = class.as_deref().unwrap_or("_");
            let path = |space: &&Space| format!("{}::{class}", space.qualifiers().join("::"));
            error(format!(
                "more than one space fits; write one of {}",
                list(several.iter().map(path))
            ))
        }
    }
}

/// The eligible spaces whose function the hit calls. If the hit is nothing but a call, that one wins.
fn called<'s, 'a>(
    spaces: &'s [Space<'a>],
    hit: &TokenStream,
    is_eligible: &dyn Fn(&&Space) -> bool,
) -> Vec<&'s Space<'a>> {
    let first = |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<TokenStream>()?));
    let Ok((mut expr, _)) = first.parse2(hit.clone()) else {
        return Vec::new();
    };
    let is_whole = hit::is_call(&expr);
    let mut found: Vec<&Space> = Vec::new();
    for (order, call) in hit::calls(&mut expr).iter().enumerate() {
        let name = call.segments.last().map_or("", String::as_str);
        let namesakes = spaces.iter().filter(|space| space.path.ends_with(name));
        let namesakes = vec_of(namesakes.filter(is_eligible));
        let declared =
            |space: &&Space| Callee::new(vec_of(space.path.split(' ').map(From::from)), None);
        let declared = vec_of(namesakes.iter().map(declared));
        for at in hit::closest(declared.iter().map(|declared| (call, declared))) {
            if !found.iter().any(|f| f.number == namesakes[at].number) {
                found.push(namesakes[at]);
            }
        }
        if is_whole && order == 0 && !found.is_empty() {
            break;
        }
    }
    if found.is_empty() {
        return called_through_trait(spaces, &mut expr, is_eligible);
    }
    found
}

/// Like [`called`], for `.parse()`, an operator or their like. Nearly every assertion has a
/// comparison, so that counts only if nothing else does.
fn called_through_trait<'s, 'a>(
    spaces: &'s [Space<'a>],
    hit: &mut Expr,
    is_eligible: &dyn Fn(&&Space) -> bool,
) -> Vec<&'s Space<'a>> {
    let sugars = hit::sugars(hit);
    for is_comparison in [false, true] {
        for sugar in sugars
            .iter()
            .filter(|sugar| sugar.is_comparison() == is_comparison)
        {
            let is_called = |space: &&Space| sugar.fits(&vec_of(space.path.split(' ')));
            let found = vec_of(spaces.iter().filter(is_called).filter(is_eligible));
            if !found.is_empty() {
                return found;
            }
        }
    }
    Vec::new()
}

impl<'a> Space<'a> {
    /// The identifiers that can stand before a class, as `todo` and `add` do in `todo::add::blank`.
    fn qualifiers(&self) -> Vec<String> {
        let text = match self.path {
            "" => self.name.split_once(':').map_or(self.name, |(_, id)| id),
            path => path,
        };
        let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
        let words = words.filter(|word| !word.is_empty());
        vec_of(words.map(|word| word.replace('-', "_")))
    }

    /// The class as this space spells it, with or without `r#`.
    fn spelling(&self, class: &str) -> Option<&'a str> {
        let mut classes = self.classes.split(' ');
        classes.find(|spelling| spelling.trim_start_matches("r#") == class)
    }
}

fn unknown_class(class: &str, spaces: &[&Space]) -> String {
    let declared = flat_vec_of(spaces, |space| space.classes.split(' ')).into_iter();
    let mut message = format!("unknown class `{class}`");
    if let Some(name) = spelling::nearest(class, declared) {
        message += &format!("; did you mean `{name}`?");
    }
    for space in spaces.iter().take(LISTED) {
        let classes = list(space.classes.split(' '));
        message += &format!("\n`{}` declares {classes}", space.name);
    }
    message
}

fn list(names: impl Iterator<Item = impl std::fmt::Display>) -> String {
    let mut names = vec_of(names.map(|name| format!("`{name}`")));
    if names.len() > LISTED {
        let more = format!("and {} more", names.len() - LISTED);
        names.truncate(LISTED);
        names.push(more);
    }
    names.join(", ")
}
