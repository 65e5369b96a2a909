//! Writes all the MLIR that ukembed gives to IREE: probes, examples, programs that ask whether an op
//! gets to a pattern, dispatches cut out of programs, and tuning specs.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

pub mod dispatch;
pub mod example;
pub mod launch;
mod layout_question;
pub mod oracle;
pub mod probe;
pub mod product;
pub mod spec;

pub use layout_question::layout_question;
