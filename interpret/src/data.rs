//! A probe's operands. Each element is a small whole number that follows from its position, so every
//! order of summing gives the same bits, and no operand needs to be held whole.

use crate::Result;
use crate::memory::{Region, pointer};
use crate::number::Number;
use ukembed_iree::probe::{Axis, Probe};

/// Inputs run from minus this to this. Every format holds them.
const LARGEST: i64 = 3;
/// What a buffer holds that the kernel is to overwrite and not to read.
const RUBBISH: f64 = 77.0;

pub(crate) struct Data<'a> {
    pub probe: &'a Probe,
    pub axes: Vec<Axis>,
    pub numbers: [Number; 3],
    /// One element of the first input in this many is not zero, which keeps a narrow accumulator exact.
    sparsity: u64,
}

impl<'a> Data<'a> {
    pub(crate) fn new(probe: &'a Probe) -> Result<Self> {
        let axes = probe.axes()?;
        let numbers: Vec<_> = probe
            .shapes()
            .iter()
            .map(|shape| Number::named(shape.element.name()))
            .collect::<Result<_>>()?;
        let numbers: [_; 3] = numbers.try_into().map_err(|_| "a matmul with scales")?;
        let mut data = Self { probe, axes, numbers, sparsity: 1 };
        let worst = data.depth() as f64 * (LARGEST * LARGEST) as f64;
        data.sparsity = (worst / numbers[2].exact_to()).ceil().max(1.0) as u64;
        Ok(data)
    }

    /// How many products make one element.
    fn depth(&self) -> usize {
        self.axes.iter().filter(|axis| axis.strides[2] == 0).map(|axis| axis.size).product()
    }

    /// The accumulator's dimensions, each with its size and that of a tile.
    pub(crate) fn output_dims(&self) -> Vec<(usize, usize)> {
        let dims = self.probe.space.operands[&2].iter();
        dims.map(|extent| (self.probe.sizes[*extent] as usize, self.probe.tile[*extent] as usize))
            .collect()
    }

    pub(crate) fn tiles(&self) -> u64 {
        self.output_dims().iter().map(|(size, tile)| size.div_ceil(*tile) as u64).product()
    }

    /// Enough for a kernel that takes 16 instructions of a wave for each of its lanes' products.
    pub(crate) fn step_limit(&self) -> u64 {
        let products =
            self.output_dims().iter().map(|(_, tile)| tile).product::<usize>() * self.depth();
        1_000_000 + products as u64 / 4
    }

    /// The buffers, and then the dynamic sizes.
    pub(crate) fn arguments(&self) -> Vec<u64> {
        let sizes =
            self.probe.dynamic.iter().map(|extent| self.probe.sizes[*extent].unsigned_abs());
        (0..3).map(|index| pointer(Region::Operand(index))).chain(sizes).collect()
    }

    pub(crate) fn bytes(&self, operand: usize) -> usize {
        let dims = self.probe.space.operands[&operand].iter();
        dims.map(|extent| self.probe.sizes[*extent] as usize).product::<usize>()
            * self.numbers[operand].bytes()
    }

    /// An element of an operand. For the accumulator, what the matmul is to start from.
    pub(crate) fn value(&self, operand: usize, position: usize) -> f64 {
        if let Some(start) = self.probe.start.filter(|_| operand == 2) {
            return start;
        }
        // SplitMix64's finaliser: a seeded stream that can be read at any position.
        let mix = |z: u64, (shift, factor): (u32, u64)| (z ^ z >> shift).wrapping_mul(factor);
        let seed = (position as u64 * 3 + operand as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let random = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)]
            .into_iter()
            .fold(seed, mix);
        let size = (random >> 8 & 0xffff) as i64 % LARGEST + 1;
        let is_kept = operand != 0 || (random >> 32).is_multiple_of(self.sparsity);
        if is_kept { (if random & 1 == 0 { size } else { -size }) as f64 } else { 0.0 }
    }

    /// What a buffer holds from byte `start` on, before the kernel runs.
    pub(crate) fn fill(&self, operand: usize, start: usize, bytes: &mut [u8]) {
        let number = self.numbers[operand];
        let is_rubbish = operand == 2 && self.probe.start.is_some();
        for (element, position) in bytes.chunks_mut(number.bytes()).zip(start / number.bytes()..) {
            let value = if is_rubbish { RUBBISH } else { self.value(operand, position) };
            element.copy_from_slice(&number.encode(value).to_le_bytes()[..element.len()]);
        }
    }
}
