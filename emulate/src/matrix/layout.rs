//! Which lane and register holds each element.
//!
//! The lanes fall into groups of `size`. A lane's place in its group is its row of A, and its column
//! of B, C and D. In A and B the groups go through the blocks and then along K. Those two are held
//! alike, so the order along K cancels out.

use super::Shape;
use crate::Format;
use crate::target::{Family, Target};

/// From an item of a lane, the lane's group and the count of groups, to the row of C and D. Rows
/// are counted on from one block to the next.
type Rows = fn(usize, usize, usize) -> usize;

const MFMA: Rows = |item, group, groups| item / 4 * 4 * groups + 4 * group + item % 4;
const ROW_BY_GROUP: Rows = |item, group, groups| item * groups + group;
const MFMA_F64_BLOCKS: Rows = |_, group, _| group % 4 * 4 + group / 4;
const RDNA_4: Rows = |item, group, _| group % 2 * 8 + group / 2 * 4 + item;

pub(crate) struct Layout {
    pub lanes: usize,
    /// The lanes that hold A and B. Any others must hold copies.
    pub input_lanes: usize,
    /// The elements of A, or of B, in one lane.
    pub inputs: usize,
    /// The elements of C, or of D, in one lane.
    pub sums: usize,
    /// The bits that are set aside for each of those.
    pub sum_bits: usize,
    /// The row for each item and, within that, for each group.
    pub rows: Vec<u8>,
}

impl Layout {
    pub(crate) fn new(Shape { size, k, blocks }: Shape, sum: Format, target: Target) -> Self {
        let Target { family, lanes } = target;
        let row = match (family, sum) {
            (Family::Rdna3, _) => ROW_BY_GROUP,
            (Family::Rdna4 | Family::Cdna5, _) => RDNA_4,
            (_, Format::F64) if blocks > 1 => MFMA_F64_BLOCKS,
            (_, Format::F64) => ROW_BY_GROUP,
            _ => MFMA,
        };
        let (input_lanes, sum_bits) = match family {
            Family::Rdna3 => (size, 32),
            _ => (lanes, sum.bits() as usize),
        };
        let (groups, sums) = (lanes / size, size * size * blocks / lanes);
        let rows = (0..sums * groups).map(|slot| row(slot / groups, slot % groups, groups) as u8);
        let inputs = size * k * blocks / input_lanes;
        Self { lanes, input_lanes, inputs, sums, sum_bits, rows: rows.collect() }
    }

    pub(crate) fn input_registers(&self, format: Format) -> usize {
        (self.inputs * format.bits() as usize).div_ceil(32)
    }

    pub(crate) fn sum_registers(&self) -> usize {
        (self.sums * self.sum_bits).div_ceil(32)
    }
}
