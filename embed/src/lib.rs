//! Verifies a folder of MLIR microkernels with `iree-opt` and embeds it, from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! ukembed_build::Build::new("ukernels").embed("kernels");
//! ```
//!
//! The crate then reads the table through the `ukembed` runtime:
//!
//! ```ignore
//! mod kernels {
//!     ukembed::include_table!("kernels");
//! }
//! ```

#![warn(missing_docs)]

mod builder;
mod cargo;
#[allow(missing_docs, reason = "only `__private` exports from it")]
mod embed;
mod error;
#[cfg(feature = "cli")]
mod json;
mod layout;
mod rust;
#[cfg(test)]
mod subset_tests;

pub use builder::Build;
pub use error::Error;
pub use ukembed_verify::Level;

/// What the `ukembed` binary needs. Not for programs to name.
#[doc(hidden)]
pub mod __private {
    pub use crate::embed::{Emit, Request, embed};
}
