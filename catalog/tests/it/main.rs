//! What a lock is worth to a build. These tests write their own locks, so they need no IREE.

mod claim;
mod locked;
mod standing;
