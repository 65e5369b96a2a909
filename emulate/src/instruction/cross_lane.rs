//! Moves between lanes.

use super::Source;

/// DPP: each lane takes its operand from another.
pub(crate) struct Shuffle {
    pub from: [Option<u8>; 64],
    /// Only these lanes can be written.
    pub lanes: u64,
    /// A lane with no source reads zero. Otherwise it is not written.
    pub reads_zero: bool,
    pub reads_inactive: bool,
}

/// Registers are given by number. All are vector registers but the one that `ReadLane` writes.
pub(crate) enum CrossLane {
    /// With no lane given, the first active one.
    ReadLane { to: usize, from: usize, lane: Option<Source> },
    /// Sets one lane, active or not.
    WriteLane { to: usize, value: Source, lane: Source },
    /// In each two runs of `run` lanes, the second of one register and the first of the other.
    Swap { first: usize, second: usize, run: usize },
    /// Each active lane takes the value of the lane that the pattern gives it.
    Permute { to: usize, from: usize, pattern: Pattern, inactive: Inactive },
}

impl CrossLane {
    /// Whether the hardware of workgroup memory does it, so that its result must be waited for.
    pub(crate) fn is_queued(&self) -> bool {
        use Pattern::{Gather, Scatter, Swizzle};
        matches!(self, Self::Permute { pattern: Swizzle(_) | Gather { .. } | Scatter { .. }, .. })
    }
}

pub(crate) enum Pattern {
    /// From the lane that is 32 away.
    OtherHalf,
    /// From a lane's own row of 16, or from the row beside it. Two scalars hold 4 bits for each.
    Row { selectors: [Source; 2], crosses: bool },
    /// The same, with each lane's choice in a vector register.
    RowByLane { selector: usize, crosses: bool },
    /// The source of each lane of 32.
    Swizzle([u8; 32]),
    /// Each lane names its source, as four times a lane of its group.
    Gather { address: usize, offset: u32, group: usize },
    /// Each lane names its destination.
    Scatter { address: usize, offset: u32, group: usize },
}

/// What a lane gets from a source lane that is not active.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inactive {
    Value,
    Zero,
    Nothing,
}
