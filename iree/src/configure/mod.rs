//! Taking a whole program as far as the choice of how each dispatch is compiled.

#[cfg(feature = "cli")]
mod calls;
mod compile;
mod dispatches;
#[cfg(feature = "cli")]
mod flags;
mod places;
#[cfg(feature = "cli")]
mod progress;
#[cfg(feature = "cli")]
mod seen;
#[cfg(feature = "cli")]
mod sizes;

pub use compile::{Configured, Input, Request, Stages};
pub use dispatches::{Dispatch, Mark, dispatches};
pub use places::ModelPlace;
#[cfg(feature = "cli")]
pub use {
    calls::Calls,
    flags::{WITHOUT_WEIGHTS, check_flags},
    progress::Step,
    seen::{SeenOp, SeenValue},
    sizes::{Definitions, Size},
};
