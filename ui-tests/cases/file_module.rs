#[utfallsrum::outcome_space(fn = f, classes(any = "anything"))]
mod tests {
    #[cfg(any())]
    mod more;
}

fn main() {}
