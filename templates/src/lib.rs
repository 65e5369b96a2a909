//! The one source of the kernels in `ukernels/` and of the catalogs that `ukembed init` writes.
//!
//! `text/` has the MLIR, with a `$name` for each part that varies. `hardware` says which matrix
//! instructions each target has, and `matmul` works out the parts from one of them. `softmax` needs only
//! the size of a wave.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod fill;
mod hardware;
mod matmul;
mod softmax;
mod starter;
mod ukernels;

pub use hardware::Input;
pub use starter::{StarterOp, starter_targets, write_starter};
pub use ukernels::ukernels;

pub struct File {
    /// Relative to the catalog.
    pub path: String,
    pub text: String,
}
