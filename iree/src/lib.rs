//! Finds, installs and runs IREE. The names, flags and messages that depend on its release are in
//! [`spelling`].
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod allocations;
mod built_ins;
pub mod configure;
mod facts;
mod failure;
pub mod filecheck;
mod find;
mod install;
mod lower;
mod messages;
mod parse;
mod questions;
mod source_lines;
pub mod spelling;
mod toolchain;
mod usage;

pub use allocations::stays_in_allocations;
pub use built_ins::turns_on_built_ins;
pub use facts::Facts;
pub use failure::{Failure, Trouble};
pub use find::{HOW_TO_GET_IREE, IREE_DIR};
pub use install::{install, install_runner, wheel_of};
pub use lower::{
    Code, Compilable, Compiled, Configuration, KERNEL, Lowered, holds_kernel, is_whole_op,
};
pub use messages::{Message, messages};
pub use parse::Parsed;
pub use questions::{Question, Reply, TileFit};
pub use spelling::PINNED_RELEASE;
pub use toolchain::Toolchain;
pub use usage::Usage;
