//! One test suite, written for each contender: functions with four classes, and a check of each.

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
            Self::Hit(_) => "utfallsrum",
        }
    }

    /// `edit` changes the body of one function. With `apart`, each check is a test of its own.
    pub fn library(self, functions: usize, edit: usize, apart: bool) -> String {
        let function = |n| {
            let padding = if n == 0 { edit } else { 0 };
            format!(
                "pub fn f{n}(x: i32) -> i32 {{ let _ = {padding}; x.clamp(0, 99) }}\n\
                 #[cfg(test)]\n{}\nmod t{n} {{\nuse super::f{n};\n{}}}\n",
                self.attribute(n),
                self.tests(n, apart),
            )
        };
        (0..functions).map(function).collect()
    }

    fn attribute(self, n: usize) -> String {
        match self {
            Self::Hit(notation) => format!(
                "#[utfallsrum::outcome_space(fn = f{n}, {})]",
                classes(notation)
            ),
            _ => String::new(),
        }
    }

    fn tests(self, n: usize, apart: bool) -> String {
        let checks = CLASSES.map(|(class, _, x, out)| {
            let check = match self {
                Self::Rstest => return format!("#[case({x}, {out})]\n"),
                Self::Assert => format!("assert_eq!(f{n}({x}), {out});\n"),
                Self::Antithesis => format!(
                    "antithesis_sdk::assert_sometimes!(f{n}({x}) == {out}, \"f{n} {class}\");\n"
                ),
                Self::Hit(_) => format!("utfallsrum::hit!({class}, f{n}({x}) == {out});\n"),
            };
            if apart {
                format!("#[test] fn {class}() {{ {check} }}\n")
            } else {
                check
            }
        });
        let checks = checks.concat();
        match self {
            Self::Rstest => format!(
                "#[rstest::rstest]\n{checks}fn all(#[case] x: i32, #[case] out: i32) {{ assert_eq!(f{n}(x), out); }}\n"
            ),
            _ if apart => checks,
            _ => format!("#[test] fn all() {{\n{checks}}}\n"),
        }
    }
}
