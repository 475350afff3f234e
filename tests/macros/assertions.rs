//! `hit!` accepts what `assert!` accepts.

use std::num::ParseIntError;
use std::sync::Mutex;

use utfallsrum::{hit, outcome_space};

use crate::{assert_complete, row};

fn name() -> String {
    " x ".to_owned()
}

#[outcome_space(fn = name, classes(any = "whatever the assertion says"))]
#[test]
fn temporaries_live_and_operands_are_borrowed_and_evaluated_once() -> Result<(), ParseIntError> {
    hit!(any, name().trim() == "x");
    let (owned, mut numbers) = (name(), 1..);
    hit!(any, owned == name(), "{owned} is {}", "a name",);
    hit!(any, *owned == *" x ");
    hit!(any, numbers.next() == Some(1));
    hit!(any, numbers.next() == Some(2));
    hit!(any, "3".parse::<u8>()? == 3);
    hit!(any, !owned.is_empty() && owned.len() < 4);
    hit!(any, [true].first().unwrap());
    {
        let mutex = Mutex::new(1);
        hit!(any, *mutex.lock().unwrap() == 1)
    }
    assert_complete("name");
    Ok(())
}

fn trimmed(text: &str) -> &str {
    text.trim()
}

#[outcome_space(fn = trimmed(text), classes(any = _ => |out| out.len() <= text.len()))]
#[test]
fn the_call_may_stand_anywhere() {
    hit!(any, trimmed(&name()) == "x");
    hit!(any, "x" == trimmed(&name()));
    hit!(any, trimmed(&name()).chars().count() == 1);
    hit!(any, matches!(trimmed(&name()), "x" | "y"));
    hit!(any, format!("<{}>", trimmed(" a")) == "<a>");
    hit!(
        any,
        matches!(Some("a "), Some(text) if trimmed(text) == "a")
    );
    hit!(any, trimmed(trimmed(" a ")) == "a");
    hit!(any, ["a ", " a"].iter().all(|text| trimmed(text) == "a"));
    hit!(
        _,
        std::thread::spawn(|| trimmed(" a").len()).join().unwrap() == 1
    );
    assert_eq!(hit!(any, trimmed(&name())).len(), 1);
    assert_complete("trimmed");
}

async fn fetch(id: u32) -> Option<u32> {
    tokio::task::yield_now().await;
    assert!(id < 100, "too large");
    (id > 0).then_some(id)
}

#[outcome_space(fn = fetch(id), classes(
    missing = id == 0 => None,
    refused = id >= 100 => panics "too large",
    found = else => Some(id),
))]
#[tokio::test]
async fn an_awaited_hit_leaves_a_future_send() {
    let task = tokio::spawn(async {
        hit!(missing, fetch(0).await.is_none());
        hit!(refused, fetch(100).await);
        hit!(found, fetch(7).await)
    });
    assert_eq!(task.await.unwrap(), Some(7));
    assert_complete("fetch");
}

struct Opaque;

struct Touchy;

impl std::fmt::Debug for Touchy {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        panic!("no test asked for this")
    }
}

fn echo<T>(x: T) -> T {
    x
}

#[outcome_space(fn = echo, classes(
    opaque = _ => matches Opaque,
    touchy = _ => matches Touchy,
    huge = _ => |out| out.len() > 1,
    text = !x.is_empty() => "{\"}\\",
    nan = x.is_nan() => |out| out.is_nan(),
    infinite = x.is_infinite() => x,
    zero = "x = 0 ⇒ 0",
))]
#[test]
fn evidence_has_the_source_and_the_values() {
    hit!(opaque, echo(Opaque));
    hit!(touchy, echo(Touchy));
    hit!(huge, echo(vec![0_u8; 1_000_000]));
    hit!(text, echo("{\"}\\"));
    hit!(nan, echo(f64::NAN));
    hit!(infinite, echo(f64::NEG_INFINITY));
    hit!(zero, echo(-0.0_f32) == 0.0);

    let message = |class| row("echo", class).message;
    assert!(message("opaque").ends_with("echo(Opaque) with x = <no Debug>, out = <no Debug>"));
    assert!(message("huge").len() < 2200 && message("huge").ends_with('…'));
    assert!(message("text").starts_with(r#"!x.is_empty() => "{\"}\\"; evidence: echo("{\"}\\")"#));
    assert!(message("nan").ends_with("x = NaN, out = NaN"));
    assert!(message("infinite").ends_with("x = -inf, out = -inf"));
    assert_eq!(
        message("zero"),
        "x = 0 ⇒ 0; evidence: echo(-0.0_f32) == 0.0 with x = -0.0, out = -0.0"
    );
}
