use utfallsrum::{hit, outcome_space};

#[outcome_space(fn = f, classes(any = "anything"))]
fn main() {
    let deep = true;
    hit!(any,
        (((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((
        deep
        )))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))
    );
}
