//! Runs AMD GPU machine code on the CPU: code and buffers in; what was written, faults and counts out.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod fault;
mod format;
mod kernel;
mod launch;
mod outcome;

pub use fault::{Access, Action, Fault, FaultKind, Location, Unmodelled};
pub use format::Format;
pub use kernel::{Kernel, Place, SourceLine};
pub use launch::{Buffer, Launch};
pub use outcome::{Counts, Outcome, Stop, Workgroup, Written};
