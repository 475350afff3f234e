//! Functions of numbers whose borders are constants.

use proptest::prelude::any;
use utfallsrum::{hit, outcome_space, sweep};

use super::seeded::{Subject, compare, random};

/// Each function is a chain of `if`s, and gives the position of the first that holds. Its classes
/// are written apart from it, as a specification would be.
macro_rules! subjects {
    ($(
        fn $name:ident($($parameter:ident: $ty:ty),+) [$($value:ident $op:tt $limit:literal),+]
        classes $classes:tt sweep $holes:tt mid [$($mid:tt),+]
    )*) => {
        [$({
            fn $name($($parameter: $ty),+) -> usize {
                let mut position = 0;
                $(
                    if compare(position, $value, $limit, stringify!($op) == "<=") {
                        return position;
                    }
                    position += 1;
                )+
                position
            }

            #[outcome_space(fn = $name($($parameter),+), classes $classes)]
            fn subject() -> Subject {
                Subject {
                    kind: "constant borders",
                    slips: 0,
                    comparisons: [$(stringify!($op)),+].len(),
                    sweep: || sweep!($name $holes),
                    mid_class: || { $(hit!(_, $name $mid);)+ },
                    random: |seed| random(seed, any::<($($ty,)+)>(), |($($parameter,)+)| {
                        hit!(_, $name($($parameter),+));
                    }),
                }
            }

            subject()
        }),*]
    };
}

pub fn subjects() -> [Subject; 12] {
    subjects! {
        fn grade(score: u8) [score < 50, score < 80, score <= 100]
        classes(fail = "score < 50 ⇒ 0", pass = "50 ≤ score < 80 ⇒ 1", merit = "80 ≤ score ≤ 100 ⇒ 2", invalid = "score > 100 ⇒ 3")
        sweep (_) mid [(25), (65), (90), (180)]

        fn signal(dbm: i8) [dbm <= -90, dbm < -60]
        classes(lost = "dbm ≤ -90 ⇒ 0", weak = "-90 < dbm < -60 ⇒ 1", strong = "dbm ≥ -60 ⇒ 2")
        sweep (_) mid [(-110), (-75), (-30)]

        fn status(code: u16) [code < 200, code < 300, code < 400, code < 500]
        classes(
            info = code < 200 => 0, ok = (200..300).contains(&code) => 1, moved = (300..400).contains(&code) => 2,
            refused = (400..500).contains(&code) => 3, broken = else => 4,
        )
        sweep (_) mid [(150), (250), (350), (450), (550)]

        fn altitude(metres: i16) [metres < 0, metres <= 2500]
        classes(below = metres < 0 => 0, low = (0..=2500).contains(&metres) => 1, high = else => 2)
        sweep (_) mid [(-200), (1250), (6000)]

        fn utf8_width(point: u32) [point < 0x80, point < 0x800, point <= 0xFFFF]
        classes(one = "point < 0x80 ⇒ 0", two = "0x80 ≤ point < 0x800 ⇒ 1", three = "0x800 ≤ point ≤ 0xFFFF ⇒ 2", four = "point > 0xFFFF ⇒ 3")
        sweep (_) mid [(0x40), (0x400), (0x8000), (0x8_0000)]

        fn account(cents: i64) [cents < -50_000, cents < 0]
        classes(blocked = "cents < -50_000 ⇒ 0", overdrawn = "-50_000 ≤ cents < 0 ⇒ 1", good = "cents ≥ 0 ⇒ 2")
        sweep (_) mid [(-90_000), (-25_000), (70_000)]

        fn upload(bytes: u64) [bytes <= 5_242_880, bytes <= 5_368_709_120]
        classes(inline = bytes <= 5 << 20 => 0, whole = bytes > 5 << 20 && bytes <= 5 << 30 => 1, parts = else => 2)
        sweep (_) mid [(2 << 20), (2 << 30), (9 << 30)]

        fn water(celsius: f32) [celsius <= 0.0, celsius < 100.0]
        classes(ice = celsius <= 0.0 => 0, liquid = celsius > 0.0 && celsius < 100.0 => 1, steam = else => 2)
        sweep (_) mid [(-20.0), (50.0), (150.0)]

        fn body_mass(index: f64) [index < 18.5, index < 25.0]
        classes(under = "index < 18.5 ⇒ 0", normal = "18.5 ≤ index < 25 ⇒ 1", over = else => 2)
        sweep (_) mid [(15.0), (22.0), (35.0)]

        fn parcel(grams: u32, length: u16) [grams <= 100, length < 60]
        classes(letter = "grams ≤ 100 ⇒ 0", small = "grams > 100 and length < 60 ⇒ 1", bulky = "grams > 100 and length ≥ 60 ⇒ 2")
        sweep (_, _) mid [(50, 30), (900, 30), (900, 120)]

        fn loan(age: u8, income: i32) [age < 18, income <= 20_000]
        classes(minor = age < 18 => 0, poor = age >= 18 && income <= 20_000 => 1, granted = else => 2)
        sweep (_, _) mid [(9, 0), (40, 10_000), (40, 50_000)]

        fn retry(attempts: usize, load: f64) [attempts < 3, load <= 0.75]
        classes(at_once = attempts < 3 => 0, later = attempts >= 3 && load <= 0.75 => 1, never = else => 2)
        sweep (_, _) mid [(1, 0.4), (7, 0.4), (7, 0.9)]
    }
}
