//! Notices whether a call really ran. Calling an `async fn` runs none of its body, so a call that
//! returns a future counts only once that future is polled.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

/// Stands for one call, and adds one to its site's count when it is dropped: after the call returns
/// or panics, unless the output is a future.
pub struct Witness(pub(crate) &'static AtomicUsize);

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// `Output::of(&out).watch(out, witness)` gives `out` back, wrapped if it is a future.
///
/// Step 0 passes a type that has `Debug`, which no `async fn` returns. It must come first, because
/// method lookup takes the first step for a type that is not inferred yet. Step 1 wraps a boxed future,
/// as `#[async_trait]` returns, in another of the same type. Step 2 wraps any other future.
pub struct Output<T, const STEP: u8 = 0>(PhantomData<fn() -> T>);

falls_back!([T] Output<T, 0> => Output<T, 1>, |_| &Output(PhantomData));
falls_back!([T] Output<T, 1> => Output<T, 2>, |_| &Output(PhantomData));
falls_back!([T] Output<T, 2> => Output<T, 3>, |_| &Output(PhantomData));

impl<T> Output<T> {
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

macro_rules! watches {
    ($([$($generics:tt)*] $output:ty, $step:literal => $watched:ty = $watch:expr;)*) => {$(
        impl<$($generics)*> Output<$output, $step> {
            pub fn watch(&self, out: $output, witness: Witness) -> $watched {
                $watch(out, witness)
            }
        }
    )*};
}

type Boxed<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;
type BoxedSend<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
type BoxedSync<'a, T> = Pin<Box<dyn Future<Output = T> + Send + Sync + 'a>>;

watches! {
    [T: Debug] T, 0 => T = |out, _| out;
    ['a, T: 'a] Boxed<'a, T>, 1 => Boxed<'a, T> = Watched::boxed;
    ['a, T: 'a] BoxedSend<'a, T>, 1 => BoxedSend<'a, T> = Watched::boxed;
    ['a, T: 'a] BoxedSync<'a, T>, 1 => BoxedSync<'a, T> = Watched::boxed;
    [F: Future] F, 2 => Watched<F> = Watched::new;
    [T] T, 3 => T = |out, _| out;
}

/// A future that drops its witness when it is first polled, and otherwise never.
pub struct Watched<F>(F, Option<ManuallyDrop<Witness>>);

impl<F> Watched<F> {
    fn new(future: F, witness: Witness) -> Self {
        Self(future, Some(ManuallyDrop::new(witness)))
    }

    fn boxed(future: F, witness: Witness) -> Pin<Box<Self>> {
        Box::pin(Self::new(future, witness))
    }
}

impl<F: Future> Future for Watched<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: nothing moves the future out of `Watched` or lends it mutably, `Watched` has no `Drop`,
        // and it is `Unpin` only if the future is.
        let Self(future, witness) = unsafe { self.get_unchecked_mut() };
        drop(witness.take().map(ManuallyDrop::into_inner));
        unsafe { Pin::new_unchecked(future) }.poll(context)
    }
}

/// Keeps the `&self` methods of a named future within the test's reach.
impl<F> Deref for Watched<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.0
    }
}
