//! Follows the bytes that a load should not have read, to see whether anything depends on them.
//!
//! Beside a register that has such bytes is what it would hold had they been inverted. Arithmetic
//! on it is done for both, so a select, a mask or a shift that drops them also clears the suspicion.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::registers::{Lanes, Registers, blend};
use crate::Fault;
use crate::bits::set_bits;
use crate::instruction::{CrossLane, Instruction, Op, Span};

struct Suspect {
    /// The bits that would differ.
    difference: Lanes,
    /// Of the load.
    fault: Rc<Fault>,
}

/// By vector register.
#[derive(Default)]
pub(crate) struct Suspects(BTreeMap<usize, Suspect>);

impl Suspects {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The fault of the load that any of these bits depend on.
    pub(crate) fn fault_in(&self, spans: &[Span], lanes: u64) -> Option<&Fault> {
        spans.iter().find_map(|span| {
            let mut suspects = self.0.range(span.vectors()).map(|(_, suspect)| suspect);
            let differs =
                |it: &&Suspect| set_bits(lanes).any(|lane| it.difference[lane] & span.bits != 0);
            suspects.find(differs).map(|suspect| &*suspect.fault)
        })
    }

    /// A load has set these bits of these lanes.
    pub(crate) fn load(
        &mut self,
        register: usize,
        lanes: u64,
        bits: u32,
        unsound: Option<(Lanes, &Rc<Fault>)>,
    ) {
        let old = self.0.remove(&register);
        let mut difference = old.as_ref().map_or([0; 64], |old| old.difference);
        blend(&mut difference, &unsound.map_or([0; 64], |it| it.0), lanes, bits);
        if let Some(fault) = unsound.map(|it| Rc::clone(it.1)).or(old.map(|old| old.fault)) {
            self.set(register, difference, fault);
        }
    }

    fn set(&mut self, register: usize, difference: Lanes, fault: Rc<Fault>) {
        if difference == [0; 64] {
            self.0.remove(&register);
        } else {
            self.0.insert(register, Suspect { difference, fault });
        }
    }

    /// Runs an instruction that uses only registers. Scalar ones are not followed, so it gives the
    /// fault if a suspect value is moved to one.
    pub(crate) fn run(
        &mut self,
        instruction: &Instruction,
        registers: &mut Registers,
        mut execute: impl FnMut(&mut Registers),
    ) -> Option<Rc<Fault>> {
        let used = || instruction.reads.iter().chain(&instruction.writes).flat_map(Span::vectors);
        let Some(suspect) = used().find_map(|register| self.0.get(&register)) else {
            execute(registers);
            return None;
        };
        let fault = Rc::clone(&suspect.fault);
        let before: BTreeMap<_, _> = used().map(|it| (it, registers.vectors[it])).collect();
        let scalars_before = registers.scalars;
        for (register, lanes) in &before {
            if let Some(suspect) = self.0.get(register) {
                registers.vectors[*register] = exclusive_or(lanes, &suspect.difference);
            }
        }
        execute(registers);

        let written = instruction.writes.iter().flat_map(Span::vectors);
        let otherwise: Vec<_> = written.map(|it| (it, registers.vectors[it])).collect();
        let scalars_otherwise = std::mem::replace(&mut registers.scalars, scalars_before);
        before.into_iter().for_each(|(register, lanes)| registers.vectors[register] = lanes);
        execute(registers);

        for (register, lanes) in otherwise {
            let mut difference = exclusive_or(&lanes, &registers.vectors[register]);
            difference[registers.target.lanes..].fill(0);
            self.set(register, difference, Rc::clone(&fault));
        }
        let reads_lane = matches!(instruction.op, Op::CrossLane(CrossLane::ReadLane { .. }));
        (reads_lane && scalars_otherwise != registers.scalars).then_some(fault)
    }
}

fn exclusive_or(a: &Lanes, b: &Lanes) -> Lanes {
    std::array::from_fn(|lane| a[lane] ^ b[lane])
}
