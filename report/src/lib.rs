//! From a verification to its report, each form of that, and the difference of two reports.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod admitted;
mod diff;
mod formats;
mod renewal;
mod report;
mod rule_help;
pub mod wording;

pub use diff::{Diff, diff};
pub use formats::without_workflow_commands;
pub use renewal::write_lock;
pub use report::Report;
