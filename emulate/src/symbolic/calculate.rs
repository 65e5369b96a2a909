//! Running a row of the opcode table on cells. A lane whose operands are all known gets the row's own
//! result, and any other what the row's rule gives.

use super::cell::Cell;
use super::operand::{Operand, known};
use super::registers::Symbols;
use super::rule::Lane;
use super::to_bf16::NanTest;
use super::wiring::Wirings;
use crate::Place;
use crate::bits::set_bits;
use crate::byte::Byte;
use crate::execute::Workspace;
use crate::instruction::{Calculation, Destination, Op, Origin, Register, Rest, Source};
use crate::wave::{Registers, Shadow};

/// What a calculation gave, before any of it is written.
struct Calculated {
    /// Those that are to be written.
    lanes: u64,
    results: Vec<Operand>,
    /// Those of the lanes that are known.
    flags: u64,
    /// What stands for the flags, unless all are known.
    unknown_flags: Option<Cell>,
}

impl Symbols<'_> {
    #[inline]
    pub(super) fn arithmetic(
        &mut self,
        op: &Op,
        registers: &mut Registers,
        workspace: &mut Workspace,
        at: Place,
    ) {
        let (calculations, is_scalar) = match op {
            Op::Vector(calculations) => (&calculations[..], false),
            Op::Scalar(one) | Op::SaveExec { calculation: one, .. } => {
                (std::slice::from_ref(one), true)
            }
            _ => unreachable!("no other op is a row of the table"),
        };
        if calculations.iter().all(|it| self.is_on_numbers(it, registers)) {
            workspace.on_numbers(op, registers);
            calculations.iter().for_each(|it| self.set_results_known(it, is_scalar, registers));
            // Otherwise EXEC is lost, which ends the run.
            if let Op::SaveExec { saved, .. } = op {
                self.set_known(saved.field.span(saved.register));
            }
        } else if !self.run_in_bulk(calculations, registers) {
            let evaluate = |it| self.evaluate(it, is_scalar, registers, workspace, at);
            let all = Vec::from_iter(calculations.iter().map(evaluate));
            for (calculation, calculated) in calculations.iter().zip(all) {
                self.write(calculation, &calculated, is_scalar, registers);
            }
        }
    }

    /// Whether all that it reads is known, and so is all that it leaves in its destination.
    #[inline]
    fn is_on_numbers(&self, calculation: &Calculation, registers: &Registers) -> bool {
        let is_known = |source: &Source| match source.origin {
            Origin::Register(first) => self.is_known(source.field.span(first)),
            Origin::Mask(first) => self.is_known(registers.mask_span(first)),
            Origin::Scc => self.scc.is_none(),
            Origin::Constant(_) | Origin::LaneId => true,
        };
        let has_all_lanes =
            calculation.shuffle.is_none() && registers.exec() == registers.target.all_lanes();
        let leaves_known = |to: Destination| {
            matches!(to.register, Register::Scalar(_))
                || has_all_lanes && to.rest != Rest::Kept
                || self.is_known(to.field.span(to.register))
        };
        calculation.sources.iter().all(is_known) && calculation.destination.is_none_or(leaves_known)
    }

    #[inline]
    fn set_results_known(
        &mut self,
        calculation: &Calculation,
        is_scalar: bool,
        registers: &Registers,
    ) {
        calculation.destination.inspect(|to| self.set_known(to.field.span(to.register)));
        calculation.masks.iter().for_each(|first| self.set_known(registers.mask_span(*first)));
        if is_scalar && calculation.opcode.sets_flag {
            self.scc = None;
        }
    }

    fn evaluate(
        &mut self,
        calculation: &Calculation,
        is_scalar: bool,
        registers: &mut Registers,
        workspace: &mut Workspace,
        at: Place,
    ) -> Calculated {
        let Calculation { opcode, sources, adjustment, .. } = calculation;
        let count = if is_scalar { 1 } else { registers.target.lanes };
        for source in sources {
            if let Origin::Register(first) = source.origin {
                source.field.span(first).vectors().for_each(|it| self.renew_numbers(registers, it));
            }
        }
        let numbers = &mut workspace.arithmetic;
        let (lanes, flags) = numbers.evaluate(calculation, registers, 0, count);
        let lanes = if is_scalar { 1 } else { lanes };
        let results = Vec::from_iter(numbers.results[0][..count].iter().map(|it| known(*it)));
        let mut calculated =
            Calculated { lanes, results, flags: flags & lanes, unknown_flags: None };

        let first_lanes = lanes_of_first_source(calculation, registers);
        let rule = opcode.rule.filter(|_| adjustment.is_none());
        let mut wirings = Wirings::default();
        let mut nan_test = NanTest::of(rule);
        let mut operands = [known(0); 4];
        for lane in set_bits(lanes) {
            let mut is_known = true;
            for (index, (source, kind)) in sources.iter().zip(opcode.sources).enumerate() {
                let from = if index == 0 { first_lanes[lane] } else { Some(lane) };
                let unknown =
                    from.and_then(|from| self.unknown_operand(source, *kind, registers, from));
                is_known &= unknown.is_none();
                operands[index] = unknown.unwrap_or_else(|| known(numbers.inputs[index][lane]));
            }
            if is_known {
                continue;
            }
            let operands = &operands[..sources.len()];
            let own =
                Lane { algebra: self.algebra, opcode, operands, number: numbers.results[0][lane] };
            let as_step = rule.and_then(|rule| self.nan_tests.rounding(rule, &own, lane));
            let mut result = as_step
                .or_else(|| rule?.apply(&own, &mut wirings))
                .unwrap_or_else(|| [own.lost(); 8]);
            if self.algebra.trace.is_some() {
                self.algebra.recover(&mut result, &own, at);
            }
            calculated.results[lane] = result;
            calculated.results[lane].iter_mut().for_each(|cell| *cell = cell.met_at(at));
            if calculated.unknown_flags.is_none() {
                own.note_constants();
                calculated.unknown_flags = Some(own.lost());
            }
            if opcode.sets_flag {
                calculated.unknown_flags =
                    Some(Cell::lost_with(calculated.unknown_flags.iter().chain(&[own.lost()])));
                nan_test.iter_mut().for_each(|test| test.add(lane, &own));
            }
        }
        calculated.unknown_flags = calculated.unknown_flags.map(|lost| lost.met_at(at));
        if let (Some(test), Some(lost), false) = (nan_test, calculated.unknown_flags, is_scalar) {
            calculated.unknown_flags = Some(self.nan_tests.add(test, lost));
        }
        calculated
    }

    fn write(
        &mut self,
        calculation: &Calculation,
        calculated: &Calculated,
        is_scalar: bool,
        registers: &mut Registers,
    ) {
        let Calculated { lanes, ref results, flags, unknown_flags } = *calculated;
        if let Some(to) = calculation.destination {
            for part in 0..to.field.bits.div_ceil(32) as usize {
                match to.register {
                    Register::Scalar(first) => {
                        self.set_scalar(registers, first + part, results[0].as_chunks().0[part])
                    }
                    Register::Vector(first) => {
                        let bits = if to.rest == Rest::Kept { to.field.mask() } else { u32::MAX };
                        self.set_vector(registers, first + part, lanes, bits, |lane| {
                            placed(&results[lane], to, part)
                        });
                    }
                }
            }
        }
        for first in &calculation.masks {
            registers.set_mask(*first, flags);
            for part in 0..registers.mask_span(*first).count {
                self.scalars[first + part] =
                    unknown_flags.map(|cell| [Cell::of(cell.term(), part); 4]);
            }
        }
        if is_scalar && calculation.opcode.sets_flag {
            registers.scalars.scc = flags != 0;
            self.scc = unknown_flags;
        }
    }
}

/// For each lane, the one that it takes its first source from. With `None` it takes zero.
fn lanes_of_first_source(calculation: &Calculation, registers: &Registers) -> [Option<usize>; 64] {
    let mut numbers = std::array::from_fn(|lane| lane as u64 + 1);
    calculation.shuffle.as_ref().inspect(|it| _ = it.apply(&mut numbers, registers.exec()));
    numbers.map(|number| (number as usize).checked_sub(1))
}

/// What one register of a destination gets of a result.
#[inline]
fn placed(
    result: &Operand,
    Destination { field, rest, .. }: Destination,
    part: usize,
) -> [Cell; 4] {
    if field.bits >= 32 {
        return result.as_chunks().0[part];
    }
    let (first, count) = (field.shift as usize / 8, field.bits as usize / 8);
    let mut word = [Cell::ZERO; 4];
    word[first..][..count].copy_from_slice(&result[..count]);
    if rest == Rest::SignExtended {
        word[first + count..].fill(result[count - 1].sign());
    }
    word
}
