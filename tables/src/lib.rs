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

#[cfg(feature = "cli")]
mod c;
mod cargo;
#[cfg(feature = "cli")]
mod cmake;
#[cfg(feature = "cli")]
mod depfile;
mod error;
#[cfg(feature = "cli")]
mod json;
mod layout;
mod locked;
mod payload;
#[allow(missing_docs, reason = "only `__private` exports from it")]
mod plan;
#[cfg(all(test, feature = "cli"))]
mod properties;
#[cfg(feature = "cli")]
mod replacing;
mod rust;

pub use error::Error;
pub use locked::Locked;
pub use ukembed_catalog::Level;

/// What the other ukembed crates need. Not for programs to name.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "cli")]
    pub use crate::c::c_embed_data;
    pub use crate::cargo::{embed_in_build_script, exit_with};
    pub use crate::plan::{Emit, Plan, Request, Verified};
}
