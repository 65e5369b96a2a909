//! Taking a whole program as far as the choice of how each dispatch is compiled.

mod compile;
mod dispatches;
#[cfg(feature = "cli")]
mod flags;
#[cfg(feature = "cli")]
mod places;
#[cfg(feature = "cli")]
mod progress;
#[cfg(feature = "cli")]
mod seen;
#[cfg(feature = "cli")]
mod sizes;

pub use compile::{Configured, Input, Request, Stages};
pub use dispatches::{Dispatch, Mark, dispatches};
#[cfg(feature = "cli")]
pub use {
    flags::{WITHOUT_WEIGHTS, check_flags},
    places::{Calls, ModelPlace},
    progress::Step,
    seen::{SeenOp, SeenValue},
    sizes::{Definitions, Size},
};
