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
#[allow(missing_docs, reason = "only `__private` exports the rest")]
mod embed;

pub use builder::Build;
pub use embed::Encoding;
pub use ukembed_catalog::Level;
pub use ukembed_tables::Error;

/// What the `ukembed` binary needs. Not for programs to name.
#[doc(hidden)]
pub mod __private {
    pub use crate::embed::{embed, embed_unverified};
}
