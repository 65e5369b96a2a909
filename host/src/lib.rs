//! The machine that ukembed runs on: its environment, processes, parallel jobs and output files.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod background;
pub mod env;
mod error;
pub mod file_clock;
mod interrupt;
pub mod jobs;
pub mod output;
pub mod process;
#[cfg(feature = "tools")]
pub mod script;
mod temporary;
mod text;
pub mod trace;
mod turn;

pub use error::{Error, Result};
pub use temporary::{Reservation, Scratch};
pub use text::{join, printable};
