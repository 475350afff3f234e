//! Small types through which an expansion learns about the user's types without demanding anything
//! of them: it shows a value if that has `Debug`, and still compiles if not.
//!
//! Most use *autoderef specialization*. `Show<T>` has an inherent method `get` only where `T: Debug`.
//! For any other `T`, method lookup goes on through `Deref` to `NoDebug`, which has a `get` of its
//! own. That works because the call is written out at each hit, where `T` is a concrete type.

/// Sends method lookup on from a probe to its fallback.
macro_rules! falls_back {
    ([$($generics:tt)*] $probe:ty => $fallback:ty, |$this:pat_param| $value:expr) => {
        impl<$($generics)*> std::ops::Deref for $probe {
            type Target = $fallback;

            fn deref(&self) -> &Self::Target {
                let $this = self;
                $value
            }
        }
    };
}

pub(crate) use falls_back;

mod direct;
mod future;
mod number;
mod receiver;
mod result;
mod signature;
mod temporary;
mod text;
mod unwind;
mod value;
mod yielded;

pub use direct::Direct;
pub use future::Output;
pub use number::{MaybeNumber, Operands, Order, number};
pub use receiver::{Behind, Receiver};
pub use result::{Sides, displayed};
pub use signature::{Exact, Ty, exact_parameters};
pub use temporary::Temporary;
pub use unwind::{catch, catch_async};
pub use value::{Bind, Fleeting, Keep, Show, is_false, satisfies};
pub use yielded::Statement;

pub(crate) use future::Witness;
pub(crate) use number::{Primitive, is_overflow};
pub(crate) use signature::SameFunction;
pub use text::format_through;
pub(crate) use text::{Detail, Value, text};
pub(crate) use unwind::{Payload, message};
