//! Runs a row of the opcode table on its operands.

use crate::Format;
use crate::bits::set_bits;
use crate::instruction::{Adjustment, Calculation, Shuffle};
use crate::opcodes::{Inputs, Type};
use crate::wave::Registers;

pub(crate) struct Workspace {
    pub inputs: Inputs,
    /// For each calculation of an instruction.
    pub results: [[u64; 64]; 2],
}

impl Default for Workspace {
    fn default() -> Self {
        Self { inputs: [[0; 64]; 4], results: [[0; 64]; 2] }
    }
}

impl Workspace {
    pub(super) fn scalar(&mut self, calculation: &Calculation, registers: &mut Registers) {
        let (_, flags) = self.evaluate(calculation, registers, 0, 1);
        if let Some(destination) = &calculation.destination {
            registers.write(destination, &self.results[0], 0);
        }
        if calculation.opcode.sets_flag {
            registers.scalars.scc = flags != 0;
        }
    }

    pub(super) fn vector(&mut self, calculations: &[Calculation], registers: &mut Registers) {
        let (mut lanes, mut flags) = ([0; 2], [0; 2]);
        for (index, calculation) in calculations.iter().enumerate() {
            (lanes[index], flags[index]) =
                self.evaluate(calculation, registers, index, registers.target.lanes);
        }
        for (index, calculation) in calculations.iter().enumerate() {
            if let Some(destination) = &calculation.destination {
                registers.write(destination, &self.results[index], lanes[index]);
            }
            for mask in &calculation.masks {
                registers.set_mask(*mask, flags[index] & lanes[index]);
            }
        }
    }

    /// Fills the inputs, and the results at `index`, for so many lanes. Gives the lanes that are to be
    /// written, and the flags.
    #[inline]
    pub(crate) fn evaluate(
        &mut self,
        calculation: &Calculation,
        registers: &Registers,
        index: usize,
        count: usize,
    ) -> (u64, u64) {
        self.read(calculation, registers, count);
        let mut lanes = registers.exec();
        if let Some(shuffle) = &calculation.shuffle {
            lanes = shuffle.apply(&mut self.inputs[0], lanes);
        }
        (lanes, self.compute(calculation, registers, index, count))
    }

    #[inline]
    fn read(&mut self, calculation: &Calculation, registers: &Registers, count: usize) {
        for (source, values) in calculation.sources.iter().zip(&mut self.inputs) {
            registers.read(source, &mut values[..count]);
        }
        if registers.denormal_mode & 1 == 0 {
            let typed = calculation.opcode.sources.iter().zip(&mut self.inputs);
            typed.for_each(|(kind, values)| flush_denormals(Some(*kind), &mut values[..count]));
        }
    }

    /// Gives the flags.
    #[inline]
    fn compute(
        &mut self,
        calculation: &Calculation,
        registers: &Registers,
        index: usize,
        count: usize,
    ) -> u64 {
        let (opcode, results) = (calculation.opcode, &mut self.results[index][..count]);
        let flags = (opcode.compute)(&self.inputs, results);
        if let (Some(adjustment), Some(Type::Float(format))) =
            (calculation.adjustment, opcode.result)
        {
            let factor = if takes_factor(format, registers) { adjustment.factor } else { 1.0 };
            let adjustment = Adjustment { factor, ..adjustment };
            for bits in &mut *results {
                *bits = format.round(adjustment.apply(format.decode(*bits)));
            }
        }
        if registers.denormal_mode & 2 == 0 {
            flush_denormals(opcode.result, results);
        }
        flags
    }
}

/// Before RDNA 4, `mul:2` and its like are ignored in IEEE mode, and where denormal results are
/// kept. Those of f16 and f64 always are.
fn takes_factor(format: Format, registers: &Registers) -> bool {
    let flushes = format == Format::F32 && registers.denormal_mode & 2 == 0;
    registers.target.family.is_gfx12() || flushes && !registers.is_ieee_mode
}

fn flush_denormals(kind: Option<Type>, values: &mut [u64]) {
    if kind == Some(Type::Float(Format::F32)) {
        for bits in values.iter_mut().filter(|bits| **bits & 0x7f80_0000 == 0) {
            *bits &= 1 << 31;
        }
    }
}

impl Adjustment {
    fn apply(self, value: f64) -> f64 {
        match value * self.factor {
            scaled if !self.clamps => scaled,
            scaled if scaled > 0.0 => scaled.min(1.0),
            // A NaN too.
            _ => 0.0,
        }
    }
}

impl Shuffle {
    /// Gives the lanes that are to be written.
    pub(crate) fn apply(&self, values: &mut [u64; 64], exec: u64) -> u64 {
        let (before, mut lanes) = (*values, exec & self.lanes);
        for lane in set_bits(lanes) {
            let from = self.from[lane].filter(|from| self.reads_inactive || exec >> from & 1 != 0);
            values[lane] = from.map_or(0, |from| before[usize::from(from)]);
            if from.is_none() && !self.reads_zero {
                lanes &= !(1 << lane);
            }
        }
        lanes
    }
}
