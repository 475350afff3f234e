//! `hit!` accepts what `assert!` accepts.

use std::num::ParseIntError;
use std::ops::Deref;
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use utfallsrum::{hit, outcome_space};

use crate::assert_complete;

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

fn poll<F: Future>(future: F) -> Poll<F::Output> {
    pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}

async fn later(x: u8) -> u8 {
    if x == 0 {
        tokio::task::yield_now().await;
    }
    x
}

fn boxed(x: u8) -> Pin<Box<dyn Future<Output = u8> + Send>> {
    Box::pin(later(x))
}

struct Named(u8);

impl Future for Named {
    type Output = u8;

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<u8> {
        Poll::Ready(self.0)
    }
}

fn named_future(x: u8) -> Named {
    Named(x)
}

#[outcome_space(fn = later, classes(waits = x == 0, ready = "x > 0", words = "any"))]
#[outcome_space(fn = boxed, classes(any = x > 0))]
#[outcome_space(fn = named_future, classes(own = x > 0))]
#[test]
fn a_future_counts_once_anything_polls_it() {
    hit!(waits, poll(later(0)).is_pending());
    hit!(words, poll(async { later(1).await }) == poll(later(1)));
    hit!(_, (1..3).all(|x| poll(later(x)) == Poll::Ready(x)));
    hit!(ready, std::thread::spawn(|| poll(later(1))).join().is_ok());
    let exactly = |future: Pin<Box<dyn Future<Output = u8> + Send>>| poll(future).is_ready();
    hit!(any, exactly(boxed(1)));
    hit!(own, {
        let mut future = named_future(1);
        future.deref().0 == 1 && poll(&mut future).is_ready()
    });
    assert_complete("later");
    assert_complete("boxed");
    assert_complete("named_future");
}

fn made<T: Default>() -> T {
    T::default()
}

struct Plain;

fn plain(x: u8) -> Plain {
    assert!(x > 0);
    Plain
}

#[outcome_space(fn = Vec::new, classes(elsewhere = "any"))]
#[outcome_space(fn = made, classes(inferred = "any"))]
#[outcome_space(fn = plain, classes(#[at_least(3)] shown = "any"))]
#[test]
fn a_described_call_may_stand_anywhere() {
    let call = |function: fn() -> Plain| matches!(function(), Plain);
    hit!(
        elsewhere,
        Some("a").map_or_else(|| String::new() + "b", str::to_owned) == "a"
    );
    hit!(inferred, u8::is_ascii(&made()));
    hit!(shown, std::panic::catch_unwind(|| plain(0)).is_err());
    hit!(
        shown,
        size_of_val(&if call(|| Plain) { plain(1) } else { plain(0) }) == 0
    );
    hit!(shown, [size_of_val(&plain(1)); 2] == [0; 2]);
    assert_complete("made");
    assert_complete("plain");
}
