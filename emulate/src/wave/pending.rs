//! The loads and stores that a wave has started, and that no wait has covered yet.
//!
//! Their data moves at once. What is kept here is what the hardware may not have done by now.

use std::collections::VecDeque;
use std::ops::Range;

use crate::Place;
use crate::instruction::{Register, SCALAR_REGISTERS, Span, VECTOR_REGISTERS};
use crate::memory::{Progress, Space, Touch};
use crate::target::Family;

/// What one counter counts. All but `Scalar` finish in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    /// `vmcnt`, or `loadcnt`. On CDNA, stores are here too.
    Load,
    /// `vscnt`, or `storecnt`.
    Store,
    /// `lgkmcnt`, or `dscnt`.
    Workgroup,
    /// `lgkmcnt`, or `kmcnt`. Where it shares a counter, its loads may all finish first, so they
    /// never help a wait to cover another's.
    Scalar,
}

/// What an operation does to which memory, if it uses any.
pub(crate) type Touched = Option<(Space, Touch)>;

#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub place: Place,
    /// Among the wave's accesses.
    pub number: u32,
    pub touch: Touched,
    pub destination: Option<Span>,
    pub lanes: u64,
}

pub(crate) struct Pending {
    family: Family,
    queues: [VecDeque<Operation>; 4],
    /// For each register, how many operations are still to write it.
    writers: [u16; SCALAR_REGISTERS + VECTOR_REGISTERS],
    /// The number of the last access.
    started: u32,
}

impl Pending {
    pub(crate) fn new(family: Family) -> Self {
        Self { family, queues: Default::default(), writers: [0; _], started: 0 }
    }

    pub(crate) fn next_number(&self) -> u32 {
        self.started.saturating_add(1)
    }

    pub(crate) fn start(&mut self, queue: Queue, operation: Operation) {
        self.started = operation.number;
        let queue =
            if queue == Queue::Store && self.family.is_gfx9() { Queue::Load } else { queue };
        if let Some(span) = operation.destination {
            self.writers[indices(span)].iter_mut().for_each(|count| *count += 1);
        }
        self.queues[queue as usize].push_back(operation);
        // A wave stalls when a counter is full, so the oldest is done once that many follow it.
        // Scalar loads give no such promise, and their limit only bounds the memory that they take.
        let capacity = match queue {
            Queue::Workgroup if self.family.is_gfx9() => 15,
            Queue::Load | Queue::Store | Queue::Workgroup => 63,
            Queue::Scalar => 1024,
        };
        self.finish_until(queue, capacity);
    }

    pub(crate) fn wait(&mut self, queue: Queue, left: usize) {
        if queue != Queue::Scalar || left == 0 {
            self.finish_until(queue, left);
        }
    }

    fn finish_until(&mut self, queue: Queue, left: usize) {
        let queue = &mut self.queues[queue as usize];
        while queue.len() > left {
            if let Some(Operation { destination: Some(span), .. }) = queue.pop_front() {
                self.writers[indices(span)].iter_mut().for_each(|count| *count -= 1);
            }
        }
    }

    #[inline]
    pub(crate) fn is_busy(&self, span: Span) -> bool {
        self.writers[indices(span)].iter().any(|count| *count != 0)
    }

    /// An operation that is still to write any of these bits. Those in the queue that a later load
    /// `follows` are passed over, if they are sure to write before it.
    pub(crate) fn writer(
        &self,
        span: Span,
        lanes: u64,
        follows: Option<Queue>,
    ) -> Option<Operation> {
        let is_ordered = |queue: &Queue| match queue {
            Queue::Workgroup => true,
            Queue::Load => !self.family.is_gfx12(),
            Queue::Store | Queue::Scalar => false,
        };
        let skipped = follows.filter(is_ordered).map(|queue| queue as usize);
        let queues = self.queues.iter().enumerate().filter(|(index, _)| Some(*index) != skipped);
        let lanes = if matches!(span.first, Register::Scalar(_)) { u64::MAX } else { lanes };
        let used = indices(span);
        let overlaps = |written: Span| {
            let Range { start, end } = indices(written);
            start < used.end && used.start < end && written.bits & span.bits != 0
        };
        let mut operations = queues.flat_map(|(_, queue)| queue);
        operations.find(|it| it.lanes & lanes != 0 && it.destination.is_some_and(overlaps)).copied()
    }

    /// The number of the last access before any pending one that has such a touch.
    fn finished(&self, queues: &[Queue], touches: &[(Space, Touch)]) -> u32 {
        let is_wanted =
            |operation: &&Operation| operation.touch.is_some_and(|it| touches.contains(&it));
        let oldest =
            queues.iter().filter_map(|queue| self.queues[*queue as usize].iter().find(is_wanted));
        oldest.map(|operation| operation.number - 1).min().unwrap_or(self.started)
    }

    pub(crate) fn fetched(&self) -> u32 {
        self.finished(&[Queue::Load], &[(Space::Workgroup, Touch::Fetch)])
    }

    pub(crate) fn progress(&self) -> Progress {
        use {
            Space::Global, Space::Workgroup, Touch::Atomic, Touch::Fetch, Touch::Read, Touch::Write,
        };
        let in_workgroup = |touch| self.finished(&[Queue::Workgroup], &[(Workgroup, touch)]);
        let read = self.finished(&[Queue::Load], &[(Global, Read), (Workgroup, Fetch)]);
        let changed = |touch| self.finished(&[Queue::Load, Queue::Store], &[(Global, touch)]);
        Progress {
            started: self.started,
            in_workgroup: [
                in_workgroup(Read),
                in_workgroup(Write),
                self.fetched(),
                in_workgroup(Atomic),
            ],
            in_global: [read, changed(Write), self.started, changed(Atomic)],
        }
    }

    /// A wave ends only when all of its accesses are finished.
    pub(crate) fn progress_at_end(&self) -> Progress {
        let started = self.started;
        Progress { started, in_workgroup: [started; _], in_global: [started; _] }
    }
}

/// Into one list of the scalar registers and then the vector ones.
#[inline]
fn indices(span: Span) -> Range<usize> {
    let first = match span.first {
        Register::Scalar(first) => first,
        Register::Vector(first) => SCALAR_REGISTERS + first,
    };
    first..first + span.count
}
