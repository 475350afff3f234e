#[utfallsrum::outcome_space(fn = f(x), classes(a = x > 0 => 1, b = x>0 => 1))]
mod case0 {}

#[utfallsrum::outcome_space(fn = f(x), classes(a = _ => f(x)))]
mod case1 {}

#[utfallsrum::outcome_space(fn = List::len(self), classes(a = _ => |out| *out == self.len()))]
mod case2 {}

#[utfallsrum::outcome_space(fn = f(x), classes(a = _ => matches (_, ..)))]
mod case3 {}

#[utfallsrum::outcome_space(fn = f(x), classes(ok = "valid input ⇒ …"))]
mod case4 {}

#[utfallsrum::outcome_space(fn = f(x), always(panics), classes(a = _))]
mod case5 {}

#[utfallsrum::outcome_space(fn = f(x), always("out ≥ 0"), classes(a = _))]
mod case6 {}

#[utfallsrum::outcome_space(fn = f(x), classes(a = "x < 0 ⇒ 0" => 1))]
mod case7 {}

#[utfallsrum::outcome_space(fn = f(x), classes(a = else if "x < 0"))]
mod case8 {}

fn main() {}
