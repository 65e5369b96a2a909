//! Taking a whole program as far as the choice of how each dispatch is compiled.

mod compile;
mod dispatches;
mod op;
mod places;

pub use compile::{Configured, Input, Request, Stages, sources_dump};
pub use dispatches::{Dispatch, MARK_KEY, Mark, dispatches};
pub use op::read_op;
pub use places::ModelPlace;
