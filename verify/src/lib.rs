//! Verifies a selection of MLIR files, and reports what it found.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod allow;
pub mod atomic;
mod bytecode;
mod cache;
mod check;
mod jobs;
#[cfg(feature = "json")]
mod json;
mod junit;
pub mod lit;
mod lock;
mod lower;
mod options;
mod parse;
mod report;
mod session;
mod spec;
mod targets;
mod verify;

pub use bytecode::bytecode;
pub use jobs::map as in_parallel;
pub use lock::LOCK;
pub use options::{Level, Options, Progress};
pub use report::Report;
pub use session::{describe_toolchain, install};
pub use spec::write_spec;
pub use targets::target_list;
pub use verify::{verify, verify_unless_locked, write_lock};
