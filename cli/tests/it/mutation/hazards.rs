//! Whether any path through a listing lacks a wait or a barrier. It knows no values, so it takes
//! both sides of every branch, and takes any two accesses of one memory to be of the same bytes.

use super::listing::{Access, Effect, Instruction, Listing, Queue};
use std::collections::HashSet;

/// No counter goes higher, and a wave stalls until there is room.
const QUEUE_LENGTH: usize = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    RegisterStillLoading,
    /// A read and a write of workgroup memory, with no barrier that the first finished before.
    WorkgroupRace,
    /// Global memory is used after a barrier that a store did not finish before.
    GlobalRace,
    UnpairedBarrier,
}

/// What a wave has under way at some point of a path.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Wave {
    next: usize,
    /// For each queue, the indexes of the instructions in it, the oldest first.
    queues: [Vec<usize>; 4],
    /// Accesses that other waves cannot yet count on being over.
    unordered: Accesses,
    /// Between a barrier's signal and its wait, what will be unordered after it.
    signalled: Option<Accesses>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Accesses {
    workgroup_read: bool,
    workgroup_write: bool,
    /// Only one that a barrier has left behind. Our lanes each store their own part of the result.
    global_write: bool,
}

/// A hazard on some path, and the line at which it shows.
pub fn find(listing: &Listing) -> Option<(Hazard, usize)> {
    let (mut paths, mut seen) = (vec![Wave::default()], HashSet::new());
    while let Some(mut wave) = paths.pop() {
        let instruction = &listing.instructions[wave.next];
        if let Err(hazard) = wave.execute(instruction, listing) {
            return Some((hazard, instruction.line));
        }
        match &instruction.effect {
            Effect::End => continue,
            Effect::Jump { label, is_conditional } => {
                let jumped = Wave { next: listing.index_of(label), ..wave.clone() };
                if seen.insert(jumped.clone()) {
                    paths.push(jumped);
                }
                if !is_conditional {
                    continue;
                }
            }
            _ => {}
        }
        paths.push(wave);
    }
    None
}

impl Wave {
    fn pending(&self) -> impl Iterator<Item = usize> {
        self.queues.iter().flatten().copied()
    }

    fn execute(&mut self, instruction: &Instruction, listing: &Listing) -> Result<(), Hazard> {
        if self.pending().any(|index| clashes(&listing.instructions[index], instruction)) {
            return Err(Hazard::RegisterStillLoading);
        }
        match &instruction.effect {
            Effect::Transfer(queue, access) => self.start(*queue, *access)?,
            Effect::Wait(limits) => {
                for (queue, limit) in limits {
                    self.wait(*queue, *limit);
                }
            }
            Effect::Barrier => self.unordered = self.unfinished(listing),
            Effect::BarrierSignal if self.signalled.is_some() => {
                return Err(Hazard::UnpairedBarrier);
            }
            Effect::BarrierSignal => self.signalled = Some(self.unfinished(listing)),
            Effect::BarrierWait => {
                self.unordered = self.signalled.take().ok_or(Hazard::UnpairedBarrier)?;
            }
            Effect::None | Effect::Jump { .. } | Effect::End => {}
        }
        self.next += 1;
        Ok(())
    }

    fn start(&mut self, queue: Queue, access: Access) -> Result<(), Hazard> {
        let Accesses { workgroup_read, workgroup_write, global_write } = self.unordered;
        match access {
            Access::ReadsWorkgroup if workgroup_write => return Err(Hazard::WorkgroupRace),
            Access::WritesWorkgroup if workgroup_read => return Err(Hazard::WorkgroupRace),
            Access::ReadsGlobal | Access::WritesGlobal if global_write => {
                return Err(Hazard::GlobalRace);
            }
            _ => {}
        }
        for accesses in [&mut self.unordered].into_iter().chain(&mut self.signalled) {
            accesses.workgroup_read |= access == Access::ReadsWorkgroup;
            accesses.workgroup_write |= access == Access::WritesWorkgroup;
        }
        self.queues[queue as usize].push(self.next);
        self.wait(queue, QUEUE_LENGTH);
        Ok(())
    }

    fn wait(&mut self, queue: Queue, limit: usize) {
        if queue != Queue::Scalar || limit == 0 {
            let pending = &mut self.queues[queue as usize];
            pending.drain(..pending.len().saturating_sub(limit));
        }
    }

    fn unfinished(&self, listing: &Listing) -> Accesses {
        let has = |wanted: Access| {
            let mut effects = self.pending().map(|index| &listing.instructions[index].effect);
            effects.any(|effect| matches!(effect, Effect::Transfer(_, access) if *access == wanted))
        };
        Accesses {
            workgroup_read: has(Access::ReadsWorkgroup),
            workgroup_write: has(Access::WritesWorkgroup),
            global_write: has(Access::WritesGlobal),
        }
    }
}

/// A load may overwrite what an earlier one is still loading only if it is sure to finish later.
fn clashes(pending: &Instruction, next: &Instruction) -> bool {
    let is_in_order = match (&pending.effect, &next.effect) {
        (Effect::Transfer(first, _), Effect::Transfer(second, _)) => {
            first == second && *first != Queue::Scalar
        }
        _ => false,
    };
    pending.loads.iter().any(|register| {
        next.uses.contains(register) || (next.loads.contains(register) && !is_in_order)
    })
}
