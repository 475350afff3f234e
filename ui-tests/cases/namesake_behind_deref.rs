use utfallsrum::{hit, outcome_space};

struct Shouted(String);

impl std::ops::Deref for Shouted {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

impl Shouted {
    fn len(&self) -> usize {
        0
    }
}

#[outcome_space(fn = String::len, classes(any = _ => 0))]
fn main() {
    hit!(any, Shouted("text".into()).len());
}
