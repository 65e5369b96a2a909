//! Verifies a selection of MLIR files, and keeps a record of what was done and what was found.
//!
//! The stages are `parse` and `lit`, `check`, and `cases`, which compiles and runs. Each
//! writes into a record, and every verdict is computed from that. `stages` puts them in order.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod bytecode;
pub mod cache;
pub mod cases;
pub mod check;
pub mod cost;
pub mod coverage;
pub mod encoding;
pub mod flags;
pub mod linked;
pub mod lit;
mod locked;
mod options;
mod other_release;
mod parse;
mod prepare;
mod reach;
pub mod record;
mod scope;
pub mod session;
pub mod spec;
pub mod stages;
mod verification;

pub use bytecode::bytecode;
pub use cases::Runner;
pub use locked::verify_unless_locked;
pub use options::{Options, Progress, RAISE_TIMEOUT};
pub use prepare::prepare;
pub use session::{describe_toolchain, install, install_runner};
pub use stages::verify;
pub use verification::Verification;
