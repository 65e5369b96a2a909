//! Loads that were still pending at a barrier, followed until their registers are used or reused.
//!
//! Another wave's write can overtake such a load. That matters only if the value is used, and LLVM
//! hoists loads into waves that then branch past their only use.

use std::collections::BTreeSet;

use super::Operation;
use crate::Place;
use crate::instruction::{Instruction, Span};

#[derive(Default)]
pub(crate) struct Outstanding {
    /// One register of a load, with the load's place.
    registers: Vec<(usize, Place)>,
    used: BTreeSet<Place>,
}

impl Outstanding {
    pub(crate) fn follow(&mut self, loads: impl Iterator<Item = Operation>) {
        for load in loads {
            // A load into workgroup memory or a scalar register is not followed, so it counts as used.
            if load.destination.is_none_or(|span| span.vectors().is_empty()) {
                self.used.insert(load.place);
            }
            if self.used.contains(&load.place) {
                continue;
            }
            let registers = load.destination.iter().flat_map(Span::vectors);
            self.registers.extend(registers.map(|register| (register, load.place)));
        }
        self.registers.sort_unstable();
        self.registers.dedup();
    }

    /// To be told of each instruction before it is run.
    #[inline]
    pub(crate) fn observe(&mut self, instruction: &Instruction) {
        self.registers.retain(|(register, place)| {
            let has_it = |span: &Span| span.vectors().contains(register);
            if instruction.reads.iter().any(has_it) {
                self.used.insert(*place);
                return false;
            }
            !instruction.writes.iter().any(|span| has_it(span) && span.bits == u32::MAX)
        });
    }

    /// Whether the load at this place was pending at a barrier, and its value was then used.
    pub(crate) fn was_used(&self, place: Place) -> bool {
        self.used.contains(&place)
    }
}
