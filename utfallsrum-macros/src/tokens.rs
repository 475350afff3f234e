//! Work on raw tokens.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};
use utfallsrum_core::collect::vec_of;

/// Bounds the recursion of the parser: each token of an unbroken run counts 1, and each bracket 16.
const DEEPEST: usize = 1024;

/// What `self` is called in an expansion, where it is an ordinary variable.
pub(crate) const SELF: &str = "self_";

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// A `$`. For one that is written out, `quote!` makes a slow call of the compiler's lexer.
pub(crate) fn dollar() -> Punct {
    Punct::new('$', Spacing::Alone)
}

pub(crate) fn regrouped(group: &Group, content: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), content);
    new.set_span(group.span());
    new.into()
}

/// An error as an expression. It needs a block, since it may be several `compile_error!`s.
pub(crate) fn error_expression(error: Error) -> TokenStream {
    let errors = error.into_compile_error();
    code!({ #errors })
}

/// Refuses input that nests too deeply, and makes what a `macro_rules!` forwarded safe to take
/// apart: rustc forgets that `$e` is one operand once a procedural macro has touched it.
pub(crate) fn normalize(tokens: TokenStream) -> Result<TokenStream> {
    Ok(normalized(tokens.clone(), 0)?.unwrap_or(tokens))
}

/// Returns `None` if nothing changes, because rebuilt tokens lose the spacing that reports show.
fn normalized(tokens: TokenStream, outer_depth: usize) -> Result<Option<TokenStream>> {
    let (mut trees, mut changed, mut depth) = (Vec::new(), false, outer_depth);
    for token in tokens {
        depth += 1;
        if depth > DEEPEST {
            let message = "this is nested too deeply; move part of it into a `let` or a function";
            return Err(Error::new(token.span(), message));
        }
        let TokenTree::Group(group) = &token else {
            if is_mark(&token, ',') || is_mark(&token, ';') {
                depth = outer_depth;
            }
            trees.push(token);
            continue;
        };
        let inner = normalized(group.stream(), depth + 16)?;
        let is_forwarded = group.delimiter() == Delimiter::None;
        if inner.is_none() && !is_forwarded {
            trees.push(token);
            continue;
        }
        changed = true;
        let inner = inner.unwrap_or_else(|| group.stream());
        trees.extend(keep_operand(&regrouped(group, inner)));
    }
    Ok(changed.then(|| trees.into_iter().collect()))
}

/// Spells out an expression that a `macro_rules!` forwarded, in parentheses if it needs them.
pub(crate) fn keep_operand(token: &TokenTree) -> TokenStream {
    let inner = match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => group.stream(),
        _ => return token.clone().into(),
    };
    match syn::parse2(inner.clone()) {
        Ok(expr) if is_one_operand(&expr) => inner,
        Ok(_) => code!((#inner)),
        Err(_) => token.clone().into(),
    }
}

fn is_one_operand(expr: &Expr) -> bool {
    use Expr::*;
    let is_postfix = matches!(
        expr,
        Await(_) | Call(_) | Field(_) | Index(_) | MethodCall(_) | Try(_)
    );
    let is_enclosed = matches!(expr, Array(_) | Block(_) | Paren(_) | Repeat(_) | Tuple(_));
    is_postfix || is_enclosed || matches!(expr, Infer(_) | Lit(_) | Macro(_) | Path(_))
}

/// Like `syn::parse2`, but input that ends too soon is blamed on its last token.
pub(crate) fn parse_all<T>(tokens: TokenStream, parser: fn(ParseStream) -> Result<T>) -> Result<T> {
    let parsed = parser.parse2(tokens.clone());
    parsed.map_err(|error| match tokens.into_iter().last() {
        Some(last) if error.to_string().starts_with("unexpected end of input") => {
            Error::new(last.span(), error)
        }
        _ => error,
    })
}

/// Parses a `T`, and also gives the tokens that it was written with.
pub(crate) fn written<T: Parse>(input: ParseStream) -> Result<(T, TokenStream)> {
    let mut cursor = input.cursor();
    let parsed = input.parse()?;
    let mut tokens = Vec::new();
    while cursor < input.cursor() {
        let Some((token, next)) = cursor.token_tree() else {
            break;
        };
        tokens.push(token);
        cursor = next;
    }
    Ok((parsed, tokens.into_iter().collect()))
}

/// The tokens on one line, spaced as the user wrote them.
pub(crate) fn source_text(tokens: TokenStream) -> String {
    let is_wordlike = |c: char| c.is_alphanumeric() || c == '_';
    let (mut text, mut column) = (String::new(), None);
    for token in tokens {
        let spelling = token.to_string();
        let span = token.span().unwrap();
        let is_detached = column.is_some_and(|column| column != span.column());
        // Tokens that a macro joined, or that rustfmt put on separate lines, are not adjacent in the
        // source. These still read best with no space before them.
        let attaches = spelling.starts_with(['.', ',', '?'])
            || (spelling.starts_with('(')
                && text.ends_with(is_wordlike)
                && !follows_keyword(&text));
        let would_fuse = text.ends_with(is_wordlike) && spelling.starts_with(is_wordlike);
        if (is_detached && !attaches) || would_fuse {
            text.push(' ');
        }
        for (index, line) in spelling.lines().enumerate() {
            text.push_str(if index == 0 { "" } else { " " });
            text.push_str(if index == 0 { line } else { line.trim_start() });
        }
        column = match &token {
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => None,
            _ => Some(span.end().column()),
        };
    }
    text
}

/// Like [`source_text`], for groups that were rebuilt and so have lost their spacing.
pub(crate) fn rebuilt_text(tokens: TokenStream) -> String {
    const CONTENT: &str = "__utfallsrum_content";
    let mut contents = Vec::new();
    let emptied = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group)
            if group.delimiter() != Delimiter::None && !group.stream().is_empty() =>
        {
            contents.push(rebuilt_text(group.stream()));
            let mut emptied = Group::new(
                group.delimiter(),
                Ident::new(CONTENT, group.span()).into_token_stream(),
            );
            emptied.set_span(group.span());
            emptied.into()
        }
        token => token,
    });
    let outer = source_text(TokenStream::from_iter(vec_of(emptied)));
    contents
        .iter()
        .fold(outer, |text, content| text.replacen(CONTENT, content, 1))
}

fn follows_keyword(text: &str) -> bool {
    let word = text.rsplit(' ').next();
    matches!(word, Some("matches" | "match" | "if" | "mut" | "in"))
}

/// The first use of `name` as a variable, which is not a field, a method or part of a path.
pub(crate) fn mention(tokens: TokenStream, name: &str) -> Option<Ident> {
    mention_in(&vec_of(tokens), name)
}

pub(crate) fn mention_in(tokens: &[TokenTree], name: &str) -> Option<Ident> {
    (0..tokens.len()).find_map(|at| match &tokens[at] {
        TokenTree::Ident(ident) if ident == name && stands_alone(tokens, at) => Some(ident.clone()),
        TokenTree::Group(group) => mention(group.stream(), name),
        TokenTree::Literal(literal) if literal.to_string().contains(&format!("{{{name}")) => {
            Some(ident(name, literal.span()))
        }
        _ => None,
    })
}

/// Whether the word at `at` is neither a field or method nor part of a longer path.
pub(crate) fn stands_alone(tokens: &[TokenTree], at: usize) -> bool {
    let marked = |offset: isize, mark| {
        let token = at.checked_add_signed(offset).and_then(|at| tokens.get(at));
        token.is_some_and(|token| is_mark(token, mark))
    };
    let is_member = marked(-1, '.') && !marked(-2, '.');
    let is_in_path = (marked(-1, ':') && marked(-2, ':')) || (marked(1, ':') && marked(2, ':'));
    !is_member && !is_in_path
}

/// Whether the tokens have an `.await` outside any async block.
pub(crate) fn awaits(tokens: TokenStream) -> bool {
    let mut is_async = false;
    tokens.into_iter().any(|token| {
        let follows_async = is_async;
        is_async = is_word(&token, "async") || (is_async && is_word(&token, "move"));
        match token {
            TokenTree::Group(group) => !follows_async && awaits(group.stream()),
            other => is_word(&other, "await"),
        }
    })
}

/// Prepares a contract for the dispatcher: renames `self`, and gives each name the hygiene of the
/// declaration, so that a variable of the test cannot capture it.
pub(crate) fn isolate(tokens: TokenStream) -> TokenStream {
    isolate_trees(&vec_of(tokens))
}

pub(crate) fn isolate_trees(tokens: &[TokenTree]) -> TokenStream {
    let hygiene = Span::mixed_site();
    let isolated = (0..tokens.len()).map(|at| match tokens[at].clone() {
        TokenTree::Group(group) => regrouped(&group, isolate(group.stream())),
        TokenTree::Ident(word) if word == "self" && stands_alone(tokens, at) => {
            Ident::new(SELF, word.span().resolved_at(hygiene)).into()
        }
        token if matches!(token, TokenTree::Punct(_)) || is_word(&token, "$crate") => token,
        mut token => {
            token.set_span(token.span().resolved_at(hygiene));
            token
        }
    });
    TokenStream::from_iter(vec_of(isolated))
}

/// Gives the names of fields and methods, which no variable can capture, the hygiene of the
/// test, so that a slip in one is reported once and not for each hit. `Arm::once` says why that works.
pub(crate) fn report_once(tokens: TokenStream, of_test: Span) -> TokenStream {
    let (mut follows_dot, mut follows_range) = (false, false);
    let moved = tokens.into_iter().map(|mut token| {
        let is_member = follows_dot && !follows_range;
        follows_range = follows_dot;
        follows_dot = is_mark(&token, '.');
        match &mut token {
            TokenTree::Group(group) => {
                return regrouped(group, report_once(group.stream(), of_test))
            }
            TokenTree::Ident(name) if is_member && name != "await" => {
                name.set_span(name.span().resolved_at(of_test));
            }
            _ => {}
        }
        token
    });
    TokenStream::from_iter(vec_of(moved))
}

/// Replaces each use of the variable `name`.
pub(crate) fn substitute(tokens: TokenStream, name: &str, value: &TokenStream) -> TokenStream {
    let tokens = vec_of(tokens);
    let mut replaced = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                replaced.push(regrouped(group, substitute(group.stream(), name, value)))
            }
            word if is_word(word, name) && stands_alone(&tokens, at) => {
                replaced.extend(value.clone())
            }
            other => replaced.push(other.clone()),
        }
    }
    replaced.into_iter().collect()
}

/// The identifier that is spelt `spelling`, which may start with `r#`.
pub(crate) fn ident(spelling: &str, span: Span) -> Ident {
    match spelling.strip_prefix("r#") {
        Some(name) => Ident::new_raw(name, span),
        None => Ident::new(spelling, span),
    }
}

/// A numbered local of the expansion.
pub(crate) fn local(stem: &str, number: usize) -> Ident {
    Ident::new(&format!("{stem}{number}"), Span::mixed_site())
}

/// The name of a variable as the user wrote it, without `r#`.
pub(crate) fn plain_name(ident: &Ident) -> String {
    match ident.to_string() {
        name if name == SELF => "self".to_owned(),
        name => name.trim_start_matches("r#").to_owned(),
    }
}

/// A span for generated code whose errors should point at `node`. Lints still see it as an expansion.
pub(crate) fn located_at(node: &impl Spanned) -> Span {
    Span::mixed_site().located_at(node.span())
}
