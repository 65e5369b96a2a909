//! `ukembed.lock`: the record that lets a build go without IREE.

#[cfg(feature = "cli")]
mod allowances;
mod claim;
mod contents;
mod format;
mod standing;
mod verdict;

#[cfg(feature = "cli")]
pub use allowances::allowances;
pub use claim::{Claim, Unchecked};
pub use contents::{Contents, object_digest};
pub use format::{LOCK, Lock, VERSION};
pub use standing::{RENEW, Standing, UKEMBED, note, path_of_lock};
pub use verdict::{Verdict, sole_verdict};
