//! Finds the comparisons with constants in guards, and lists what a hit must hand over for them.

use quote::ToTokens;
use syn::{BinOp, Expr, Lit, RangeLimits, UnOp};
use utfallsrum_core::notation::{Literal, Operator};
use utfallsrum_core::spec::{BorderSpec, Limit};

use crate::contract::Guard;
use crate::declaration::Header;
use crate::hit::is_literal;
use crate::tokens::source_text;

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
                    self.push(slot, operator, Limit::Literal(literal.text().to_owned()));
                }
                for (left, operator, right) in condition.pairs() {
                    self.push_pair(left, operator, right);
                }
            }
            Guard::Rust(guard) => comparisons(guard, &mut |subject, operator, other| {
                self.add_comparison(subject, operator, other);
            }),
            Guard::Words | Guard::Any | Guard::Else => {}
        }
    }

    fn add_comparison(&mut self, subject: &Expr, operator: Operator, other: &Expr) {
        // Arithmetic on literals takes the type of the conversion, which the parameter may not hold.
        let is_typed = !is_literal(other) || !matches!(bare(other), Expr::Binary(_));
        let position = |expr| {
            self.header.position_of(if is_typed {
                unconverted(expr)
            } else {
                bare(expr)
            })
        };
        if let (Some(left), Some(right)) = (position(subject), position(other)) {
            self.push_pair(left, operator, right);
        } else if is_constant(other) {
            let slot = position(subject).unwrap_or_else(|| self.expression_slot(subject));
            let text = bare(other).to_token_stream().to_string().replace(' ', "");
            let limit = match Literal::parse(&text) {
                Some(literal) => Limit::Literal(literal.text().to_owned()),
                None => {
                    self.watched.constants.push((slot, other.clone()));
                    Limit::Constant(self.watched.constants.len() - 1)
                }
            };
            self.push(slot, operator, limit);
        }
    }

    fn expression_slot(&mut self, subject: &Expr) -> usize {
        let known = self.watched.position_of(subject);
        self.header.parameter_slots()
            + known.unwrap_or_else(|| {
                self.slots
                    .push(source_text(bare(subject).to_token_stream()));
                self.watched.expressions.push(subject.clone());
                self.watched.expressions.len() - 1
            })
    }

    fn push_pair(&mut self, left: usize, operator: Operator, right: usize) {
        self.push(left, operator, Limit::Parameter(right));
        self.push(right, operator.flipped(), Limit::Parameter(left));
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
        let text = |expr| bare(expr).to_token_stream().to_string().replace(' ', "");
        let wanted = (!self.expressions.is_empty()).then(|| text(subject))?;
        self.expressions.iter().position(|e| text(e) == wanted)
    }
}

/// Visits each comparison that the guard is made of, turned so that a constant is on the right.
/// Those in closures and macros are left out, as they can name other variables.
pub(crate) fn comparisons(guard: &mut Expr, visit: &mut dyn FnMut(&mut Expr, Operator, &Expr)) {
    match guard {
        Expr::Paren(inner) => comparisons(&mut inner.expr, visit),
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => comparisons(&mut not.expr, visit),
        Expr::Binary(binary) => match operator(binary.op) {
            Some(_) if is_constant(&binary.left) && is_constant(&binary.right) => {}
            Some(operator) if is_constant(&binary.left) => {
                visit(&mut binary.right, operator.flipped(), &binary.left);
            }
            Some(operator) => visit(&mut binary.left, operator, &binary.right),
            None => {
                comparisons(&mut binary.left, visit);
                comparisons(&mut binary.right, visit);
            }
        },
        Expr::MethodCall(call) if call.method == "contains" => {
            if let (Expr::Range(range), Some(Expr::Reference(item))) =
                (bare(&call.receiver), call.args.first_mut())
            {
                let upper = match range.limits {
                    RangeLimits::HalfOpen(_) => Operator::Less,
                    RangeLimits::Closed(_) => Operator::AtMost,
                };
                for (operator, end) in [(Operator::AtLeast, &range.start), (upper, &range.end)] {
                    end.iter()
                        .for_each(|end| visit(&mut item.expr, operator, end));
                }
            }
        }
        _ => {}
    }
}

pub(crate) fn operator(op: BinOp) -> Option<Operator> {
    Some(match op {
        BinOp::Lt(_) => Operator::Less,
        BinOp::Le(_) => Operator::AtMost,
        BinOp::Gt(_) => Operator::Greater,
        BinOp::Ge(_) => Operator::AtLeast,
        BinOp::Eq(_) => Operator::Equal,
        BinOp::Ne(_) => Operator::Unequal,
        _ => return None,
    })
}

/// Whether it may be a numeric constant: numbers, names in upper case, and arithmetic on them.
pub(crate) fn is_constant(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Byte(_)),
        Expr::Path(path) => {
            let name = path.path.segments.last().map(|last| last.ident.to_string());
            name.is_some_and(|name| !name.contains(char::is_lowercase))
        }
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Field(field) => is_constant(&field.base),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::MethodCall(call) if call.method == "len" || call.method == "pow" => {
            is_constant(&call.receiver) && call.args.iter().all(is_constant)
        }
        _ => false,
    }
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

/// The expression inside any parentheses.
pub(crate) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}
