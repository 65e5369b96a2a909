//! Translating PDL patterns and their kernels into a tuning spec for stock `iree-compile`.

mod action;
mod library;
mod matcher;
mod types;
mod writer;

pub use library::Library;
pub use writer::{Spec, Translation};
