//! Tells arithmetic from words, and a slip from both.

use std::fmt;

use super::{Arithmetic, Comparison, Condition, Expected, Literal, Name, Operand, Operator};

const ARROWS: [&str; 4] = ["⇒", "=>", "→", "->"];

/// Longer spellings come before their prefixes.
const SYMBOLS: [(&str, Token<'static>); 14] = [
    ("<=", Token::Operator(Operator::AtMost)),
    ("≤", Token::Operator(Operator::AtMost)),
    ("<", Token::Operator(Operator::Less)),
    (">=", Token::Operator(Operator::AtLeast)),
    ("≥", Token::Operator(Operator::AtLeast)),
    (">", Token::Operator(Operator::Greater)),
    ("==", Token::Operator(Operator::Equal)),
    ("=", Token::Operator(Operator::Equal)),
    ("!=", Token::Operator(Operator::Unequal)),
    ("≠", Token::Operator(Operator::Unequal)),
    ("&&", Token::And),
    ("||", Token::Or),
    ("-", Token::Minus),
    ("−", Token::Minus),
];

/// Why a contract is neither arithmetic nor words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotationError {
    /// This side has only the notation's tokens, but does not parse.
    Malformed(String),
    /// The guard would be arithmetic if these names were parameters.
    UnknownNames(Vec<String>),
    /// The guard names the result, which does not exist before the call.
    OutputInGuard,
    /// This right side would hold, or not, whatever the function gave.
    NoResult(String),
}

impl fmt::Display for NotationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(side) => write!(
                f,
                "`{side}` is not a comparison of a name with a term, such as `x = 0` or `0 ≤ x < 10`"
            ),
            Self::UnknownNames(names) => match names.as_slice() {
                [name] => write!(f, "`{name}` is not a parameter"),
                _ => write!(f, "`{}` are not parameters", names.join("`, `")),
            },
            Self::NoResult(side) => write!(
                f,
                "`{side}` says nothing of the result; compare `out` with a number or a parameter"
            ),
            Self::OutputInGuard => f.write_str(
                "the left side is checked before the call; compare the result right of the arrow",
            ),
        }
    }
}

impl std::error::Error for NotationError {}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Number(&'a str),
    Word(&'a str),
    Operator(Operator),
    And,
    Or,
    Minus,
}

/// Reads a quoted contract. Words give `Ok(None)`. With no `parameters`, `x` and `input` name the
/// first position.
///
/// # Errors
///
/// When the text looks meant as arithmetic but cannot be checked.
pub fn parse(text: &str, parameters: &[String]) -> Result<Option<Arithmetic>, NotationError> {
    let (left, right) = sides(text);
    let Some(tokens) = tokenize(left).filter(|tokens| !tokens.is_empty()) else {
        return Ok(None);
    };

    let names = Names(parameters);
    let unknown = names.unknown(&tokens);
    let guard = match (condition(&tokens, names), unknown.is_empty()) {
        (Some(guard), true) => guard,
        (Some(_), false) => return Err(NotationError::UnknownNames(unknown)),
        (None, true) => return Err(NotationError::Malformed(left.trim().to_owned())),
        (None, false) if is_broken_comparison(&tokens) && !is_prose(&tokens) => {
            return Err(NotationError::Malformed(left.trim().to_owned()));
        }
        (None, false) => return Ok(None),
    };
    let names_output = guard.names().any(|name| name == Name::Output);
    let (guard, result) = match (names_output, right) {
        (true, Some(_)) => return Err(NotationError::OutputInGuard),
        (true, None) => (None, Some(Expected::Number(guard))),
        (false, Some(right)) => (Some(guard), expected(right, names)?),
        (false, None) => (Some(guard), None),
    };
    Ok(Some(Arithmetic { guard, result }))
}

/// The text before the first arrow, and the text after it.
pub(crate) fn sides(text: &str) -> (&str, Option<&str>) {
    let arrows = ARROWS.iter().filter_map(|a| Some((text.find(a)?, a.len())));
    match arrows.min() {
        Some((start, length)) => (&text[..start], Some(&text[start + length..])),
        None => (text, None),
    }
}

fn expected(text: &str, names: Names<'_>) -> Result<Option<Expected>, NotationError> {
    if let Ok(value) = text.trim().parse() {
        return Ok(Some(Expected::Bool(value)));
    }
    let Some(tokens) = tokenize(text).filter(|tokens| names.unknown(tokens).is_empty()) else {
        return Ok(None);
    };
    // A lone term, as in `⇒ 0`, is short for `out = 0`.
    let out = Operand::Name(Name::Output);
    let equality = term(&tokens, names).and_then(|term| comparison(out, Operator::Equal, term));
    let is_term = equality.map(|equality| Condition::from(vec![vec![equality]]));
    let constrains = |c: &Comparison| c.name == Name::Output && c.other != Operand::Name(c.name);
    let side = || text.trim().to_owned();
    match is_term.or_else(|| condition(&tokens, names)) {
        Some(result) if result.comparisons().any(constrains) => Ok(Some(Expected::Number(result))),
        Some(_) => Err(NotationError::NoResult(side())),
        None if is_broken_comparison(&tokens) => Err(NotationError::Malformed(side())),
        None => Ok(None),
    }
}

/// Whether the tokens read as prose: two words in a row, or a word in brackets as in `<empty>`.
fn is_prose(tokens: &[Token<'_>]) -> bool {
    let is_term = |token: &Token<'_>| matches!(token, Token::Number(_) | Token::Word(_));
    tokens.windows(2).any(|pair| pair.iter().all(is_term))
        || !tokens.last().is_some_and(is_term)
        || matches!(tokens, [Token::Operator(_), ..])
}

/// A subtraction, as in `out = x - 1`, is outside the notation and so is words, not a slip.
fn is_broken_comparison(tokens: &[Token<'_>]) -> bool {
    let subtracts = |pair: &[_]| matches!(pair, [Token::Number(_) | Token::Word(_), Token::Minus]);
    tokens.iter().any(|t| matches!(t, Token::Operator(_))) && !tokens.windows(2).any(subtracts)
}

/// `None` when the text has anything that is not a token of the notation.
fn tokenize(text: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (spelling, token) = match SYMBOLS.iter().find(|(s, _)| rest.starts_with(s)) {
            Some(&symbol) => symbol,
            None => word_or_number(rest)?,
        };
        tokens.push(token);
        rest = rest[spelling.len()..].trim_start();
    }
    Some(tokens)
}

fn word_or_number(text: &str) -> Option<(&str, Token<'_>)> {
    let numeric = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let ends = |&(at, c): &(usize, char)| match c {
        '.' => !numeric,
        '+' | '-' => !(numeric && text[..at].ends_with(['e', 'E'])),
        _ => !c.is_alphanumeric() && c != '_',
    };
    let end = text.char_indices().find(ends);
    let spelling = &text[..end.map_or(text.len(), |(at, _)| at)];
    let token = match spelling {
        "" => return None,
        "and" => Token::And,
        "or" => Token::Or,
        _ if numeric => Literal::parse(spelling).map(|_| Token::Number(spelling))?,
        _ => Token::Word(spelling),
    };
    Some((spelling, token))
}

fn condition(tokens: &[Token<'_>], names: Names<'_>) -> Option<Condition> {
    let mut alternatives = Vec::new();
    for alternative in tokens.split(|token| *token == Token::Or) {
        let mut comparisons = Vec::new();
        for links in alternative.split(|token| *token == Token::And) {
            comparisons.extend(chain(links, names)?);
        }
        alternatives.push(comparisons);
    }
    Some(Condition::from(alternatives))
}

/// `a < b < c` as `a < b` and `b < c`.
fn chain(tokens: &[Token<'_>], names: Names<'_>) -> Option<Vec<Comparison>> {
    let mut terms = tokens.split(|token| matches!(token, Token::Operator(_)));
    let mut left = term(terms.next()?, names)?;
    let mut comparisons = Vec::new();
    for token in tokens {
        if let Token::Operator(operator) = *token {
            let right = term(terms.next()?, names)?;
            comparisons.push(comparison(left, operator, right.clone())?);
            left = right;
        }
    }
    (!comparisons.is_empty()).then_some(comparisons)
}

/// Rewrites a comparison to have a plain name on its left: the output, if it has that.
fn comparison(left: Operand, operator: Operator, right: Operand) -> Option<Comparison> {
    let priority = |operand: &Operand| match operand {
        Operand::Literal(_) => 0,
        Operand::Name(Name::Output) | Operand::Negated(Name::Output) => 2,
        Operand::Name(_) | Operand::Negated(_) => 1,
    };
    if priority(&right) > priority(&left) {
        return comparison(right, operator.flipped(), left);
    }
    let (name, operator, other) = match left {
        Operand::Name(name) => (name, operator, right),
        Operand::Negated(name) => (name, operator.flipped(), negated(right)?),
        Operand::Literal(_) => return None,
    };
    Some(Comparison {
        name,
        operator,
        other,
    })
}

fn term(tokens: &[Token<'_>], names: Names<'_>) -> Option<Operand> {
    match *tokens {
        [Token::Number(text)] => Literal::parse(text).map(Operand::Literal),
        // An unknown name stands in as a parameter, to find out whether the rest would parse.
        [Token::Word(word)] => Some(Operand::Name(
            names.resolve(word).unwrap_or(Name::Parameter(0)),
        )),
        [Token::Minus, unsigned] => negated(term(&[unsigned], names)?),
        _ => None,
    }
}

fn negated(operand: Operand) -> Option<Operand> {
    Some(match operand {
        Operand::Literal(literal) => Operand::Literal(literal.negated()?),
        Operand::Name(name) => Operand::Negated(name),
        Operand::Negated(name) => Operand::Name(name),
    })
}

#[derive(Clone, Copy)]
struct Names<'a>(&'a [String]);

impl Names<'_> {
    fn resolve(self, word: &str) -> Option<Name> {
        match (self.0.iter().position(|name| name == word), word) {
            (_, "_") => None,
            (Some(position), _) => Some(Name::Parameter(position)),
            (None, "x" | "input") if self.0.is_empty() => Some(Name::Parameter(0)),
            (None, "out" | "output") => Some(Name::Output),
            (None, _) => None,
        }
    }

    fn unknown(self, tokens: &[Token<'_>]) -> Vec<String> {
        let mut unknown = Vec::new();
        for token in tokens {
            if let Token::Word(word) = *token
                && self.resolve(word).is_none()
                && !unknown.iter().any(|known| known == word)
            {
                unknown.push(word.to_owned());
            }
        }
        unknown
    }
}
