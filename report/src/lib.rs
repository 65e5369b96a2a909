//! From a verification to its report, each form of that, and the difference of two reports.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod diff;
pub mod formats;
mod patterns;
mod renewal;
pub mod schema;
pub mod wording;

pub use diff::{Diff, diff};
pub use patterns::verify_with_patterns;
pub use renewal::write_lock;
