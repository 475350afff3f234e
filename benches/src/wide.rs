//! The macros at a usual size and at ten times that, to show what grows faster than its job.

use crate::hit::{looping, nanoseconds};
use crate::scratch::{Crate, compare, cpu_seconds, output};

/// `count` classes that tile the integers from 10 up, in arithmetic or in Rust.
fn space(count: usize, is_quoted: bool) -> String {
    let class = |n| match is_quoted {
        true => format!("c{n} = \"x = {n} ⇒ out ≥ 10\","),
        false => format!("c{n} = x == {n} => |out| *out >= 10,"),
    };
    let classes = String::from_iter((10..10 + count).rev().map(class));
    format!("#[utfallsrum::outcome_space(fn = f, classes({classes}))]")
}

fn module(classes: usize, hits: usize, is_quoted: bool) -> String {
    let test = |n| {
        let x = 10 + n % classes;
        format!("#[test] fn t{n}() {{ utfallsrum::hit!(c{x}, f({x}) == {x}); }}\n")
    };
    let tests = String::from_iter((0..hits).map(test));
    let space = space(classes, is_quoted);
    format!("#![cfg(test)]\n{space}\nmod tests {{ fn f(x: i32) -> i32 {{ x }}\n{tests} }}")
}

/// One `outcome_spaces!` whose spaces all have the same class names.
fn item_form(spaces: usize) -> String {
    let space = |n| format!("fn = f{n}, classes(neg = x < 0 => x, pos = x > 0 => x);\n");
    let test = |n| {
        format!(
            "fn f{n}(x: i32) -> i32 {{ x }} #[test] fn t{n}() {{ hit!(neg, f{n}(-1)); hit!(pos, f{n}(1)); }}\n"
        )
    };
    let (declared, tests) = (
        String::from_iter((0..spaces).map(space)),
        String::from_iter((0..spaces).map(test)),
    );
    format!(
        "#![cfg(test)]\nuse utfallsrum::hit;\nutfallsrum::outcome_spaces! {{ {declared} }}\n{tests}"
    )
}

fn three_argument_sweep(borders: usize) -> String {
    let guards = ["a", "b", "c"]
        .map(|name| Vec::from_iter((1..=borders).map(|n| format!("{name} ≠ {n}0"))).join(" or "));
    format!(
        "#[utfallsrum::outcome_space(fn = f(a, b, c), classes(all = \"{} ⇒ a\"))]
        #[test] fn sweeps() {{ fn f(a: i32, _: i32, _: i32) -> i32 {{ a }} utfallsrum::sweep!(f(_, _, _)); }}",
        guards.join(" or "),
    )
}

fn builder(classes: usize) -> String {
    format!(
        "#[test] fn builds() {{
            let names = Vec::from_iter((0..{classes}).map(|n| n.to_string()));
            let mut outcome = utfallsrum::Outcome::for_fn(\"f\").classes(names.iter().zip(&names));
            names.iter().for_each(|name| _ = outcome.hit(name, name));
            utfallsrum::Emit::emit(&outcome, \"wide\");
        }}"
    )
}

fn build_and_test(title: &str, sizes: [(&str, String); 2]) {
    println!("{title}");
    let mut numbers = 0..;
    let crates = sizes.map(|(size, library)| {
        let name = format!("wide{}", numbers.next().unwrap_or_default());
        (size, (Crate::new(&name, "utfallsrum", &library), library))
    });
    compare("s", 2, &crates, |(generated, library), _| {
        generated.write(library);
        cpu_seconds(|| output(generated.cargo("test").env("CARGO_INCREMENTAL", "0")))
    });
}

pub fn run() {
    for (notation, is_quoted) in [("arithmetic", true), ("Rust", false)] {
        let classes =
            [("100", 100), ("1,000", 1000)].map(|(size, n)| (size, module(n, n, is_quoted)));
        build_and_test(
            &format!("classes in one space, each hit once ({notation})"),
            classes,
        );
        let hits = [("500", 500), ("5,000", 5000)].map(|(size, n)| (size, module(4, n, is_quoted)));
        build_and_test(&format!("hits in one module ({notation})"), hits);

        println!("hit!(_) over classes, debug ({notation})");
        let loops = [("100", 100), ("1,000", 1000)].map(|(size, count)| {
            let (name, space) = (format!("any{count}"), space(count, is_quoted));
            (
                size,
                looping(&name, "utfallsrum", &space, "", "utfallsrum::hit!(_, f(x))"),
            )
        });
        compare("µs", 2, &loops, |looping, _| {
            nanoseconds(looping, "dev", 50_000) / 1e3
        });
    }
    build_and_test(
        "spaces in one outcome_spaces!",
        [("100", item_form(100)), ("1,000", item_form(1000))],
    );
    build_and_test(
        "combinations in a sweep",
        [
            ("42,875", three_argument_sweep(6)),
            ("421,875", three_argument_sweep(14)),
        ],
    );

    build_and_test(
        "classes in a hand-built outcome",
        [("10,000", builder(10_000)), ("100,000", builder(100_000))],
    );

    println!("threads on one class, debug, per hit");
    let loops = [("1", 1), ("2", 2)].map(|(size, threads)| {
        let setup = format!(
            "std::thread::scope(|scope| for _ in 0..{threads} {{
                scope.spawn(|| for _ in 0..rounds / {threads} {{ utfallsrum::hit!(c10, f(10) == 10); }});
            }}); let rounds = 0;"
        );
        (size, looping(&format!("threads{threads}"), "utfallsrum", &space(4, true), &setup, "f(x)"))
    });
    compare("ns", 2, &loops, |looping, _| {
        nanoseconds(looping, "dev", 5_000_000)
    });
}
