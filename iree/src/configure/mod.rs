//! Taking a whole program as far as the choice of how each dispatch is compiled.

mod calls;
mod compile;
mod dispatches;
mod flags;
mod places;
mod progress;
mod seen;
mod sizes;

pub use compile::{Configured, Input, Request, Stages};
pub use dispatches::{Dispatch, MARK_KEY, Mark, dispatches};
pub use places::ModelPlace;
pub use {
    calls::Calls,
    flags::{WITHOUT_WEIGHTS, check_flags},
    progress::Step,
    seen::{SeenOp, SeenValue},
    sizes::{Definitions, Size},
};
