//! What a run did.

use crate::{Fault, Place, Unmodelled};

#[derive(Debug, Default)]
pub struct Outcome {
    /// The workgroups that ran to their end, in the order of the launch.
    pub workgroups: Vec<Workgroup>,
    /// The first of each kind. Those that came before a stop are kept.
    pub faults: Vec<Fault>,
    /// Why the other workgroups did not end, if any did not.
    pub stop: Option<Stop>,
    pub counts: Counts,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Unmodelled(Unmodelled),
    /// One of the faults left no way to go on, such as a barrier that never opens.
    Fault,
    /// [`Invocation::should_stop`](crate::Invocation::should_stop) said so.
    Asked,
    /// It would hold more than [`MOST_MEMORY`](crate::MOST_MEMORY).
    OutOfMemory,
}

#[derive(Debug)]
pub struct Workgroup {
    pub id: [u32; 3],
    /// What it left in global memory, by buffer and then by offset. No two overlap.
    pub written: Vec<Written>,
}

/// Adjacent bytes, which one instruction of the code was the last to store.
#[derive(Debug)]
pub struct Written {
    pub buffer: usize,
    pub offset: u64,
    pub bytes: Vec<u8>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// One for each instruction that a wave executed.
    pub instructions: u64,
    /// Those of them that are matrix instructions.
    pub matrix_instructions: u64,
    /// The products that matrix instructions computed.
    pub multiplications: u64,
}
