use std::cell::Cell;
use std::io::Read;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Mutex;

use utfallsrum::{hit, outcome_space};

use crate::assert_complete;

#[derive(Debug, Default)]
struct Stack<T>(Vec<T>);

impl<T> Stack<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        Self(items.into_iter().collect())
    }

    fn push(&mut self, item: T) {
        self.0.push(item);
    }

    fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    fn peek(&self) -> Option<&T> {
        self.0.last()
    }

    fn top_mut(&mut self) -> Option<&mut T> {
        self.0.last_mut()
    }

    fn into_vec(self) -> Vec<T> {
        self.0
    }

    fn map<U>(self, change: impl Fn(T) -> U) -> Stack<U> {
        Stack::of(self.0.into_iter().map(change))
    }
}

#[outcome_space(fn = Stack::push(self, item), classes(
    grows = _ => |()| self.0.len() == old(self.0.len()) + 1 && self.peek() == Some(&item),
))]
#[outcome_space(fn = Stack::pop, classes(
    empty = self.0.is_empty() => None,
    filled = else => old(self.peek().copied()),
))]
#[test]
fn a_receiver_may_be_any_place_or_value() {
    let mut stack = Stack::default();
    hit!(grows, stack.push(1_usize));
    hit!(grows, stack.push(stack.0.len()));
    hit!(grows, Stack::push(&mut stack, 3));
    let borrowed = &mut stack;
    hit!(filled, borrowed.pop() == Some(3));
    hit!(filled, Box::new(Stack::of([1])).pop());
    hit!(
        empty,
        Mutex::new(Stack::<u8>::default()).lock().unwrap().pop()
    );

    let (mut stacks, mut indices) = ([Stack::of([5]), Stack::of([])], 0..);
    hit!(filled, stacks[indices.next().unwrap()].pop() == Some(5));
    hit!(_, stacks.last_mut().unwrap().pop());
    let pair = Mutex::new((Stack::of([9]), ()));
    hit!(filled, pair.lock().unwrap().0.pop());
    assert_eq!(
        (indices.next(), pair.lock().unwrap().0.peek()),
        (Some(1), None)
    );

    assert_complete("Stack::pop");
}

#[outcome_space(fn = Stack::peek(self), classes(top = !self.0.is_empty() => self.0.last()))]
#[outcome_space(fn = Stack::top_mut(self), classes(editable = self.0.len() > 0 => matches Some(_)))]
#[outcome_space(fn = Stack::into_vec(self), classes(all = _ => |out| out.len() == old(self.0.len())))]
#[outcome_space(fn = Stack::map(self, _), classes(mapped = _ => |out| out.0.len() == old(self.0.len())))]
#[test]
fn the_output_may_borrow_or_consume_the_receiver() {
    hit!(top, Stack::of(["a".to_owned()]).peek().unwrap() == "a");
    hit!(top, Rc::new(Stack::of([1])).peek() == Some(&1));
    let mut stack = Stack::of(["a".to_owned()]);
    hit!(editable, stack.top_mut()).unwrap().push('b');
    hit!(all, stack.into_vec() == ["ab"]);
    hit!(
        mapped,
        Stack::of(["ab"]).map(|text| text.len()).into_vec() == [2]
    );
    for function in ["peek", "top_mut", "into_vec", "map"] {
        assert_complete(&format!("Stack::{function}"));
    }
}

#[derive(Debug, PartialEq)]
struct Version(u8);

impl FromStr for Version {
    type Err = std::io::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self).map_err(std::io::Error::other)
    }
}

trait Shape {
    fn area(&self) -> u8;
}

impl Shape for Version {
    fn area(&self) -> u8 {
        self.0
    }
}

#[outcome_space(fn = <Version as FromStr>::from_str(text), classes(
    ok = text.bytes().all(|b| b.is_ascii_digit()) => matches Ok(Version(n)) if n.to_string() == text,
    bad = else => matches Err(error) if error.kind() == std::io::ErrorKind::Other,
))]
#[outcome_space(fn = Shape::area, classes(measured = "out ≥ 0"))]
#[outcome_space(fn = Iterator::count(self), classes(counted = _ => old(self.len())))]
#[outcome_space(fn = <Version as PartialEq>::eq(self, other), classes(same = self.0 == other.0 => true))]
#[test]
fn methods_of_traits() {
    hit!(ok, Version::from_str("1"));
    hit!(bad, <Version as FromStr>::from_str("v").is_err());
    let boxed: Box<dyn Shape> = Box::new(Version(2));
    hit!(measured, boxed.area() == 2);
    hit!(measured, Version(3).area());
    hit!(counted, [1, 2].iter().count());
    hit!(same, Version(1).eq(&Version(1)));
    for function in [
        "<Version as FromStr>::from_str",
        "Shape::area",
        "Iterator::count",
    ] {
        assert_complete(function);
    }
}

#[outcome_space(fn = u32::pow(self, exponent), classes(one = "exponent = 1 ⇒ self", square = exponent == 2 => self * self))]
#[outcome_space(fn = str::trim(self), classes(blank = self.chars().all(char::is_whitespace) => ""))]
#[outcome_space(fn = <[_]>::first(self), classes(nothing = self.is_empty() => matches None))]
#[test]
fn methods_of_the_standard_library() {
    hit!(one, 7_u32.pow(1));
    hit!(square, (3_u32 + 4).pow(2) == 49);
    hit!(blank, String::from("  ").trim());
    hit!(nothing, Vec::<u8>::new().first().is_none());
    for function in ["u32::pow", "str::trim", "<[_]>::first"] {
        assert_complete(function);
    }
}

struct Counter(Cell<u8>);

impl Counter {
    async fn add(&mut self, step: u8) -> u8 {
        tokio::task::yield_now().await;
        *self.0.get_mut() += step;
        self.0.get()
    }
}

#[outcome_space(fn = Counter::add(self, step), classes(adds = self.0.get() < 9 => old(self.0.get()) + step))]
#[tokio::test]
async fn a_receiver_that_is_not_sync_leaves_a_future_send() {
    let task = tokio::spawn(async {
        let mut counter = Counter(Cell::new(1));
        hit!(adds, counter.add(2).await)
    });
    assert_eq!(task.await.unwrap(), 3);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Share(u8);

impl Share {
    fn max(&self, _: Self) -> Self {
        *self
    }
}

#[outcome_space(fn = Share::max(self, _), classes(keeps = _ => *self))]
#[test]
fn the_declared_method_runs_even_where_lookup_would_find_another() {
    let share = Share(1);
    assert_eq!(share.max(Share(2)), Share(2));
    assert_eq!(hit!(keeps, share.max(Share(2))), Share(1));
}

struct Names(Vec<String>);

impl Names {
    const NONE: Self = Self(Vec::new());

    fn count(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn first(&self) -> Option<&String> {
        self.0.first()
    }
}

#[outcome_space(fn = Names::count(self), classes(none = self.0.is_empty() => 0))]
#[outcome_space(fn = Option::unwrap_or(self, default), classes(absent = self.is_none() => default))]
#[outcome_space(fn = <&[u8] as Read>::read(self, _), classes(ended = self.is_empty() => matches Ok(0)))]
#[test]
fn a_receiver_may_be_a_constant_a_static_or_a_reference() {
    const CONSTANT: Names = Names::NONE;
    static STATIC: Names = Names::NONE;
    hit!(none, Names::NONE.count());
    hit!(none, CONSTANT.count());
    hit!(none, STATIC.count());
    hit!(absent, None.unwrap_or(3));
    let (mut bytes, range) = (&b""[..], 0..1);
    hit!(ended, bytes.read(&mut [0]));
    hit!(none, [Names::NONE][range][0].count());
    assert_complete("<&[u8] as Read>::read");
}

#[outcome_space(fn = Names::first(self), classes(seen_again = _ => self.0.first(), seen_once = _ => matches Some(_)))]
#[outcome_space(fn = Names::clear(self), classes(emptied = _ => |()| self.0.is_empty()))]
#[test]
fn a_receiver_that_is_a_reference_keeps_its_lifetime() {
    let mut lists = [Names(vec!["a".to_owned()])];
    let first = hit!(seen_once, lists.last().unwrap().first());
    assert_eq!(hit!(seen_again, lists.last().unwrap().first()), first);
    hit!(seen_again, lists.last_mut().unwrap().first());
    let nested = Rc::new(Box::new(Names::NONE));
    hit!(
        seen_again,
        Some(&nested).iter().next().copied().unwrap().first()
    );
    hit!(
        seen_once,
        [&Rc::new(Box::new(Names(vec![String::new()])))]
            .into_iter()
            .next()
            .unwrap()
            .first()
    );
    hit!(emptied, lists.last_mut().unwrap().clear());
}
