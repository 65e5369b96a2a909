//! Finds, installs and runs IREE. Everything that depends on an IREE release is here.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod facts;
pub mod filecheck;
pub mod host;
mod install;
pub mod ir;
mod launcher;
mod lower;
mod messages;
pub mod model;
mod parse;
pub mod probe;
pub mod process;
mod spec;
mod toolchain;

pub use facts::Facts;
pub use install::{PINNED_RELEASE, install};
pub use lower::{KERNEL, Lowered, Usage, holds_kernel};
pub use messages::{Message, messages};
pub use parse::{Generic, Parsed, STDIN};
pub use spec::Spec;
pub use toolchain::{HOW_TO_GET_IREE, IREE_DIR, Toolchain};

/// Every failure here is the environment's, and is told in words.
pub type Result<T> = std::result::Result<T, String>;
