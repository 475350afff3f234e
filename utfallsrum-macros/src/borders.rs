//! Finds the comparisons in guards, and lists what a hit must hand over for them.

use quote::ToTokens;
use syn::{parse_quote, Expr, ExprRange, RangeLimits, UnOp};
use utfallsrum_core::notation::Operator;
use utfallsrum_core::spec::{BorderSpec, Limit};

use crate::contract::Guard;
use crate::expr::{bare, is_constant, is_literal, is_value, literal, operator, spelling};
use crate::header::Header;
use crate::tokens::rebuilt_text;

/// The numbers that the guards of a space compare.
#[derive(Default)]
pub(crate) struct Watched {
    /// The positions of the parameters that are compared.
    pub(crate) parameters: Vec<usize>,
    /// The other expressions that are compared. Their slots follow those of the parameters.
    pub(crate) expressions: Vec<Expr>,
    /// The named or computed constants, each with the slot that it is compared with.
    pub(crate) constants: Vec<(usize, Expr)>,
}

/// Collects the borders of a space, one guard at a time.
pub(crate) struct Borders<'a> {
    header: &'a Header,
    pub(crate) watched: Watched,
    pub(crate) slots: Vec<String>,
    pub(crate) borders: Vec<BorderSpec>,
}

impl<'a> Borders<'a> {
    pub(crate) fn new(header: &'a Header) -> Self {
        let mut slots = header.parameter_names();
        slots.resize(header.parameter_slots(), "x".to_owned());
        Self {
            header,
            watched: Watched::default(),
            slots,
            borders: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, guard: &mut Guard) {
        match guard {
            Guard::Arithmetic(condition) => {
                for (slot, operator, literal) in condition.borders() {
                    self.push(slot, operator, Limit::Literal(literal.clone()));
                }
                for (left, operator, right) in condition.pairs() {
                    self.push_pair(left, operator, right);
                }
            }
            Guard::Rust(guard) | Guard::ElseIf(guard) => conditions(guard, &mut |condition| {
                comparisons(condition, &mut |subject, operator, other| {
                    self.add_comparison(subject, operator, other);
                });
            }),
            Guard::Words | Guard::Any | Guard::Else => {}
        }
    }

    fn add_comparison(&mut self, subject: &Expr, operator: Operator, other: &Expr) {
        let is_ordering = !matches!(operator, Operator::Equal | Operator::Unequal);
        if let Some([ours, theirs]) = order_keys(subject, other).filter(|_| is_ordering) {
            let (left, right) = (
                self.named_slot(&ours, subject),
                self.named_slot(&theirs, other),
            );
            self.push_pair(left, operator, right);
        }
        // In `x as i64 > 1 << 40`, the constant is an `i64` and may not fit `x`. So there the subject is
        // the whole cast, and elsewhere a cast of a parameter counts as the parameter.
        let is_untyped = is_literal(other) && matches!(bare(other), Expr::Binary(_));
        let strip = if is_untyped { bare } else { unconverted };
        let position = |expr| self.header.position_of(strip(expr));
        if let (Some(left), Some(right)) = (position(subject), position(other)) {
            self.push_pair(left, operator, right);
        } else if is_constant(other) {
            let slot = position(subject).unwrap_or_else(|| self.expression_slot(subject));
            let limit = literal(other).map(Limit::Literal).unwrap_or_else(|| {
                self.watched.constants.push((slot, other.clone()));
                Limit::Constant(self.watched.constants.len() - 1)
            });
            self.push(slot, operator, limit);
        } else if !is_value(subject) && !is_value(other) {
            let [left, right] = [subject, other].map(|side| {
                let parameter = self.header.position_of(bare(side));
                parameter.unwrap_or_else(|| self.expression_slot(side))
            });
            self.push_pair(left, operator, right);
        }
    }

    fn expression_slot(&mut self, subject: &Expr) -> usize {
        self.named_slot(subject, subject)
    }

    /// The slot of `key`, which reports call by the text of `name`.
    fn named_slot(&mut self, key: &Expr, name: &Expr) -> usize {
        let index = self.watched.position_of(key).unwrap_or_else(|| {
            self.slots.push(rebuilt_text(bare(name).to_token_stream()));
            self.watched.expressions.push(key.clone());
            self.watched.expressions.len() - 1
        });
        self.header.parameter_slots() + index
    }

    fn push_pair(&mut self, left: usize, operator: Operator, right: usize) {
        self.push(left, operator, Limit::Slot(right));
        self.push(right, operator.flipped(), Limit::Slot(left));
    }

    fn push(&mut self, slot: usize, operator: Operator, limit: Limit) {
        if slot < self.header.parameter_slots() && !self.watched.parameters.contains(&slot) {
            self.watched.parameters.push(slot);
        }
        self.borders.push(BorderSpec {
            slot,
            operator,
            limit,
        });
    }
}

impl Watched {
    pub(crate) fn position_of(&self, subject: &Expr) -> Option<usize> {
        let wanted = (!self.expressions.is_empty()).then(|| spelling(subject))?;
        self.expressions.iter().position(|e| spelling(e) == wanted)
    }
}

/// Visits each part of a guard that `&&`, `||` and `!` combine.
pub(crate) fn conditions(guard: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match guard {
        Expr::Paren(inner) => conditions(&mut inner.expr, visit),
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => conditions(&mut not.expr, visit),
        Expr::Binary(binary) if operator(binary.op).is_none() => {
            conditions(&mut binary.left, visit);
            conditions(&mut binary.right, visit);
        }
        _ => visit(guard),
    }
}

/// Visits the comparisons that one of the [`conditions`] is, turned so that a constant is on the right.
/// Those in closures and macros are left out, as they can name other variables.
pub(crate) fn comparisons(condition: &mut Expr, visit: &mut dyn FnMut(&mut Expr, Operator, &Expr)) {
    match condition {
        Expr::Binary(binary) => match operator(binary.op) {
            Some(_) if is_constant(&binary.left) && is_constant(&binary.right) => {}
            Some(operator) if is_constant(&binary.left) => {
                visit(&mut binary.right, operator.flipped(), &binary.left);
            }
            Some(operator) => visit(&mut binary.left, operator, &binary.right),
            None => {}
        },
        _ => {
            let Some((range, item)) = range_and_item(condition) else {
                return;
            };
            let upper = match range.limits {
                RangeLimits::HalfOpen(_) => Operator::Less,
                RangeLimits::Closed(_) => Operator::AtMost,
            };
            for (operator, end) in [(Operator::AtLeast, &range.start), (upper, &range.end)] {
                end.iter().for_each(|end| visit(item, operator, end));
            }
        }
    }
}

/// The parts of `(start..end).contains(&item)`.
pub(crate) fn range_and_item(condition: &mut Expr) -> Option<(&mut ExprRange, &mut Expr)> {
    let Expr::MethodCall(call) = condition else {
        return None;
    };
    let mut range = &mut *call.receiver;
    while let Expr::Paren(inner) = range {
        range = &mut inner.expr;
    }
    match (range, call.args.first_mut()) {
        (Expr::Range(range), Some(Expr::Reference(item))) if call.method == "contains" => {
            Some((range, &mut item.expr))
        }
        _ => None,
    }
}

/// Two values that are ordered but are no numbers, such as `Duration`s, get a slot each for that pair
/// alone, where a hit stores two numbers in the same order. These stand for those slots among the
/// expressions. There are none if a side shows that it is a number.
pub(crate) fn order_keys(left: &Expr, right: &Expr) -> Option<[Expr; 2]> {
    let is_number = |side: &Expr| match bare(side) {
        Expr::Cast(_) => true,
        Expr::MethodCall(call) => call.method == "len" || call.method == "count",
        side => is_constant(side) && is_literal(side),
    };
    let (left, right) = (bare(left), bare(right));
    (!is_number(left) && !is_number(right))
        .then(|| [parse_quote!([#left, #right]), parse_quote!([#right, #left])])
}

/// `x`, for `x as u64`, `u64::from(x)` and `*x`.
fn unconverted(expr: &Expr) -> &Expr {
    let is_from = |function: &Expr| matches!(function, Expr::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "from"));
    match bare(expr) {
        Expr::Cast(cast) => unconverted(&cast.expr),
        Expr::Unary(deref) if matches!(deref.op, UnOp::Deref(_)) => unconverted(&deref.expr),
        Expr::Call(call) if is_from(&call.func) && call.args.len() == 1 => {
            unconverted(&call.args[0])
        }
        other => other,
    }
}
