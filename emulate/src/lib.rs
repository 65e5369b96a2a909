//! Runs AMD GPU machine code on the CPU: code and buffers in; what was written, faults and counts out.
//!
//! `assembly` reads the text, and `decode` turns each line into an `instruction`, by the tables in
//! `opcodes` and `matrix`. A `workgroup` runs each `wave` from barrier to barrier. A wave keeps track
//! of its waits, `execute` does the work, and every access goes through `memory`, which finds races.
//! `symbolic` lets the same machine run on symbols in place of numbers. `cost` has the rules for
//! occupancy, bank conflicts and cache lines.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod abi;
mod assembly;
mod bits;
mod budget;
mod byte;
pub mod cost;
mod decode;
mod each;
mod execute;
mod fault;
mod format;
mod half_float;
mod instruction;
mod invocation;
mod kernel;
mod matrix;
mod memory;
mod opcodes;
mod outcome;
mod symbolic;
mod target;
mod wave;
mod workgroup;

pub use fault::{Access, Action, Fault, FaultKind, Location, Unmodelled};
pub use format::Format;
pub use invocation::{Buffer, Invocation, Limits};
pub use kernel::{Kernel, Place, SourceLine};
pub use matrix::matrix_mnemonics;
pub use memory::MOST_MEMORY;
pub use outcome::{Counts, Outcome, Stop, Workgroup, Written};
pub use symbolic::{Algebra, Cause, Cell, Extreme, Factors, Loss, SymbolBuffer, Term, trace};
