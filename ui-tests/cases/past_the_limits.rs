macro_rules! declare {
    ($($class:tt)*) => {
        #[utfallsrum::outcome_space(fn = f, classes($($class)*))]
        mod tests {}
    };
}

macro_rules! doubled {
    ([] $($class:tt)*) => { declare! { $($class)* } };
    ([$once:tt $($more:tt)*] $($class:tt)*) => { doubled! { [$($more)*] $($class)* $($class)* } };
}

doubled! { [1 2 3 4 5 6 7 8 9 10] class = "anything", }

fn main() {}
