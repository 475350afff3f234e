use utfallsrum::{hit, outcome_space};

struct Stack;

impl Stack {
    fn pop(&mut self) -> Option<u8> {
        None
    }
}

#[outcome_space(fn = Stack::pop, classes(empty = _ => None))]
fn main() {
    let mut list = Vec::<u8>::new();
    hit!(empty, list.pop());
}
