//! The parts of verification that need no IREE.

mod cache;
mod fingerprint;
