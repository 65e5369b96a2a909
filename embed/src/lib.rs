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
mod c;
mod cargo;
mod cmake;
mod depfile;
#[allow(missing_docs, reason = "only `__private` exports from it")]
mod embed;
mod error;
#[cfg(feature = "cli")]
mod json;
mod layout;
mod payload;
#[cfg(test)]
mod properties;
mod rust;

pub use builder::Build;
pub use error::Error;
pub use payload::Encoding;
pub use ukembed_catalog::Level;

/// What the `ukembed` binary needs. Not for programs to name.
#[doc(hidden)]
pub mod __private {
    pub use crate::c::c_embed_data;
    pub use crate::embed::{Emit, Request, embed};
}
