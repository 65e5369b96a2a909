//! Follows the bytes that a load should not have read, to see whether anything depends on them.
//!
//! Beside a register that has such bytes is what it would hold had they been inverted. Arithmetic
//! on it is done for both, so a select, a mask or a shift that drops them also clears the suspicion.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::registers::{Lanes, Registers, Scalars, blend};
use crate::bits::set_bits;
use crate::instruction::{Condition, EXEC, Instruction, Op, Register, Span};
use crate::{Fault, FaultKind};

struct Suspect<T> {
    /// The bits that would differ.
    difference: T,
    /// Of the load.
    fault: Rc<Fault>,
}

#[derive(Default)]
pub(crate) struct Suspects {
    vectors: BTreeMap<usize, Suspect<Lanes>>,
    scalars: Option<Box<Suspect<Scalars>>>,
}

impl Suspects {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.vectors.is_empty() && self.scalars.is_none()
    }

    /// The fault of the load that any of these bits depend on.
    pub(crate) fn fault_in<'a>(
        &self,
        spans: impl IntoIterator<Item = &'a Span>,
        lanes: u64,
    ) -> Option<&Rc<Fault>> {
        spans.into_iter().find_map(|span| match span.first {
            Register::Scalar(first) => {
                let Suspect { difference, fault } = &**self.scalars.as_ref()?;
                difference.words[first..][..span.count].iter().any(|it| *it != 0).then_some(fault)
            }
            Register::Vector(_) => self.vectors.range(span.vectors()).find_map(|(_, suspect)| {
                let differs = set_bits(lanes).any(|lane| suspect.difference[lane] & span.bits != 0);
                differs.then_some(&suspect.fault)
            }),
        })
    }

    /// The fault of the load that a branch depends on.
    pub(crate) fn fault_in_branch(
        &self,
        instruction: &Instruction,
        condition: Condition,
    ) -> Option<&Rc<Fault>> {
        let fault = match condition {
            Condition::Scc(_) => self.fault_in_scc(),
            _ => self.fault_in(&instruction.reads, 0),
        };
        fault.filter(|fault| may_not_steer(fault))
    }

    fn fault_in_scc(&self) -> Option<&Rc<Fault>> {
        self.scalars.as_ref().filter(|it| it.difference.scc).map(|it| &it.fault)
    }

    /// A load has set these bits of these lanes.
    pub(crate) fn load(
        &mut self,
        register: usize,
        lanes: u64,
        bits: u32,
        unsound: Option<(Lanes, &Rc<Fault>)>,
    ) {
        let old = self.vectors.remove(&register);
        let mut difference = old.as_ref().map_or([0; 64], |old| old.difference);
        blend(&mut difference, &unsound.map_or([0; 64], |it| it.0), lanes, bits);
        if let Some(fault) = unsound.map(|it| Rc::clone(it.1)).or(old.map(|old| old.fault)) {
            self.set_vector(register, difference, fault);
        }
    }

    /// A load has set the scalar registers from `first` on, with these bits unsound.
    pub(crate) fn load_scalars(&mut self, first: usize, unsound: &[u32], fault: Option<Rc<Fault>>) {
        let old = self.scalars.take();
        let mut difference = old.as_ref().map_or(Scalars::ZERO, |old| old.difference);
        difference.words[first..][..unsound.len()].copy_from_slice(unsound);
        if let Some(fault) = fault.or(old.map(|old| old.fault)) {
            self.set_scalars(difference, fault);
        }
    }

    fn set_vector(&mut self, register: usize, difference: Lanes, fault: Rc<Fault>) {
        if difference == [0; 64] {
            self.vectors.remove(&register);
        } else {
            self.vectors.insert(register, Suspect { difference, fault });
        }
    }

    fn set_scalars(&mut self, difference: Scalars, fault: Rc<Fault>) {
        self.scalars =
            (difference != Scalars::ZERO).then(|| Box::new(Suspect { difference, fault }));
    }

    /// Runs an instruction that uses only registers. Gives the fault if EXEC comes to depend on it.
    pub(crate) fn run(
        &mut self,
        instruction: &Instruction,
        registers: &mut Registers,
        mut execute: impl FnMut(&mut Registers),
    ) -> Option<Rc<Fault>> {
        let spans = || instruction.reads.iter().chain(&instruction.writes);
        let is_scalar = matches!(instruction.op, Op::Scalar(_) | Op::SaveExec { .. });
        let in_scc = if is_scalar { self.fault_in_scc() } else { None };
        let Some(fault) = self.fault_in(spans(), u64::MAX).or(in_scc).cloned() else {
            execute(registers);
            return None;
        };
        let before = BTreeMap::from_iter(
            spans().flat_map(Span::vectors).map(|it| (it, registers.vectors[it])),
        );
        let scalars_before = registers.scalars;
        for (register, lanes) in &before {
            if let Some(suspect) = self.vectors.get(register) {
                registers.vectors[*register] = exclusive_or(lanes, &suspect.difference);
            }
        }
        if let Some(suspect) = &self.scalars {
            registers.scalars = difference_of(&scalars_before, &suspect.difference);
        }
        execute(registers);

        let written = instruction.writes.iter().flat_map(Span::vectors);
        let otherwise = Vec::from_iter(written.map(|it| (it, registers.vectors[it])));
        let scalars_otherwise = std::mem::replace(&mut registers.scalars, scalars_before);
        before.into_iter().for_each(|(register, lanes)| registers.vectors[register] = lanes);
        execute(registers);

        for (register, lanes) in otherwise {
            let mut difference = exclusive_or(&lanes, &registers.vectors[register]);
            difference[registers.target.lanes..].fill(0);
            self.set_vector(register, difference, Rc::clone(&fault));
        }
        let mut difference = difference_of(&scalars_otherwise, &registers.scalars);
        let steers = difference.words[EXEC..][..2] != [0, 0];
        difference.words[EXEC..].fill(0);
        self.set_scalars(difference, Rc::clone(&fault));
        (steers && may_not_steer(&fault)).then_some(fault)
    }
}

/// A lane that is masked off in the end may well branch on the zero that a guard gave it.
fn may_not_steer(fault: &Fault) -> bool {
    fault.kind != FaultKind::GuardedOutOfBounds
}

fn difference_of(a: &Scalars, b: &Scalars) -> Scalars {
    Scalars { words: exclusive_or(&a.words, &b.words), scc: a.scc != b.scc }
}

fn exclusive_or<const N: usize>(a: &[u32; N], b: &[u32; N]) -> [u32; N] {
    std::array::from_fn(|index| a[index] ^ b[index])
}
