//! Finds, installs and runs IREE. Everything that depends on an
//! IREE release is here, and the names and flags that do are in [`spelling`].
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

pub mod configure;
mod export;
mod facts;
pub mod filecheck;
mod find;
mod install;
mod launcher;
mod lower;
mod messages;
mod parse;
mod questions;
mod source_lines;
pub mod spelling;
mod toolchain;
mod usage;

pub use export::export;
pub use facts::Facts;
pub use find::{HOW_TO_GET_IREE, IREE_DIR};
pub use install::{install, install_runner, wheel_of};
pub use lower::{Code, Compilable, Configuration, Failure, KERNEL, Lowered, holds_kernel};
pub use messages::{Message, messages};
pub use parse::Parsed;
pub use questions::{Question, Reply, TileFit};
pub use spelling::PINNED_RELEASE;
pub use toolchain::Toolchain;
pub use usage::Usage;
