//! Each space is held against its code: which classes took each branch, and which none took.

use serde_json::{Value, json};

use crate::support::{MANIFEST, Project};

/// The marks that `explain` shows for each function, from top to bottom.
#[rustfmt::skip]
const MARKS: &[(&str, &[&str])] = &[
    // A call outside a hit takes nothing, in that test or in another.
    ("grams", &[
        "NO HIT", "else: invalid, valid", "early return: invalid", "early return: NO HIT",
        "valid", "NO HIT", "NO HIT", "hits of demo::order::is_heavy", "NO HIT",
    ]),
    // An arm that is unreachable or that a `cfg` left out is no branch, nor is a part of an assertion.
    ("shapes", &[
        "bare, full", "none", "full", "full", "full", "NO HIT", "full", "NO HIT", "full", "full",
        "bare", "NO HIT", "bare", "else: NO HIT", "full", "NO HIT", "bare, full",
    ]),
    // The counts that the compiler derives would credit an arm after the panic.
    ("pick", &["NO HIT", "outside", "NO HIT", "NO HIT"]),
    ("checked", &["NO HIT", "NO HIT", "negative", "NO HIT", "negative"]),
    ("larger", &["second", "first"]),
    ("depth", &["deep, flat", "deep"]),
    ("evens", &["some"]),
    ("later", &["zero", "one", "NO HIT"]),
    ("size", &["small", "small", "large"]),
    ("documented", &["high", "NO HIT"]),
];

#[track_caller]
fn assert_marks(project: &Project, folders: &[&str], expected: &[(&str, &[&str])]) {
    for (function, expected) in expected {
        let shown = project.run(&[&["explain", function], folders].concat());
        let shown = shown.exits(0).stdout;
        let marks = (shown.lines())
            .filter_map(|line| Some(line.split_once("  <- ").or(line.split_once(" ^ "))?.1));
        assert_eq!(Vec::from_iter(marks), *expected, "\n{shown}");
    }
}

fn space<'a>(report: &'a Value, function: &str) -> &'a Value {
    let mut spaces = report["spaces"].as_array().unwrap().iter();
    spaces.find(|it| it["function"] == function).unwrap()
}

#[test]
fn each_branch_has_the_classes_that_took_it() {
    let project = Project::fixture("branches");
    let run = project.run(&["test", "--", "--test-threads=8"]).exits(0);
    run.prints(
        "  demo::order::grams       2/2  100%  complete     4 of 9 branches
      no hit took  src/order.rs:10  return Err(Error::Empty)
      no hit took  src/order.rs:14  unit(name)?
      no hit took  src/order.rs:20  \"hg\" => Ok(100), and 2 more arms of this match\n",
    )
    .prints(
        "GREEN. 12 of 12 spaces complete; 21 of 21 classes swept; 23 branches that no hit took",
    );
    assert_marks(&project, &[], MARKS);

    let report = |format| project.run(&["report", "--format", format]).exits(0);
    let json = report("json").json();
    let untaken =
        json!({ "function": "demo::calls::later", "place": "src/calls.rs:18", "code": "_ => 12" });
    let expected = json!({ "total": 3, "taken": 2, "untaken": [untaken] });
    assert_eq!(space(&json, "demo::calls::later")["branches"], expected);
    // Two branches that read the same get their conditions, and a nested function's are its own.
    let untaken = space(&json, "demo::shapes::twice")["branches"]["untaken"].as_array();
    let codes = Vec::from_iter(untaken.unwrap().iter().map(|it| &it["code"]));
    assert_eq!(codes[1], "if x == 9 { return None }");
    assert_eq!(
        codes[3..],
        ["if x > 100 { 0 }", "if x > 100 { .. } else { x }"]
    );
    report("markdown").prints("| `demo::order::grams` | `src/order.rs:14` | `unit(name)?` |");
    report("junit").prints("src/order.rs:14: no hit took this branch");
    report("html").prints("early return: NO HIT");
    project
        .run(&["explain", "nothing"])
        .exits(2)
        .complains("no outcome space is declared for `nothing`");

    let skipped = project.run(&["test", "--no-branches", "--format", "json"]);
    assert_eq!(
        space(&skipped.exits(0).json(), "demo::order::grams")["branches"],
        Value::Null
    );
    project
        .run(&["report"])
        .prints("complete    branches not measured");
}

#[test]
fn an_optimised_build_takes_the_same_branches() {
    let project = Project::fixture("branches");
    let manifest = project.read("Cargo.toml") + "[profile.dev.package.demo]\nopt-level = 3\n";
    project.write("Cargo.toml", &manifest);
    project.run(&["test"]).exits(0);
    assert_marks(&project, &[], MARKS);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn shards_and_retries_take_the_same_branches() {
    let project = Project::fixture("branches");
    let flaky = r#"#[utfallsrum::outcome_space(fn = demo::calls::documented(x), classes(high = x > 5 => true, low = else => false))]
        #[test] fn t() {
            utfallsrum::hit!(high, demo::calls::documented(6));
            if std::env::var("NEXTEST_ATTEMPT").unwrap() == "1" { utfallsrum::hit!(low, demo::calls::documented(0)); panic!() }
        }"#;
    project.write("tests/flaky.rs", flaky);
    for shard in ["1", "2"] {
        let partition = format!("--partition=hash:{shard}/2");
        project
            .run(&[
                "test",
                "--nextest",
                "--retries=1",
                &partition,
                "--records",
                shard,
            ])
            .exits(0);
    }
    assert_marks(&project, &["1", "2"], MARKS);
}

#[test]
fn a_hit_without_a_call_owns_what_its_test_ran() {
    let project = Project::fixture("branches-unchecked");
    let run = project.run(&["test"]).exits(1);
    run.prints("demo::unwritten  0/2    0%  PARTIAL")
        .prints("unswept  early  too soon  (1 hit earns nothing: the function did not run for it)")
        .prints("unswept  before  too soon  (1 hit earns nothing")
        // A program with a cleared environment does not say which test started it.
        .prints("demo::hidden     1/1  100%  complete")
        .prints("str::len         1/1  100%  complete    branches not measured")
        .prints("6 of 10 classes swept, 5 of them only described");
    let status = [
        "stop",
        "else: yes",
        "yes",
        "NO HIT",
        "NO HIT",
        "stop, yes",
        "NO HIT",
    ];
    assert_marks(
        &project,
        &[],
        &[("sign", &["NO HIT", "bound", "shown"]), ("status", &status)],
    );
}

#[test]
fn a_class_earns_nothing_if_another_method_of_that_name_ran() {
    let source = r#"pub struct Deck(pub u8);
        impl Deck {
            pub fn last(&mut self) -> Option<u8> { Some(self.0) }
            pub fn sides(&mut self) -> u8 { 4 }
        }
        impl Iterator for Deck {
            type Item = u8;
            fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) }
        }
        pub trait Shape { fn sides(&mut self) -> u8 { 0 } }
        impl Shape for Deck { fn sides(&mut self) -> u8 { 5 } }
        impl Shape for u8 { fn sides(&mut self) -> u8 { *self } }
        impl Shape for char {}
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = Deck::last, classes(by_path = _ => Some(1), of_iterator = _ => Some(0)))]
        #[utfallsrum::outcome_space(fn = Shape::sides, classes(own = _ => 5, inherent = _ => 4, other = _ => 3, default = _ => 0))]
        #[test] fn t() {
            use utfallsrum::hit;
            let mut deck = Deck(1);
            hit!(own, Shape::sides(&mut deck));
            hit!(inherent, deck.sides());
            hit!(other, 3_u8.sides());
            hit!(default, 'a'.sides());
            hit!(by_path, Deck::last(&mut deck));
            hit!(of_iterator, deck.last());
        }"#;
    let project = Project::new(&[("src/lib.rs", source)]);
    (project.run(&["test"]).exits(1))
        .prints("of_iterator  _ => Some(0)  (1 hit earns nothing: the function did not run for it)")
        .prints("inherent  _ => 4  (1 hit earns nothing")
        .prints("4 of 6 classes swept");
}

#[test]
fn a_closure_without_a_counter_is_not_passed_over() {
    let source = r#"pub fn fill(x: Option<u8>) -> Vec<u8> {
            if x.is_some() {
                for _ in 0..0 {}
            }
            let braced = x.unwrap_or_else(|| -> u8 { 0 });
            vec![if braced > 5 { 1 } else { or_one(x) }; 2]
        }
        fn or_one(x: Option<u8>) -> u8 { x.unwrap_or_else(|| 1) }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = fill(x), classes(some = x.is_some() => [3, 3]))]
        #[test] fn t() { utfallsrum::hit!(some, fill(Some(3))); }"#;
    let project = Project::new(&[("src/lib.rs", source)]);
    let run = project.run(&["test"]).exits(0);
    run.prints("2 of 6 branches")
        .prints("no hit took  src/lib.rs:5  || -> u8 { 0 }")
        .prints("no hit took  src/lib.rs:6  if braced > 5 { 1 }")
        .prints("not measured: src/lib.rs:8  a closure whose body is only a value");
    // The side of the `if` and the loop that it starts with have a mark each.
    project
        .run(&["explain", "fill"])
        .prints("|                 ^ some\n")
        .prints("|                               ^ NO HIT\n")
        .prints("^ not measured: give it a return type");
}

#[test]
fn code_in_a_macros_own_syntax_has_branches_and_a_statics_initialiser_has_none() {
    let source = r#"macro_rules! select {
            ($($name:pat = $value:expr => $body:block)*) => { 'done: { $(if let $name = $value { break 'done $body })* 0 } };
        }
        pub fn first(x: Option<u8>) -> u8 {
            static LIMIT: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
            let limit = *LIMIT.get_or_init(|| u8::pow(2, 3));
            select! {
                Some(v) = x => { if v > limit { u8::max(v, 9) } else { v + 1 } }
                None = x => { limit + 1 }
            }
        }
        #[test] fn a_plain_test() { first(None); }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = first(x), classes(some = x.is_some() => 4))]
        #[test] fn t() { utfallsrum::hit!(some, first(Some(3))); }"#;
    let project = Project::new(&[("src/lib.rs", source)]);
    let run = project.run(&["test"]).exits(0);
    run.prints("2 of 4 branches")
        .prints("no hit took  src/lib.rs:8  u8::max(v, 9)")
        .prints("no hit took  src/lib.rs:9  None = x => { limit + 1 }");
}

#[test]
fn a_space_on_a_traits_function_is_of_the_body_that_ran() {
    let source = r#"pub trait Shop {
            fn get(&self, n: u8) -> u8;
            fn put(&self, n: u8) -> u8;
            fn price(&self, n: u8) -> u8 { n / 2 }
            fn tax(&self, n: u8) -> u8 { n / 2 }
        }
        pub struct Real;
        impl Shop for Real {
            fn get(&self, n: u8) -> u8 { if n > 5 { 5 } else { n } }
            fn put(&self, n: u8) -> u8 { n }
            fn tax(&self, n: u8) -> u8 { n }
        }
        #[cfg(test)]
        mod tests {
            use super::*;
            use utfallsrum::hit;
            struct Mock;
            impl Shop for Mock {
                fn get(&self, n: u8) -> u8 { n }
                fn put(&self, n: u8) -> u8 { n }
                fn price(&self, n: u8) -> u8 { n }
            }
            utfallsrum::outcome_spaces! {
                fn = Shop::get(self, n), classes(small = n <= 5 => n);
                fn = Shop::put(self, n), classes(unhit = n > 0 => n);
                fn = Shop::price(self, n), classes(mocked = n > 0 => n);
                fn = Shop::tax, classes(described = "any amount")
            }
            #[test] fn t() {
                let (real, mock): (Box<dyn Shop>, Box<dyn Shop>) = (Box::new(Real), Box::new(Mock));
                hit!(small, real.get(1));
                hit!(mocked, mock.price(4));
                hit!(described, Real.tax(4) == 4);
                assert_eq!((Real.put(1), Real.price(4), Mock.tax(4)), (1, 2, 2));
            }
        }"#;
    let manifest = format!("{MANIFEST}[package.metadata.utfallsrum]\nrequire-complete = true");
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", source)]);
    let gate = project.run(&["gate", "--no-store"]).exits(1);
    gate.prints("the space `Shop::put` at src/lib.rs:25 is partial, and `require-complete` is on");
    let report = project.run(&["report", "--format=json"]).json();
    assert_eq!(
        space(&report, "demo::<Real as Shop>::get")["branches"]["taken"],
        1
    );
    assert_eq!(
        space(&report, "demo::<Real as Shop>::tax")["complete"],
        true
    );
    let unresolved = report["unresolved"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(unresolved.map(|it| &it["reason"])),
        [
            "its hits call `<dyn demo::Shop as demo::Shop>::price`, and were not seen to run an `impl` that is on the surface",
            "`demo::Shop::put` has no body, and no hit shows which `impl` is meant",
        ]
    );
}

#[test]
fn a_hit_on_a_surface_earns_nothing_until_its_test_has_run_the_handler() {
    let source = r#"pub fn serve(x: u8) -> u8 { x }
        #[test] fn another_test_runs_it() { serve(0); }
        #[cfg(test)]
        #[utfallsrum::outcome_space(surface = "function:demo::serve", classes(early = "too soon", late = "in time"))]
        #[test] fn t() {
            utfallsrum::hit!(early, std::hint::black_box(1) == 1);
            let served = serve(1);
            utfallsrum::hit!(late, served == 1);
        }"#;
    let run = Project::new(&[("src/lib.rs", source)])
        .run(&["test"])
        .exits(1);
    run.prints("1/2")
        .prints("early  too soon  (1 hit earns nothing");
}

#[test]
fn many_hits_keep_a_small_record() {
    let source = r#"pub fn sign(x: i32) -> i32 { if x < 0 { -1 } else if x == 77_777 { 0 } else { 1 } }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = sign(x), classes(any = _ => |out| *out < 2, words = "words"))]
        #[test] fn t() {
            for x in 0..100_000 { let out = utfallsrum::hit!(any, sign(x)); utfallsrum::hit!(words, out < 2); }
        }"#;
    let project = Project::new(&[("src/lib.rs", source)]);
    project.run(&["test", "--records", "records"]).exits(0);
    let both = "any, words";
    assert_marks(&project, &[], &[("sign", &["NO HIT", both, both, both])]);
    let files = std::fs::read_dir(project.path("records")).unwrap();
    let bytes: u64 = files.map(|it| it.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 20_000, "{bytes}");
}

#[test]
fn a_damaged_file_of_branches_is_a_problem() {
    let project = Project::fixture("branches-unchecked");
    project.run(&["test", "--records", "records"]).exits(1);
    let damaged = project
        .read("records/branches.json")
        .replace(r#""own":[0]"#, r#""own":[99]"#);
    project.write("records/branches.json", &damaged);
    let report = project.run(&["report", "records"]).exits(2);
    report.complains("branches.json: it refers to a function or a branch that it does not list");
}

#[test]
fn evidence_shows_a_value_whose_debug_stays_a_gap() {
    let source = r#"pub struct Token(pub u8);
        impl std::fmt::Debug for Token {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "token {}", self.0) }
        }
        pub fn is_valid(token: &Token) -> bool { token.0 > 0 }
        #[cfg(test)]
        #[utfallsrum::outcome_space(fn = is_valid(token), classes(zero = token.0 == 0 => false))]
        #[test] fn t() { utfallsrum::hit!(zero, is_valid(&Token(0))); }"#;
    let project = Project::new(&[("src/lib.rs", source)]);
    let gate = project.run(&["gate", "--no-store", "--format", "json"]);
    assert_eq!(
        gate.exits(1).json()["missing"],
        json!(["function:demo::<Token as Debug>::fmt@na"])
    );
    let report = project.run(&["report", "--format", "json"]).json();
    assert_eq!(
        report["spaces"][0]["classes"][0]["values"],
        "token = token 0, out = false"
    );
}

/// The meter adds to each hit, and must not change what compiles or passes.
#[test]
fn every_shape_of_hit_passes_under_the_meter() {
    let manifest = format!(
        "{MANIFEST}proptest = {{ version = '1', default-features = false, features = ['std'] }}
        rstest = {{ version = '*', default-features = false }}
        test-case = '3'
        tokio = {{ version = '1', features = ['macros', 'rt'] }}
        [[test]]
        name = 'macros'
        path = '$UTFALLSRUM/tests/macros/main.rs'"
    );
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", "")]);
    let run = project.run(&["test", "--format", "json"]);
    assert_eq!(run.json()["tests"], "passed", "{}", run.stderr);
}
