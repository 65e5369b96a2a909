//! What a run did.

use crate::{Fault, Loss, Place, Unmodelled};

#[derive(Debug)]
pub struct Outcome<B = u8> {
    /// The workgroups that ran to their end, in the order of the launch.
    pub workgroups: Vec<Workgroup<B>>,
    /// The first of each kind. Those that came before a stop are kept.
    pub faults: Vec<Fault>,
    /// Why the other workgroups did not end, if any did not.
    pub stop: Option<Stop>,
    pub counts: Counts,
    /// Whether several workgroups updated one address atomically. Each then has its last value.
    pub has_shared_results: bool,
}

impl<B> Outcome<B> {
    /// The same, with zeros for what was written. Adjacent runs are joined, under the place of the first.
    pub fn into_outline(self) -> Outcome {
        let are_adjacent = |a: &Written<B>, b: &Written<B>| {
            a.buffer == b.buffer && a.offset + a.bytes.len() as u64 == b.offset
        };
        let joined = |runs: &[Written<B>]| {
            let Written { buffer, offset, place, .. } = runs[0];
            Written {
                buffer,
                offset,
                bytes: vec![0; runs.iter().map(|run| run.bytes.len()).sum()],
                place,
            }
        };
        let workgroup = |Workgroup { id, written }| Workgroup {
            id,
            written: written.chunk_by(are_adjacent).map(joined).collect(),
        };
        let Self { workgroups, faults, stop, counts, has_shared_results } = self;
        Outcome {
            workgroups: workgroups.into_iter().map(workgroup).collect(),
            faults,
            stop,
            counts,
            has_shared_results,
        }
    }
}

impl<B> Default for Outcome<B> {
    fn default() -> Self {
        Self {
            workgroups: Vec::new(),
            faults: Vec::new(),
            stop: None,
            counts: Counts::default(),
            has_shared_results: false,
        }
    }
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
    /// A run on symbols cannot tell what happens next.
    Lost(Loss),
}

#[derive(Debug)]
pub struct Workgroup<B = u8> {
    pub id: [u32; 3],
    /// What it left in global memory, by buffer and then by offset. No two overlap.
    pub written: Vec<Written<B>>,
}

/// Adjacent bytes, which one instruction of the code was the last to store.
#[derive(Debug)]
pub struct Written<B = u8> {
    pub buffer: usize,
    pub offset: u64,
    pub bytes: Vec<B>,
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
    /// Those of the instructions that wait for loads or stores, and that wait at a barrier.
    pub waits: u64,
    pub barriers: u64,
}
