//! Atomics, which take effect lane by lane and wave by wave, in the order in which those are run.
//!
//! That is one of the orders that the hardware may choose. Sums, maxima and the like come to the same in any
//! other. Where the order could matter, the run says so, and is no pass.

use std::collections::HashMap;

use super::{Memory, Request, Space, in_buffer};
use crate::byte::Byte;
use crate::instruction::Atomic;
use crate::{FaultKind, Unmodelled, Workgroup};

/// What one lane's atomic reads or writes, from its lowest byte.
pub(crate) type Number<B> = [B; 8];

/// By space and address.
pub(super) type Contenders = HashMap<(Space, u64), Contention>;

/// The atomics that nothing orders, on one address.
#[derive(Clone, Copy)]
pub(super) struct Contention {
    /// The wave and the lane of the first, and its kind.
    thread: (usize, usize),
    kind: Option<&'static str>,
    has_several_threads: bool,
    /// Whether all are of one kind whose order does not matter.
    commutes: bool,
}

/// Those of a whole launch.
pub(crate) struct Atomics<B> {
    /// By address in global memory, what the last workgroup left.
    left: HashMap<u64, Left<B>>,
    /// Whether several workgroups updated one address.
    pub are_shared: bool,
    /// Whether a wave got an old value, by which it could have waited for another.
    pub gave_old_values: bool,
    /// Whether unordered ones on one address were of several kinds, or of none.
    have_clashed: bool,
    /// Whether several threads ran a loop of exchanges on one address, and whether any used what such a loop found.
    is_loop_contended: bool,
    is_loop_used: bool,
}

struct Left<B> {
    workgroup: [u32; 3],
    bytes: Vec<B>,
    kind: Option<&'static str>,
}

impl<B> Default for Atomics<B> {
    fn default() -> Self {
        Self {
            left: HashMap::new(),
            are_shared: false,
            gave_old_values: false,
            have_clashed: false,
            is_loop_contended: false,
            is_loop_used: false,
        }
    }
}

impl<B: Byte> Atomics<B> {
    pub(crate) fn order_matters(&self) -> bool {
        self.have_clashed || self.is_loop_contended && self.is_loop_used
    }

    /// Gives each workgroup the last value of the addresses that it shares with later ones.
    pub(crate) fn settle(&self, workgroups: &mut [Workgroup<B>]) {
        if !self.are_shared {
            return;
        }
        let mut last = HashMap::new();
        for (address, left) in &self.left {
            last.extend((*address..).map(in_buffer).zip(&left.bytes));
        }
        for run in workgroups.iter_mut().flat_map(|it| &mut it.written) {
            for (byte, offset) in run.bytes.iter_mut().zip(run.offset..) {
                *byte = last.get(&(run.buffer, offset)).map_or(*byte, |last| **last);
            }
        }
    }
}

impl<B: Byte> Memory<'_, '_, B> {
    /// Puts what `change` makes of a lane's bytes in their place, and returns the old ones. Out of
    /// bounds, those are zeros.
    pub(crate) fn update(
        &mut self,
        request: &Request,
        lane: usize,
        atomic: &Atomic,
        change: impl FnOnce(Number<B>) -> Number<B>,
    ) -> Result<Number<B>, Unmodelled> {
        let (space, address, count) = (request.space, request.addresses[lane], request.bytes);
        let mut old = [B::ZERO; 8];
        let length = self.bytes_from(space, address).min(request.unguarded(lane) as u64) as usize;
        if length < count {
            self.judge_write(request, lane, length);
            return Ok(old);
        } else if space == Space::Scratch || !address.is_multiple_of(count as u64) {
            return Err(Unmodelled("an atomic in scratch, or one that is not aligned".into()));
        }
        self.note_contention(request, lane, atomic);
        let of_others = self.left_by_another_workgroup(space, address, atomic);

        let (number, start) = space.page_of(address);
        let (page, horizon) = self.page(space, number);
        let is_unwritten =
            space == Space::Workgroup && !page.history.is_written(start..start + count);
        let bytes = &mut page.bytes.for_writing()[start..][..count];
        old[..count]
            .copy_from_slice(of_others.as_deref().filter(|it| it.len() == count).unwrap_or(bytes));
        let new = change(old);
        bytes.copy_from_slice(&new[..count]);
        for clash in page.history.update(start..start + count, &request.by, horizon) {
            self.report_clash(request, number, &clash);
        }
        if is_unwritten && atomic.needs_old_value() {
            self.report(FaultKind::UninitializedRead, request, address);
        }
        if space == Space::Global {
            let left =
                Left { workgroup: self.workgroup, bytes: new[..count].into(), kind: atomic.kind };
            if self.global.atomics.left.insert(address, left).is_none() {
                self.global.meter.add(size_of::<Left<B>>() + size_of::<Number<B>>());
            }
        }
        Ok(old)
    }

    pub(crate) fn note_use_of_old_value(&mut self) {
        self.global.atomics.is_loop_used = true;
        self.global.atomics.gave_old_values = true;
    }

    fn note_contention(&mut self, request: &Request, lane: usize, atomic: &Atomic) {
        let (thread, kind) = ((request.by.wave, lane), atomic.kind);
        let first = Contention { thread, kind, has_several_threads: false, commutes: true };
        let all = self.contenders.entry((request.space, request.addresses[lane])).or_insert(first);
        all.has_several_threads |= all.thread != thread;
        all.commutes &= kind.is_some() && all.kind == kind;
        let atomics = &mut self.global.atomics;
        atomics.have_clashed |= all.has_several_threads && !all.commutes;
        atomics.is_loop_contended |= all.has_several_threads && atomic.is_of_a_loop();
        atomics.gave_old_values |= kind.is_none() && atomic.result.is_some();
    }

    fn left_by_another_workgroup(
        &mut self,
        space: Space,
        address: u64,
        atomic: &Atomic,
    ) -> Option<Vec<B>> {
        let atomics = &mut self.global.atomics;
        let left = atomics.left.get(&address);
        let left = left.filter(|it| space == Space::Global && it.workgroup != self.workgroup)?;
        atomics.are_shared = true;
        atomics.have_clashed |= atomic.kind.is_none() || left.kind != atomic.kind;
        atomics.is_loop_contended |= atomic.is_of_a_loop();
        Some(left.bytes.clone())
    }
}
