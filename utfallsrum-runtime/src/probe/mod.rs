//! Small types through which an expansion learns about the user's types without demanding anything
//! of them.
//!
//! Most work by method lookup: an inherent method applies only where its `impl` does, and otherwise
//! lookup goes on through `Deref` to a fallback of the same name. No trait has to be in scope.

mod direct;
mod number;
mod receiver;
mod signature;
mod temporary;
mod unwind;
mod value;
mod yielded;

pub use direct::Direct;
pub use number::{MaybeNumber, Operands, number};
pub use receiver::{Behind, Receiver};
pub use signature::{Exact, Ty, exact_parameters};
pub use temporary::Temporary;
pub use unwind::{catch, catch_async};
pub use value::{Bind, Fleeting, Keep, Show, is_false, satisfies};
pub use yielded::Statement;

pub(crate) use number::{Overflow, Sweepable};
pub(crate) use signature::SameFunction;
pub(crate) use unwind::{Payload, message};
pub(crate) use value::{Value, text};
