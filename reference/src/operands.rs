//! A matmul's operands, as numbers and as buffers.

use crate::matmul::{Axis, INPUTS, Matmul};
use crate::values::{Inputs, Spot, Values};
use ukembed_emulate::{Buffer, Unmodelled};

/// What a buffer holds that the kernel is to overwrite and not to read.
const RUBBISH: f64 = 77.0;

pub struct Operands<'a> {
    pub(crate) matmul: &'a Matmul,
    pub(crate) values: Values,
    /// Each axis of the reduction, and how far one step of it moves [`Spot::step`].
    pub(crate) reductions: Vec<(&'a Axis, u64)>,
}

/// One of them as a buffer.
pub struct Operand<'a> {
    operands: &'a Operands<'a>,
    index: usize,
}

impl<'a> Operands<'a> {
    pub fn new(matmul: &'a Matmul, inputs: Inputs) -> Result<Self, Unmodelled> {
        let (mut steps, mut repeats, mut reductions) = (1, 1, Vec::new());
        for axis in matmul.reductions().filter(|axis| axis.size > 1) {
            if INPUTS.iter().all(|input| axis.strides[*input] != 0) {
                reductions.push((axis, steps));
                steps *= axis.size;
            } else {
                reductions.push((axis, 0));
                repeats *= axis.size;
            }
        }
        Ok(Self { matmul, values: Values::new(matmul, inputs, steps, repeats)?, reductions })
    }

    pub fn buffers(&self) -> Vec<Operand<'_>> {
        (0..self.matmul.formats.len()).map(|index| Operand { operands: self, index }).collect()
    }

    /// What the matmul is to add to, at one element of the accumulator.
    pub(crate) fn start(&self, position: u64) -> f64 {
        let given = || self.values.accumulator(self.matmul.accumulator(), position);
        self.matmul.start.unwrap_or_else(given)
    }

    /// What an operand's buffer holds at one element, before the kernel runs.
    #[inline]
    pub(crate) fn held(&self, operand: usize, position: u64) -> f64 {
        if INPUTS.contains(&operand) {
            self.values.input(operand, self.spot(operand, position))
        } else if operand != self.matmul.accumulator() {
            self.values.scale(operand, position)
        } else if self.matmul.start.is_some() {
            RUBBISH
        } else {
            self.start(position)
        }
    }

    #[inline]
    fn spot(&self, input: usize, position: u64) -> Spot {
        let mut spot = Spot { position, line: position, step: 0 };
        for (axis, weight) in &self.reductions {
            let stride = axis.strides[input];
            let index = position.checked_div(stride).unwrap_or(0) % axis.size;
            spot.line -= index * stride;
            spot.step += index * weight;
        }
        spot
    }
}

impl Buffer for Operand<'_> {
    fn size(&self) -> u64 {
        let matmul = self.operands.matmul;
        (matmul.elements(self.index) * u64::from(matmul.formats[self.index].bits())).div_ceil(8)
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) {
        let format = self.operands.matmul.formats[self.index];
        let first = offset * 8 / u64::from(format.bits());
        let bits_at = |position: u64| format.encode(self.operands.held(self.index, position));
        if format.bits() == 4 {
            for (byte, position) in bytes.iter_mut().zip((first..).step_by(2)) {
                *byte = (bits_at(position) | bits_at(position + 1) << 4) as u8;
            }
        } else {
            for (element, position) in bytes.chunks_mut(format.bits() as usize / 8).zip(first..) {
                element.copy_from_slice(&bits_at(position).to_le_bytes()[..element.len()]);
            }
        }
    }
}
