use utfallsrum::{hit, outcome_spaces};

struct Table([u8; 2]);

impl Table {
    fn slot(&mut self, k: usize) -> Option<&mut u8> {
        self.0.get_mut(k)
    }
}

outcome_spaces! {
    fn = Table::slot(self, k), classes(
        inside = k < 2 => matches Some(v) if *v == self.0[k],
    )
}

fn main() {
    let mut table = Table([1, 2]);
    hit!(inside, table.slot(0));
}
