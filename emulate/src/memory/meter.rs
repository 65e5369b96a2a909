//! Counting the memory that a run holds, so that it stops before the machine's is full.

use std::cell::Cell;
use std::rc::Rc;

/// The most that one run holds of its buffers, and of who touched which of their bytes.
pub const MOST_MEMORY: u64 = 1 << 30;

/// One owner's share of a run's total. Dropping it gives that back.
#[derive(Default)]
pub(super) struct Meter {
    total: Rc<Cell<u64>>,
    own: u64,
}

impl Meter {
    /// For another owner in the same run.
    pub(super) fn share(&self) -> Self {
        Self { total: Rc::clone(&self.total), own: 0 }
    }

    pub(super) fn add(&mut self, bytes: usize) {
        self.own += bytes as u64;
        self.total.set(self.total.get() + bytes as u64);
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.total.get() > MOST_MEMORY
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.total.set(self.total.get() - self.own);
    }
}
