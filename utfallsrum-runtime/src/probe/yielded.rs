//! Lets `hit!(ok, parse(s));` drop a `Result` that the contract has checked, with no warning.
//!
//! A hit that yields expands to `{} [Statement][0].take(output)`. As a statement, that is an empty
//! block and then an array, whose element drops the output. As an expression, it indexes `()`, and
//! the element that this finds gives the output back.

use std::ops::Index;

pub struct Statement;

pub struct Expression;

impl Index<Statement> for () {
    type Output = [Expression; 1];

    #[inline(always)]
    fn index(&self, _: Statement) -> &Self::Output {
        &[Expression]
    }
}

impl Statement {
    #[inline(always)]
    pub fn take<T>(&self, _: T) {}
}

impl Expression {
    #[inline(always)]
    pub fn take<T>(&self, output: T) -> T {
        output
    }
}
