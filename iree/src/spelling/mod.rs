//! The names, flags and messages that depend on IREE's release. Each stands here, once.
//!
//! Where releases differ, the newest spelling comes first.

mod flags;
mod messages;
mod ops;
mod releases;
mod vocabulary;

pub use {flags::*, messages::*, ops::*, releases::*, vocabulary::*};
