//! Embeds a folder of MLIR microkernels that `ukembed lock` has verified, from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! ukembed_tables::Locked::new("ukernels").embed("kernels");
//! ```
//!
//! The crate then reads the table through `ukembed::include_table!("kernels")`.
//!
//! This crate holds no verifier, so it compiles in about half the time of `ukembed-build`. That
//! one writes the same table, and runs IREE whenever the lock does not cover the build.

#![warn(missing_docs)]

mod cargo;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod layout;
mod locked;
mod payload;
#[allow(missing_docs, reason = "only `__private` exports from it")]
mod plan;
mod rust;

pub use error::Error;
pub use locked::Locked;
pub use ukembed_catalog::Level;

/// What the other ukembed crates need. Not for programs to name.
#[doc(hidden)]
pub mod __private {
    pub use crate::cargo::{embed_in_build_script, exit_with};
    pub use crate::plan::{Plan, Request, Verified};
}
