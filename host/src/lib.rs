//! The machine that ukembed runs on: its environment, processes, parallel jobs and output files.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

pub mod env;
mod error;
pub mod jobs;
pub mod output;
pub mod process;
pub mod script;

pub use error::{Error, Result};
