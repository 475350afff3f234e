//! Rewrites a condition in a guard, so that it stores what it compares in the hit's array of numbers.

use proc_macro2::TokenStream;
use syn::{parse_quote, BinOp, Expr};

use crate::arm::Arm;
use crate::borders::{comparisons, order_keys, range_and_item};
use crate::expr::is_constant;
use crate::tokens::local;

/// The slots that the guards of one hit store to.
#[derive(Default)]
pub(super) struct Stored {
    /// Those of the expressions on the left of a comparison.
    pub(super) subjects: Vec<usize>,
    /// One more than the highest.
    pub(super) count: usize,
}

impl Stored {
    pub(super) fn rewrite(&mut self, arm: &Arm, condition: &mut Expr) {
        let (p, after) = (&arm.private, self.stores_after(arm, condition));
        comparisons(condition, &mut |subject, _, _| {
            if let Some(slot) = self.slot(arm, subject) {
                self.subjects.push(slot);
                let noted = code!(*match &(#subject) {
                    subject => { numbers[#slot] = #p::MaybeNumber(subject).get(); subject }
                });
                *subject = parse_quote!(#noted);
            }
        });
        if after.is_empty() {
            return;
        }
        // The ends of a range become references, and so its item must be one too.
        let is_range = range_and_item(condition).is_some();
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (position, operand) in operands(condition).into_iter().enumerate() {
            let name = local("operand", position);
            let borrowed = if is_range {
                code!(#name)
            } else {
                code!(*#name)
            };
            values.push(std::mem::replace(operand, Expr::Verbatim(borrowed)));
            names.push(name);
        }
        let noted = code!((match (#(&(#values),)*) {
            (#(#names,)*) => { let holds = #condition; #after holds }
        }));
        *condition = parse_quote!(#noted);
    }

    /// What is stored after the comparison, since that may be what gives an operand its type: the
    /// operands after the first, and their order.
    fn stores_after(&mut self, arm: &Arm, condition: &mut Expr) -> TokenStream {
        let (p, mut stores) = (&arm.private, TokenStream::new());
        let is_ordering = !matches!(condition, Expr::Binary(both) if matches!(both.op, BinOp::Eq(_) | BinOp::Ne(_)));
        let (operands, first) = (operands(condition), local("operand", 0));
        for (position, other) in operands.iter().enumerate().skip(1) {
            let name = local("operand", position);
            if let Some(slot) = self.slot(arm, other).filter(|_| !is_constant(operands[0])) {
                stores.extend(code!(numbers[#slot] = #p::MaybeNumber(#name).get();));
            }
            let keys = order_keys(operands[0], other).filter(|_| is_ordering);
            if let Some([Some(ours), Some(theirs)]) =
                keys.map(|keys| keys.map(|key| self.slot(arm, &key)))
            {
                stores.extend(
                    code!([numbers[#ours], numbers[#theirs]] = #p::Order::of(#first, #name).get();),
                );
            }
        }
        stores
    }

    fn slot(&mut self, arm: &Arm, expr: &Expr) -> Option<usize> {
        let slot = arm.header.parameter_slots() + arm.watched.position_of(expr)?;
        self.count = self.count.max(slot + 1);
        Some(slot)
    }
}

/// The two sides of a comparison, or the item and the ends of `(start..end).contains(&item)`.
fn operands(condition: &mut Expr) -> Vec<&mut Expr> {
    if let Expr::Binary(both) = condition {
        return vec![&mut both.left, &mut both.right];
    }
    let Some((range, item)) = range_and_item(condition) else {
        return Vec::new();
    };
    let mut operands = vec![item];
    operands.extend(range.start.as_deref_mut());
    operands.extend(range.end.as_deref_mut());
    operands
}
