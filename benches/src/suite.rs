//! One test suite, written for each contender: 250 functions with four classes, and a test of each class.

const FUNCTIONS: usize = 250;

/// Each class with its contract in words, in arithmetic and in Rust, an input and its output.
const CLASSES: [(&str, [&str; 3], i32, i32); 4] = [
    (
        "neg",
        ["\"negative gives zero\"", "\"x < 0 ⇒ 0\"", "x < 0 => 0"],
        -5,
        0,
    ),
    (
        "low",
        [
            "\"low is kept\"",
            "\"0 ≤ x < 10 ⇒ x\"",
            "x >= 0 && x < 10 => x",
        ],
        5,
        5,
    ),
    (
        "mid",
        [
            "\"middling is kept\"",
            "\"10 ≤ x ≤ 99 ⇒ x\"",
            "x >= 10 && x <= 99 => x",
        ],
        50,
        50,
    ),
    (
        "big",
        ["\"big is capped\"", "\"x > 99 ⇒ 99\"", "x > 99 => 99"],
        500,
        99,
    ),
];

#[derive(Clone, Copy)]
pub enum Style {
    Rstest,
    Assert,
    Antithesis,
    Hit(Notation),
    Form(Form),
}

/// The other ways to declare or to hit the classes, with contracts in Rust.
#[derive(Clone, Copy)]
pub enum Form {
    Each,
    Always,
    ElseIf,
    /// Each function is also the `+` of a type, and the tests call that.
    Operator,
    /// Each test sweeps all four classes.
    Sweep,
}

#[derive(Clone, Copy)]
pub enum Notation {
    Words,
    Arithmetic,
    Rust,
}

pub const OURS: [(&str, Style); 3] = [
    ("utfallsrum, words", Style::Hit(Notation::Words)),
    ("utfallsrum, arithmetic", Style::Hit(Notation::Arithmetic)),
    ("utfallsrum, Rust", Style::Hit(Notation::Rust)),
];

pub const FORMS: [(&str, Style); 5] = [
    ("utfallsrum, #[each]", Style::Form(Form::Each)),
    ("utfallsrum, always", Style::Form(Form::Always)),
    ("utfallsrum, else if", Style::Form(Form::ElseIf)),
    ("utfallsrum, operator", Style::Form(Form::Operator)),
    ("utfallsrum, sweep", Style::Form(Form::Sweep)),
];

pub fn classes(notation: Notation) -> String {
    let class = |(name, contracts, ..): (_, [&str; 3], _, _)| {
        format!("{name} = {}", contracts[notation as usize])
    };
    format!("classes({})", CLASSES.map(class).join(", "))
}

impl Style {
    pub fn dependency(self) -> &'static str {
        match self {
            Self::Rstest => "rstest",
            Self::Assert => "",
            Self::Antithesis => "antithesis_sdk",
            Self::Hit(_) | Self::Form(_) => "utfallsrum",
        }
    }

    /// `edit` changes the body of one function.
    pub fn library(self, edit: usize) -> String {
        let function = |n| {
            let padding = if n == 0 { edit } else { 0 };
            let (name, operator) = match self {
                Self::Form(Form::Operator) => (format!("F{n}"), operator(n)),
                _ => (format!("f{n}"), String::new()),
            };
            format!(
                "pub fn f{n}(x: i32) -> i32 {{ let _ = {padding}; x.clamp(0, 99) }}\n{operator}\
                 #[cfg(test)]\n{}\nmod t{n} {{\nuse super::{name};\n{}}}\n",
                self.attribute(n),
                self.tests(n),
            )
        };
        (0..FUNCTIONS).map(function).collect()
    }

    fn attribute(self, n: usize) -> String {
        let rust = classes(Notation::Rust);
        let space = match self {
            Self::Rstest | Self::Assert | Self::Antithesis => return String::new(),
            Self::Hit(notation) => format!("f{n}, {}", classes(notation)),
            Self::Form(Form::Each) => format!(
                "f{n}, classes(#[each(x in [..0, 0..10, 10..100, 100..])] any = _ => x.clamp(0, 99))"
            ),
            Self::Form(Form::Always) => format!("f{n}, always(|out| *out >= 0), {rust}"),
            Self::Form(Form::ElseIf) => format!(
                "f{n}, classes(neg = x < 0 => 0, low = else if x < 10 => x, \
                 mid = else if x <= 99 => x, big = else => 99)"
            ),
            Self::Form(Form::Operator) => {
                format!("<F{n} as std::ops::Add<i32>>::add(_, x), {rust}")
            }
            Self::Form(Form::Sweep) => format!("f{n}, {rust}"),
        };
        format!("#[utfallsrum::outcome_space(fn = {space})]")
    }

    fn tests(self, n: usize) -> String {
        let tests = CLASSES.map(|(class, _, x, out)| {
            let check = match self {
                Self::Rstest => return format!("#[case({x}, {out})]\n"),
                Self::Assert => format!("assert_eq!(f{n}({x}), {out})"),
                Self::Antithesis => format!(
                    "antithesis_sdk::assert_sometimes!(f{n}({x}) == {out}, \"f{n} {class}\")"
                ),
                Self::Form(Form::Each) => format!("utfallsrum::hit!(any, f{n}({x}) == {out})"),
                Self::Form(Form::Operator) => {
                    format!("utfallsrum::hit!({class}, F{n} + {x} == {out})")
                }
                Self::Form(Form::Sweep) => format!("utfallsrum::sweep!(f{n}(_))"),
                Self::Hit(_) | Self::Form(Form::Always | Form::ElseIf) => {
                    format!("utfallsrum::hit!({class}, f{n}({x}) == {out})")
                }
            };
            format!("#[test] fn {class}() {{ {check}; }}\n")
        });
        let tests = tests.concat();
        match self {
            // rstest makes a test function of each case.
            Self::Rstest => format!(
                "#[rstest::rstest]\n{tests}fn all(#[case] x: i32, #[case] out: i32) {{ assert_eq!(f{n}(x), out); }}\n"
            ),
            _ => tests,
        }
    }
}

fn operator(n: usize) -> String {
    format!(
        "pub struct F{n};\n\
         impl std::ops::Add<i32> for F{n} {{ type Output = i32; fn add(self, x: i32) -> i32 {{ f{n}(x) }} }}\n"
    )
}
