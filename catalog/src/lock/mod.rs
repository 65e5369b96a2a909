//! `ukembed.lock`: the record that lets a build go without IREE.

mod contents;
mod format;
#[cfg(feature = "cli")]
mod settings;
mod standing;
mod verdict;

pub use contents::Contents;
pub use format::{LOCK, Lock};
#[cfg(feature = "cli")]
pub use settings::Settings;
pub use standing::{RENEW, Standing, UKEMBED, Unchecked, note, path_of_lock};
pub use verdict::sole_verdict;
