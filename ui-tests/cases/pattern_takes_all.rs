use utfallsrum::{hit, outcome_spaces};

outcome_spaces! {
    fn = u8::checked_neg(self), classes(any = _ => matches Some(_) | None)
}

fn main() {
    hit!(any, 0_u8.checked_neg());
}
