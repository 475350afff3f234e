#[utfallsrum::outcome_space(fn = f(x), classes(#[each(x)] a = _))]
mod case0 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(1 in [1])] a = _))]
mod case1 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(x in [never(0), ..])] a = _))]
mod case2 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(x in [n])] a = _))]
mod case3 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(x in [1 if true])] a = _))]
mod case4 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(x in [.., 1])] a = _))]
mod case5 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(x in [_, 1])] a = _))]
mod case6 {}

#[utfallsrum::outcome_space(fn = f(x), classes(#[each(out in [1, _])] a = _ => panics))]
mod case7 {}

#[utfallsrum::outcome_space(fn = f(x), classes(
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    #[each(x in [0, 1, 2, 3, 4, 5, 6, 7, 8, _])]
    a = _
))]
mod case8 {}

macro_rules! split {
    ($($class:ident)*) => {
        #[utfallsrum::outcome_space(fn = f(x), classes($(
            #[each(x in [0, 1, 2, 3, 4, 5, 6, _])]
            #[each(x in [0, 1, 2, 3, _])]
            $class = _,
        )*))]
        mod case9 {}
    };
}

split!(a b c d e f g h i j k l m n o p q r s t u v w x y);

fn main() {}
