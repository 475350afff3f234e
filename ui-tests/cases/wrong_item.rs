#[utfallsrum::outcome_space(fn = f, classes(any = "anything"))]
struct Tests {}

fn main() {}
