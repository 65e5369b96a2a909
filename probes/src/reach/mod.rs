//! Whether any op of a program gets to a pattern, and in what form.
//!
//! IREE reorders, folds, collapses and splits an op's loops before it applies patterns. So it is
//! given plain programs, *sources*, and the op that it makes of each is held against the pattern.

mod candidates;
mod presented;
mod source;

pub use candidates::sources;
pub use presented::{OpForm, Presented};
pub use source::{Route, Source};
