//! Finds the mistakes in a space that parses: classes that clash, contracts that prove nothing, and
//! names that nothing declares. Found here, each is one error, however many hits there are.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{BinOp, Error, Expr, Lit, Pat};
use utfallsrum_core::collect::vec_of;
use utfallsrum_core::model::{MOST_CLASSES, MOST_WITH_SPLIT_CLASSES};
use utfallsrum_core::space::essence;

use super::counts::Counts;
use super::{Class, Space};
use crate::contract::{Check, Guard};
use crate::each::Each;
use crate::expr::bare;
use crate::header::{Header, Subject};
use crate::hit::Callee;
use crate::tokens::{plain_name, source_text};
use crate::variables::{self, lone_name, Variable};
use crate::{pattern, spelling};

pub(super) fn mistakes(space: &Space) -> Vec<Error> {
    if let Some(error) = too_many(&space.classes) {
        return vec![error];
    }
    let (header, mut errors) = (&space.header, clashes(&space.classes));
    for class in &space.classes {
        let guard = class.contract.guard.rust().cloned();
        let in_guard = guard.map_or_else(Vec::new, |guard| variables::free(guard, None));
        errors.extend(unknown(&in_guard, header));
        errors.extend(of_result(&class.contract.result, header));
        for (each, _) in &class.lists {
            errors.extend(of_list(each, class, header));
        }
    }
    for (result, tokens) in &space.always {
        let is_quoted =
            |tokens: &TokenStream| matches!(syn::parse2(tokens.clone()), Ok(Lit::Str(_)));
        if matches!(result, Check::Panics(_)) || is_quoted(tokens) {
            let message =
                "`always` takes a check of the output in Rust, as in `always(|out| *out >= 0)`";
            errors.push(Error::new_spanned(tokens, message));
        }
        errors.extend(of_result(result, header));
    }
    errors
}

/// It counts the cells without making them, so that a huge cross is refused at once.
fn too_many(classes: &[Class]) -> Option<Error> {
    let (mut total, mut split) = (0_usize, 0);
    classes.iter().find_map(|class| {
        let lengths = class.lists.iter().map(|(each, _)| each.counted().count());
        total = total.saturating_add(lengths.clone().fold(1, usize::saturating_mul));
        split += usize::from(!class.lists.is_empty());
        if total <= MOST_CLASSES && total + split > MOST_WITH_SPLIT_CLASSES {
            let message = format!(
                "a space has at most {MOST_WITH_SPLIT_CLASSES} classes, counting both those that \
                 `#[each]` splits and those that it makes"
            );
            return Some(Error::new(class.name.span(), message));
        }
        (total > MOST_CLASSES).then(|| {
            let mut message = format!("a space has at most {MOST_CLASSES} classes");
            if !class.lists.is_empty() {
                let cross = vec_of(lengths.map(|length| length.to_string())).join(" × ");
                message += &format!(
                    ", and `#[each]` splits this one into {cross}; join patterns with `|`, or move a \
                     list to a class of its own"
                );
            }
            Error::new(class.name.span(), message)
        })
    })
}

fn clashes(classes: &[Class]) -> Vec<Error> {
    let (mut names, mut contracts, mut has_else) = (Counts::default(), Counts::default(), false);
    let clash = |(position, class): (usize, &Class)| {
        let name = &class.name;
        let is_else = matches!(class.contract.guard, Guard::Else);
        let lists = class.lists.iter().map(|(_, tokens)| tokens.to_string());
        let contract = essence(&(String::from_iter(lists) + &class.text));
        let message = if names.see(name.unraw().to_string(), position).is_some() {
            format!("duplicate class `{name}`; rename or remove one")
        } else if is_else && std::mem::replace(&mut has_else, true) {
            "a space has one `else`; give this class a guard".to_owned()
        } else {
            let twin = &classes[contracts.see(contract, position)?].name;
            format!("`{name}` has the contract of `{twin}`, so it proves nothing more; say how they differ")
        };
        Some(Error::new(name.span(), message))
    };
    vec_of(classes.iter().enumerate().filter_map(clash))
}

fn of_list(each: &Each, class: &Class, header: &Header) -> Option<Error> {
    let output = each.output(header);
    if let (Some(out), Check::Panics(_)) = (&output, &class.contract.result) {
        return Some(Error::new(
            out.span(),
            "a class that `panics` has no output to split by",
        ));
    }
    let (mut seen, mut is_closed) = (Counts::default(), false);
    for (position, case) in each.cases.iter().enumerate() {
        let text = essence(&source_text(case.tokens.clone()));
        let message = if matches!(case.pattern, Pat::Rest(_)) {
            "`..` comes last in the list"
        } else if is_closed || seen.see(text, position).is_some() {
            "an earlier pattern takes every value that this one matches; remove it, or put it first"
        } else {
            is_closed = pattern::takes_all(&case.pattern);
            continue;
        };
        return Some(Error::new_spanned(&case.tokens, message));
    }
    let mut variables = variables::free(syn::parse2(each.subject.clone()).ok()?, None);
    variables.retain(|variable| Some(&variable.name) != output.as_ref());
    unknown(&variables, header)
}

fn of_result(result: &Check, header: &Header) -> Option<Error> {
    let expected = result.expression()?;
    let sides = match (result, bare(&expected)) {
        (Check::Predicate(_), Expr::Binary(both)) if matches!(both.op, BinOp::Eq(_)) => {
            let is_output = |side: &Expr| lone_name(plain(side)).is_some();
            let pairs = [(&*both.left, &*both.right), (&both.right, &both.left)].into_iter();
            vec_of(
                pairs
                    .filter(|(out, _)| is_output(out))
                    .map(|(_, other)| other),
            )
        }
        (Check::Equals(_), expected) => vec![expected],
        _ => Vec::new(),
    };
    if let Some(call) = sides
        .into_iter()
        .find(|side| is_declared_call(side, header))
    {
        let message =
            "this is the call itself, so it holds whatever the function gives; say what the \
                       output must be";
        return Some(Error::new_spanned(call, message));
    }
    unknown(&variables::free(expected, result.pattern()), header)
}

/// `x`, for `&x`, `*x`, `x.clone()` and `old(x)`.
fn plain(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Reference(reference) => plain(&reference.expr),
        Expr::Unary(deref) if matches!(deref.op, syn::UnOp::Deref(_)) => plain(&deref.expr),
        Expr::MethodCall(call) if call.method == "clone" => plain(&call.receiver),
        Expr::Call(call)
            if call.args.len() == 1 && lone_name(&call.func).is_some_and(|it| it == "old") =>
        {
            plain(&call.args[0])
        }
        other => other,
    }
}

/// Whether it calls the declared function with its own parameters, in their order.
fn is_declared_call(expr: &Expr, header: &Header) -> bool {
    let Subject::Function(function) = &header.subject else {
        return false;
    };
    let declared = || Callee::of_path(function, None).segments;
    let arguments: Vec<&Expr> = match plain(expr) {
        Expr::Call(call) => match bare(&call.func) {
            Expr::Path(path) if Callee::of_path(path, None).segments == declared() => {
                vec_of(call.args.iter())
            }
            _ => return false,
        },
        Expr::MethodCall(call) if is_method(&declared(), &call.method) => {
            vec_of(std::iter::once(&*call.receiver).chain(&call.args))
        }
        _ => return false,
    };
    let names = arguments
        .iter()
        .map(|it| lone_name(plain(it)).map(|name| plain_name(&name)));
    names
        .enumerate()
        .all(|(at, name)| match (name, &header.parameters) {
            (Some(name), Some(_)) => header.position_named(&name) == Some(at),
            (Some(name), None) => matches!(&*name, "self" | "x" | "input"),
            (None, _) => false,
        })
}

/// Whether `path` is that of a method of this name. Under `fn = math::abs(x)`, `x.abs()` is another function.
fn is_method(path: &[String], name: &Ident) -> bool {
    let is_type = |owner: &str| {
        let kind = owner.trim_end_matches(|c: char| c.is_ascii_digit());
        !owner.starts_with(char::is_lowercase)
            || matches!(kind, "i" | "u" | "f" | "isize" | "usize" | "str" | "char")
    };
    matches!(path, [.., owner, last] if name == last && is_type(owner))
}

/// The first variable that is no parameter. With none declared, `with(..)` may bind any name.
fn unknown(variables: &[Variable], header: &Header) -> Option<Error> {
    header.parameters.as_ref()?;
    let declared = header.parameter_names();
    variables.iter().find_map(|variable| {
        let name = plain_name(&variable.name);
        if declared.contains(&name) {
            return None;
        }
        let nearest = spelling::nearest(&name, declared.iter().map(String::as_str));
        let advice = match nearest {
            _ if name == "out" => {
                "to check the output, write a closure, as in `=> |out| *out > 0`".to_owned()
            }
            _ if variable.is_argument => return None,
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the declared ones are `{}`", declared.join("`, `")),
        };
        Some(Error::new(
            variable.name.span(),
            format!("`{name}` is not a parameter; {advice}"),
        ))
    })
}
