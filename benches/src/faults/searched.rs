//! Functions whose borders depend on another argument, or lie inside one.

use std::time::Duration;

use super::seeded::{Subject, compare, subjects};

#[derive(Clone, Copy, Debug)]
enum Unit {
    Kilo = 1000,
    Kibi = 1024,
    Mega = 1_000_000,
}

const UNITS: [Unit; 3] = [Unit::Kilo, Unit::Kibi, Unit::Mega];

fn bytes(count: u64, unit: Unit) -> Option<u64> {
    compare(0, count, u64::MAX / unit as u64, true).then(|| count.wrapping_mul(unit as u64))
}

fn is_inside(offset: u32, len: u32, size: u32) -> bool {
    compare(0, i64::from(offset) + i64::from(len), size.into(), true)
}

fn is_on_pace(steps: u32, minutes: u16) -> bool {
    let (steps, minutes) = (i64::from(steps), i64::from(minutes));
    !compare(0, steps, minutes * 90, false) && compare(1, steps, minutes * 130, false)
}

fn triple(n: i64) -> Option<i64> {
    let fits = !compare(0, n, i64::MIN / 3, false) && compare(1, n, i64::MAX / 3, true);
    fits.then(|| n.wrapping_mul(3))
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Size(u64);

impl Size {
    fn suffix(self) -> &'static str {
        match (
            compare(0, self.0, 1 << 10, false),
            compare(1, self.0, 1 << 20, false),
        ) {
            (true, _) => "B",
            (_, true) => "KiB",
            _ => "MiB",
        }
    }
}

const SHORTEST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(30);

fn is_timeout(wait: Duration) -> bool {
    !compare(0, wait.as_millis(), 250, false) && compare(1, wait.as_millis(), 30_000, true)
}

struct Age(u8);
struct Income(u32);

fn gets_benefit(age: Age, income: Income) -> bool {
    !compare(0, age.0, 18, false)
        && compare(1, age.0, 65, false)
        && compare(2, income.0, 21_500, true)
}

fn needs_root(port: Option<u16>) -> bool {
    port.is_some_and(|port| compare(0, port, 1024, false))
}

pub fn subjects() -> Vec<Subject> {
    subjects! {
        "a border that depends on another argument", 1, 0, space(fn = bytes(count, unit), classes(
            #[each(unit in [Unit::Kilo, Unit::Kibi, Unit::Mega])]
            fits = count <= u64::MAX / unit as u64 => Some(count * unit as u64),
            large = else => None,
        ))
        sweep(bytes(_, _)) mid [bytes(5000, Unit::Kilo), bytes(5000, Unit::Kibi), bytes(5000, Unit::Mega), bytes(1 << 60, Unit::Kilo)]
        random(count: u64, unit: proptest::sample::Index) bytes(count, *unit.get(&UNITS));

        "a border that depends on another argument", 1, 0, space(fn = is_inside(offset, len, size), classes(
            inside = offset.checked_add(len).is_some_and(|end| end <= size) => true,
            outside = else => false,
        ))
        sweep(is_inside(_, _, _)) mid [is_inside(100, 200, 1000), is_inside(900, 600, 1000)]
        random(offset: u32, len: u32, size: u32) is_inside(offset, len, size);

        "a border that depends on another argument", 2, 0, space(fn = is_on_pace(steps, minutes), classes(
            on = (u32::from(minutes) * 90..u32::from(minutes) * 130).contains(&steps) => true,
            off = else => false,
        ))
        sweep(is_on_pace(_, _)) mid [is_on_pace(3300, 30), is_on_pace(1000, 30)]
        random(steps: u32, minutes: u16) is_on_pace(steps, minutes);

        "a border that a call computes", 2, 0, space(fn = triple(n), classes(
            fits = n.checked_mul(3).is_some() => Some(n * 3),
            large = else => None,
        ))
        sweep(triple(_)) mid [triple(5000), triple(1 << 62)]
        random(n: i64) triple(n);

        "newtypes and `Option`", 2, 0, space(fn = Size::suffix(self), classes(
            bytes = self < Size(1 << 10) => "B",
            kibi = else if self < Size(1 << 20) => "KiB",
            mebi = else => "MiB",
        ))
        sweep(Size(_).suffix()) mid [Size(500).suffix(), Size(500_000).suffix(), Size(1 << 40).suffix()]
        random(size: u64) Size(size).suffix();

        "newtypes and `Option`", 2, 0, space(fn = is_timeout(wait), classes(
            valid = wait >= SHORTEST && wait <= LONGEST => true,
            invalid = else => false,
        ))
        sweep(is_timeout(Duration::from_millis(_))) mid [is_timeout(Duration::from_secs(15)), is_timeout(Duration::from_secs(90))]
        random(millis: u64) is_timeout(Duration::from_millis(millis));

        "newtypes and `Option`", 3, 0, space(fn = gets_benefit(age, income), classes(
            granted = (18..65).contains(&age.0) && income.0 <= 21_500 => true,
            refused = else => false,
        ))
        sweep(gets_benefit(Age(_), Income(_))) mid [gets_benefit(Age(40), Income(10_000)), gets_benefit(Age(40), Income(50_000))]
        random(age: u8, income: u32) gets_benefit(Age(age), Income(income));

        "newtypes and `Option`", 1, 0, space(fn = needs_root(port), classes(
            low = matches!(port, Some(..1024)) => true,
            other = else => false,
        ))
        sweep(needs_root(_)) mid [needs_root(Some(500)), needs_root(Some(30_000))]
        random(port: Option<u16>) needs_root(port);
    }
}
