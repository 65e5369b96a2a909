//! Verifies a selection of MLIR files, and reports what was done and what was found.
//!
//! The stages are `parse` and `lit`, `check`, and `lower`, which also runs what it compiled. Each
//! writes into a record, and every verdict is computed from that. `stages` puts them in order.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

#[cfg(feature = "cli")]
mod admitted;
mod bytecode;
mod cache;
mod check;
mod cost;
mod coverage;
#[cfg(feature = "cli")]
mod diff;
mod encoding;
pub mod lit;
mod locked;
mod lower;
#[cfg(feature = "cli")]
mod matching;
mod options;
mod other_release;
mod parse;
mod program;
mod record;
#[cfg(feature = "cli")]
mod renewal;
mod report;
mod scope;
mod session;
mod spec;
mod stages;

pub use bytecode::bytecode;
#[cfg(feature = "cli")]
pub use diff::{Diff, diff};
pub use locked::verify_unless_locked;
#[cfg(feature = "cli")]
pub use matching::{Matches, match_model};
pub use options::{Options, Progress};
#[cfg(feature = "cli")]
pub use renewal::write_lock;
pub use report::Report;
#[cfg(feature = "cli")]
pub use report::without_workflow_commands;
pub use session::{describe_toolchain, install, install_runner};
#[cfg(feature = "cli")]
pub use spec::{Device, write_spec};
pub use stages::verify;
