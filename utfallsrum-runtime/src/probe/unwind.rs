//! Catches the panic of a call, and of nothing around it.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

pub(crate) type Payload = Box<dyn Any + Send>;

pub fn catch<T>(call: impl FnOnce() -> T) -> Result<T, Payload> {
    catch_unwind(AssertUnwindSafe(call))
}

pub async fn catch_async<F: Future>(call: F) -> Result<F::Output, Payload> {
    let mut call = pin!(call);
    let poll = poll_fn(|context| match catch(|| call.as_mut().poll(context)) {
        Ok(poll) => poll.map(Ok),
        Err(payload) => Poll::Ready(Err(payload)),
    });
    poll.await
}

pub(crate) fn message(payload: &Payload) -> Option<&str> {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied())
}
