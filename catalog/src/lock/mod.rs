//! `ukembed.lock`: the record that lets a build go without IREE.

mod claim;
mod contents;
pub(crate) mod format;
mod standing;
mod verdict;

pub use claim::{Claim, Unchecked};
pub use contents::{Contents, object_digest};
pub use format::{LOCK, Lock, VERSION};
pub use standing::{RENEW, Standing, UKEMBED, note, path_of_lock};
pub use verdict::{Verdict, sole_verdict};
