//! Taking a whole program as far as the choice of how each dispatch is compiled.

mod compile;
mod dispatches;

pub use compile::{Configured, Input, Request, Stages};
pub use dispatches::{Dispatch, Mark, dispatches};
