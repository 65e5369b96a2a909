//! `ukembed.lock`: the record that lets a build go without IREE.

mod contents;
mod format;
mod settings;

pub use contents::Contents;
pub use format::{LOCK, Lock};
pub use settings::Settings;
