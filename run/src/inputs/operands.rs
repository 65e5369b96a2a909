//! A matmul's operands, as numbers and as buffers.

use super::exact::{Precision, Spot, Values};
use ukembed_emulate::{Buffer, Format, Unmodelled};
use ukembed_probes::product::{Axis, Epilogue, INPUTS, Product};

/// What a buffer holds that the kernel is to overwrite and not to read.
const RUBBISH: f64 = 77.0;

pub struct Operands<'a> {
    pub product: &'a Product<Format>,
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
    pub fn new(product: &'a Product<Format>, precision: Precision) -> Result<Self, Unmodelled> {
        let mut steps = 1;
        let mut repeats = 1;
        let mut reductions = Vec::new();
        for axis in product.reductions().filter(|axis| axis.size > 1) {
            if INPUTS.iter().all(|input| axis.strides[*input] != 0) {
                reductions.push((axis, steps));
                steps *= axis.size;
            } else {
                reductions.push((axis, 0));
                repeats *= axis.size;
            }
        }
        Ok(Self { product, values: Values::new(product, precision, steps, repeats)?, reductions })
    }

    pub fn buffers(&self) -> Vec<Operand<'_>> {
        (0..self.product.buffer_count()).map(|index| Operand { operands: self, index }).collect()
    }

    /// What the matmul is to add to, at one element of the accumulator.
    pub(crate) fn start(&self, position: u64) -> f64 {
        let given = || self.values.accumulator(self.product.accumulator(), position);
        self.product.start.unwrap_or_else(given)
    }

    /// What is to be stored at one element of the accumulator, whose sum this is.
    pub(crate) fn consumed(&self, position: u64, sum: f64) -> f64 {
        let product = self.product;
        match &product.epilogue {
            None => sum,
            Some(Epilogue::Truncation(format)) => format.decode(format.round(sum)),
            Some(Epilogue::Bias(strides)) => {
                let axes = product.axes.iter().zip(strides).filter(|(_, stride)| **stride != 0);
                let at = axes.map(|(axis, stride)| product.index_along(axis, position) * stride);
                sum + self.values.accumulator(product.accumulator() + 1, at.sum())
            }
        }
    }

    /// What an operand's buffer holds from `first` on, before the kernel runs.
    fn held(&self, operand: usize, first: u64, numbers: &mut [f64]) {
        if INPUTS.contains(&operand) {
            return self.held_by_input(operand, first, numbers);
        }
        for (number, position) in numbers.iter_mut().zip(first..) {
            *number = if operand < self.product.accumulator() {
                self.values.scale(operand, position)
            } else if operand > self.product.accumulator() {
                self.values.accumulator(operand, position)
            } else if self.product.start.is_some() {
                RUBBISH
            } else {
                self.start(position)
            };
        }
    }

    /// Along the innermost axis a spot follows from the one before, with no division.
    fn held_by_input(&self, input: usize, mut first: u64, mut numbers: &mut [f64]) {
        let is_innermost = |axis: &Axis| axis.strides[input] == 1 && axis.size > 1;
        let size = self.product.axes.iter().find(|axis| is_innermost(axis)).map_or(1, |it| it.size);
        let reduction = self.reductions.iter().find(|(axis, _)| is_innermost(axis));
        let (line_stride, step_stride) = reduction.map_or((1, 0), |(_, weight)| (0, *weight));
        while !numbers.is_empty() {
            let length = (size - first % size).min(numbers.len() as u64);
            let (run, rest) = numbers.split_at_mut(length as usize);
            let mut spot = self.spot(input, first);
            for number in run {
                *number = self.values.input(input, spot);
                spot.position += 1;
                spot.line += line_stride;
                spot.step += step_stride;
            }
            first += length;
            numbers = rest;
        }
    }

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
        let product = self.operands.product;
        (product.elements(self.index) * u64::from(product.type_of(self.index).bits())).div_ceil(8)
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) {
        let format = *self.operands.product.type_of(self.index);
        let bits = format.bits() as usize;
        let mut numbers = vec![0.0; bytes.len() * 8 / bits];
        self.operands.held(self.index, offset * 8 / bits as u64, &mut numbers);
        match bits {
            4 => {
                for (byte, pair) in bytes.iter_mut().zip(numbers.chunks(2)) {
                    *byte = (format.encode(pair[0]) | format.encode(pair[1]) << 4) as u8;
                }
            }
            8 => encode::<1>(format, &numbers, bytes),
            16 => encode::<2>(format, &numbers, bytes),
            32 => encode::<4>(format, &numbers, bytes),
            _ => encode::<8>(format, &numbers, bytes),
        }
    }
}

/// With a constant size, no element needs a call to copy it.
fn encode<const BYTES: usize>(format: Format, numbers: &[f64], bytes: &mut [u8]) {
    for (element, number) in bytes.as_chunks_mut::<BYTES>().0.iter_mut().zip(numbers) {
        element.copy_from_slice(&format.encode(*number).to_le_bytes()[..BYTES]);
    }
}
