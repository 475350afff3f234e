//! Builds declarations and facts in a few words.

use proptest::test_runner::{Config, RngSeed};
use utfallsrum_core::boundary::Border;
use utfallsrum_core::model::{ClassResult, Guard};
use utfallsrum_core::notation::{Expected, Operator, parse};
use utfallsrum_core::number::NumberType;
use utfallsrum_core::record::{
    ClassDeclaration, Declaration, Evidence, Fact, Place, SpaceId, Subject,
};
use utfallsrum_core::space::Space;

pub const OPERATORS: [Operator; 6] = {
    use Operator::*;
    [Less, AtMost, Greater, AtLeast, Equal, Unequal]
};

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn class(name: &str, contract: &str) -> ClassDeclaration {
    ClassDeclaration::from_text(name, contract, true, &["x", "y"].map(String::from))
}

pub fn described(name: &str, contract: &str) -> ClassDeclaration {
    ClassDeclaration::described(name, contract)
}

pub fn quota(name: &str, at_least: u64) -> ClassDeclaration {
    ClassDeclaration {
        at_least,
        ..class(name, "_")
    }
}

/// Classes with every kind of guard, result and operand, and `text` wherever a user's text can stand.
pub fn every_kind_of_class(text: &str) -> Vec<ClassDeclaration> {
    use {ClassResult as R, Guard as G};
    let parsed = parse("0.5 ≤ x < y or out ≠ -x", &["x", "y"].map(String::from));
    let Some(Expected::Number(condition)) = parsed.unwrap().unwrap().result else {
        panic!("it names the output");
    };
    let results = [
        R::Unchecked,
        R::Arithmetic(condition.clone()),
        R::Rust,
        R::Panics(text.to_owned()),
    ];
    let guards = [
        G::Words,
        G::Arithmetic(condition.clone()),
        G::Rust(Some(condition)),
        G::Rust(None),
        G::ElseIf(None),
        G::Any,
        G::Else,
    ];
    let class = |(guard, result)| ClassDeclaration {
        guard,
        result,
        at_least: u64::MAX,
        parts: vec![utfallsrum_core::model::Part {
            of: "x".to_owned(),
            pattern: text.to_owned(),
        }],
        ..described("a", text)
    };
    guards
        .into_iter()
        .zip(results.into_iter().cycle())
        .map(class)
        .collect()
}

pub fn border(subject: &str, operator: Operator, constant: &str) -> Border {
    Border {
        subject: subject.to_owned(),
        operator,
        constant: constant.to_owned(),
    }
}

/// A declaration for `f(x, y)`, with the borders of its arithmetic guards.
pub fn declaration(line: u32, classes: impl IntoIterator<Item = ClassDeclaration>) -> Declaration {
    let parameters = vec!["x".to_owned(), "y".to_owned()];
    let classes = Vec::from_iter(classes);
    let guard = |class: &ClassDeclaration| parse(&class.contract, &parameters).ok()??.guard;
    let mut borders = Vec::new();
    for guard in classes.iter().filter_map(guard) {
        for (position, operator, constant) in guard.borders() {
            borders.push(border(
                &parameters[position],
                operator,
                &constant.to_string(),
            ));
        }
    }
    Declaration {
        id: SpaceId(line.into()),
        subject: Subject::Function("f".to_owned()),
        place: Place {
            file: "tests/all.rs".to_owned(),
            line,
            package: "demo".to_owned(),
            module: "all".to_owned(),
            doctest: false,
        },
        parameters,
        classes,
        borders,
    }
}

pub fn hit(class: &str) -> Fact {
    hit_showing(class, "f(key)", "key = hunter2")
}

pub fn hit_showing(class: &str, source: &str, values: &str) -> Fact {
    Fact::Hit {
        class: class.to_owned(),
        evidence: Evidence {
            source: source.to_owned(),
            values: values.to_owned(),
        },
    }
}

pub fn repeats(class: &str, count: u64) -> Fact {
    let class = class.to_owned();
    Fact::Repeats { class, count }
}

pub fn failure(class: &str) -> Fact {
    Fact::Failure {
        class: class.to_owned(),
        place: "tests/all.rs:9".to_owned(),
    }
}

pub fn typed(subject: &str, ty: NumberType) -> Fact {
    let subject = subject.to_owned();
    Fact::Typed { subject, ty }
}

pub fn seen(subject: &str, value: &str) -> Fact {
    Fact::Seen {
        subject: subject.to_owned(),
        value: value.to_owned(),
    }
}

/// A space with one declaration, on line 3.
pub fn space_of(classes: &[ClassDeclaration], facts: &[Fact]) -> Space {
    let mut space = Space::default();
    space.declare(declaration(3, classes.to_vec()));
    facts.iter().for_each(|fact| space.apply(fact.clone()));
    space
}
