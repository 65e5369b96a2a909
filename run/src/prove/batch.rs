//! Many places in a node's loops, so that its body is computed for all of them at once.

use std::ops::Range;
use ukembed_probes::formula::{Node, Operand};

/// For each loop, the index at each place. It is empty for a loop at whose start they all are.
pub(super) struct Places {
    pub count: usize,
    indices: Vec<Vec<u64>>,
}

/// The places of a box, and for each of some other places the number of its own among them.
pub(super) struct Lines {
    pub places: Places,
    pub numbers: Vec<usize>,
}

impl Places {
    /// One, at the start of each loop.
    pub(super) const START: Self = Self { count: 1, indices: Vec::new() };

    /// Where the elements of a result at these positions are begun.
    pub(super) fn of_elements(node: &Node, result: usize, positions: &[u64]) -> Self {
        let strides = &node.operands[node.first_start() + result].strides;
        let along = |(stride, size): (u64, u64)| match stride {
            0 => Vec::new(),
            _ => indices_along(positions, stride, size),
        };
        let loops = strides.iter().copied().zip(node.loops.iter().map(|it| it.size));
        Self { count: positions.len(), indices: loops.map(along).collect() }
    }

    /// Some of the points that each reduction goes through.
    pub(super) fn of_points(node: &Node, points: Range<u64>) -> Self {
        let ranges = node.loops.iter().map(|it| 0..if it.is_reduction { it.size } else { 0 });
        Self::in_box(&Vec::from_iter(ranges), points)
    }

    /// The places with these numbers, where the last loop moves fastest. Numbers past the box start over.
    fn in_box(ranges: &[Range<u64>], numbers: Range<u64>) -> Self {
        let mut indices = vec![Vec::new(); ranges.len()];
        let mut inner = 1;
        for (indices, range) in indices.iter_mut().zip(ranges).rev().filter(|it| !it.1.is_empty()) {
            let length = range.end - range.start;
            indices.extend(numbers.clone().map(|number| range.start + number / inner % length));
            inner *= length;
        }
        Self { count: numbers.count(), indices }
    }

    /// The least box that holds them all as far as these operands can tell, with more places to make a
    /// multiple of `multiple`. `None` if that is far more places than there are.
    pub(super) fn lines(&self, operands: &[&Operand], multiple: u64) -> Option<Lines> {
        let mut numbers = vec![0; self.count];
        let mut ranges = vec![0..0; self.indices.len()];
        let mut count: u64 = 1;
        for (index, (indices, range)) in self.indices.iter().zip(&mut ranges).enumerate() {
            if indices.is_empty() || operands.iter().all(|operand| operand.strides[index] == 0) {
                continue;
            }
            *range = *indices.iter().min()?..indices.iter().max()? + 1;
            let length = range.end - range.start;
            count = count.checked_mul(length).filter(|it| *it <= 2 * self.count as u64)?;
            for (number, index) in numbers.iter_mut().zip(indices) {
                *number = *number * length as usize + (index - range.start) as usize;
            }
        }
        Some(Lines { places: Self::in_box(&ranges, 0..count.next_multiple_of(multiple)), numbers })
    }

    /// How far each is from the start, in an operand.
    fn moves(&self, operand: &Operand) -> Vec<u64> {
        let mut moves = vec![0; self.count];
        for (indices, stride) in self.indices.iter().zip(&operand.strides).filter(|it| *it.1 != 0) {
            moves.iter_mut().zip(indices).for_each(|(moved, index)| *moved += index * stride);
        }
        moves
    }

    /// Where an operand is read: by point, and then by place.
    pub(super) fn positions(&self, points: &Self, operand: &Operand) -> Vec<u64> {
        let own = self.moves(operand);
        let mut positions = Vec::with_capacity(self.count * points.count);
        for moved in points.moves(operand) {
            positions.extend(own.iter().map(|it| operand.offset + it + moved));
        }
        positions
    }
}

/// For each position, `position / stride % size`. Most follow from the one before, with no division.
fn indices_along(positions: &[u64], stride: u64, size: u64) -> Vec<u64> {
    // The positions that have `index`.
    let (mut same, mut index) = (0..0, 0);
    let index_of = |position: &u64| {
        if *position == same.end && !same.is_empty() {
            index = if index + 1 == size { 0 } else { index + 1 };
            same = same.end..same.end + stride;
        } else if !same.contains(position) {
            index = position / stride % size;
            same = position - position % stride..position - position % stride + stride;
        }
        index
    };
    positions.iter().map(index_of).collect()
}
