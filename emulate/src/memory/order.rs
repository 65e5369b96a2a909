//! What orders the accesses of different waves.
//!
//! Each wave numbers its accesses. A barrier *releases* those that the wave had finished when it
//! signalled, and until then an access is *open*. Two open accesses by different waves clash if one
//! of them writes. What is open changes only at a barrier, and each wave has a record of its own,
//! so the order in which waves are run does not matter.

use std::ops::Range;

use crate::Place;

/// In a workgroup.
pub(crate) const MOST_WAVES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Write,
    /// A load from global memory straight into workgroup memory, or the write that ends it.
    Fetch,
    /// A read and a write in one, which clashes with every touch but its own kind.
    Atomic,
}

pub(super) const PLAIN_WRITES: [Touch; 2] = [Touch::Write, Touch::Fetch];
pub(super) const PLAIN_TOUCHES: [Touch; 3] = [Touch::Read, Touch::Write, Touch::Fetch];
pub(super) const WRITES: [Touch; 3] = [Touch::Write, Touch::Fetch, Touch::Atomic];
pub(super) const TOUCHES: [Touch; 4] = [Touch::Read, Touch::Write, Touch::Fetch, Touch::Atomic];

/// Something for each touch.
pub(crate) type ByTouch<T> = [T; TOUCHES.len()];

/// Where each wave stood when it signalled the last barrier that opened.
#[derive(Clone, Default)]
pub(super) struct Horizon {
    pub barriers: u64,
    /// By touch and wave, the number of the last access that is released.
    pub released: ByTouch<[u32; MOST_WAVES]>,
    /// By wave, the number of the last access that it had started.
    pub started: [u32; MOST_WAVES],
}

/// An access that is being made.
#[derive(Clone, Copy)]
pub(crate) struct Accessor {
    pub touch: Touch,
    pub wave: usize,
    pub place: Place,
    /// From 1.
    pub number: u32,
    /// This wave's fetches up to this number are finished.
    pub fetched: u32,
}

/// A wave's last access of one kind to a granule. Number 0 is none.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    pub number: u32,
    /// The place, and `SPECIAL`.
    detail: u32,
}

/// Writes of the same value do not race. To tell that in any order, a read has this if it saw only
/// its own wave's open write, and a write if its wave has open writes of more than one value.
const SPECIAL: u32 = 1 << 31;

impl Stamp {
    pub(super) fn new(by: &Accessor, is_special: bool) -> Self {
        Self { number: by.number, detail: by.place.0 as u32 | if is_special { SPECIAL } else { 0 } }
    }

    pub(super) fn is_special(self) -> bool {
        self.detail & SPECIAL != 0
    }

    pub(super) fn place(self) -> Place {
        Place((self.detail & !SPECIAL) as usize)
    }
}

/// The earlier access of two that clash.
pub(super) struct Clash {
    pub touch: Touch,
    pub wave: usize,
    pub place: Place,
    /// In the page.
    pub bytes: Range<usize>,
    /// Whether a wait is what it lacks, and not a barrier.
    pub is_pending: bool,
}
