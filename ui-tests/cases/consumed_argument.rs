use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = Vec::push(self, val), classes(any = _ => |_| self.last() == Some(&val))
}

fn main() {
    let mut list = Vec::new();
    hit!(any, list.push(String::new()));
    hit!(any, list.push("a".to_owned()));
}
