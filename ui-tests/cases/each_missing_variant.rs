use utfallsrum::{hit, outcome_spaces};

enum Unit {
    Byte,
    Kilo,
    Mega,
}

fn bytes(unit: Unit) -> u32 {
    1000_u32.pow(unit as u32)
}

outcome_spaces! {
    fn = bytes(unit), classes(#[each(unit in [Unit::Byte, Unit::Kilo])] any = _ => matches 1..)
}

fn main() {
    hit!(any, bytes(Unit::Byte));
    hit!(any, bytes(Unit::Kilo) == 1000);
    hit!(_, bytes(Unit::Mega));
}
