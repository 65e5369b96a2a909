//! One workgroup's part of the result, and its plain product.

use crate::matmul::{Axis, INPUTS, MOST_OPERANDS, Matmul};
use crate::operands::Operands;
use crate::values::Spot;
use std::ops::Range;

/// How many steps of the reduction are held at a time. A tile's inputs then fit in a CPU's cache.
const CHUNK: usize = 128;

/// How many columns are summed side by side. Their sums then fit in a CPU's vector registers.
const PANEL: usize = 16;

/// A position in each operand, in elements.
type Offsets = [u64; MOST_OPERANDS];

/// Its elements are in the order of batch, row and column.
pub(crate) struct Tile<'a> {
    matmul: &'a Matmul,
    ranges: Vec<(&'a Axis, Range<u64>)>,
    batches: Vec<Offsets>,
    rows: Vec<Offsets>,
    columns: Vec<Offsets>,
}

impl<'a> Tile<'a> {
    /// The one that holds an element of the accumulator.
    pub(crate) fn around(matmul: &'a Matmul, position: u64) -> Self {
        Self::new(matmul, &|axis| {
            let start = matmul.index_along(axis, position) / axis.tile * axis.tile;
            start..axis.size.min(start + axis.tile)
        })
    }

    /// The box that has these two elements of the accumulator as its first and its last.
    pub(crate) fn between(matmul: &'a Matmul, first: u64, last: u64) -> Self {
        Self::new(matmul, &|axis| {
            matmul.index_along(axis, first)..matmul.index_along(axis, last) + 1
        })
    }

    fn new(matmul: &'a Matmul, range_along: &dyn Fn(&Axis) -> Range<u64>) -> Self {
        let mut ranges = Vec::new();
        let mut groups = [const { Vec::new() }; 3];
        for axis in matmul.parallel_axes() {
            let range = range_along(axis);
            let group = match INPUTS.map(|input| axis.strides[input] != 0) {
                [true, true] => 0,
                [true, false] => 1,
                [false, _] => 2,
            };
            groups[group].push((axis, range.clone()));
            ranges.push((axis, range));
        }
        let [batches, rows, columns] = groups.map(|axes| points(&axes));
        Self { matmul, ranges, batches, rows, columns }
    }

    pub(crate) fn width(&self) -> usize {
        self.columns.len()
    }

    pub(crate) fn holds(&self, position: u64) -> bool {
        let mut ranges = self.ranges.iter();
        ranges.all(|(axis, range)| range.contains(&self.matmul.index_along(axis, position)))
    }

    /// Where each of its elements is in the accumulator.
    pub(crate) fn positions(&self) -> Vec<u64> {
        let (accumulator, mut positions) = (self.matmul.accumulator(), Vec::new());
        for batch in &self.batches {
            for row in &self.rows {
                let start = batch[accumulator] + row[accumulator];
                positions.extend(self.columns.iter().map(|column| start + column[accumulator]));
            }
        }
        positions
    }

    /// The sum of each element's products. `None` if `should_stop` said so.
    pub(crate) fn products(
        &self,
        operands: &Operands<'_>,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<Vec<f64>> {
        let depth: u64 = operands.reductions.iter().map(|(axis, _)| axis.size).product();
        let block = self.rows.len() * self.columns.len();
        let mut sums = vec![0.0; self.batches.len() * block];
        for first in (0..depth).step_by(CHUNK) {
            if should_stop() {
                return None;
            }
            let indices = first..depth.min(first + CHUNK as u64);
            let steps: Vec<_> = indices.map(|index| step(operands, index)).collect();
            for (batch, sums) in self.batches.iter().zip(sums.chunks_mut(block)) {
                let lhs = lines(operands, 0, batch, &self.rows, &steps);
                let rhs = lines(operands, 1, batch, &self.columns, &steps);
                add_products(sums, &lhs, &rhs, steps.len());
            }
        }
        Some(sums)
    }
}

fn moved(mut offsets: Offsets, axis: &Axis, index: u64) -> Offsets {
    for (offset, stride) in offsets.iter_mut().zip(&axis.strides) {
        *offset += index * stride;
    }
    offsets
}

/// Every combination of indices, with the last axis moving fastest.
fn points(axes: &[(&Axis, Range<u64>)]) -> Vec<Offsets> {
    let mut points = vec![[0; MOST_OPERANDS]];
    for (axis, range) in axes {
        let along = |outer: Offsets| range.clone().map(move |index| moved(outer, axis, index));
        points = points.into_iter().flat_map(along).collect();
    }
    points
}

/// One point of the reduction: its offsets, and its [`Spot::step`].
fn step(operands: &Operands<'_>, mut index: u64) -> (Offsets, u64) {
    let (mut offsets, mut step) = ([0; MOST_OPERANDS], 0);
    for (axis, weight) in &operands.reductions {
        offsets = moved(offsets, axis, index % axis.size);
        step += index % axis.size * weight;
        index /= axis.size;
    }
    (offsets, step)
}

/// An input's elements, times their scales, line after line.
fn lines(
    operands: &Operands<'_>,
    input: usize,
    batch: &Offsets,
    lines: &[Offsets],
    steps: &[(Offsets, u64)],
) -> Vec<f64> {
    let scales = input + INPUTS.len();
    let mut numbers = Vec::with_capacity(lines.len() * steps.len());
    for start in lines {
        let line = batch[input] + start[input];
        for (offsets, step) in steps {
            let spot = Spot { position: line + offsets[input], line, step: *step };
            let mut number = operands.values.input(input, spot);
            if operands.matmul.is_scaled() {
                let position = batch[scales] + start[scales] + offsets[scales];
                number *= operands.values.scale(scales, position);
            }
            numbers.push(number);
        }
    }
    numbers
}

fn add_products(sums: &mut [f64], lhs: &[f64], rhs: &[f64], depth: usize) {
    let width = rhs.len() / depth;
    for (columns, first) in rhs.chunks(PANEL * depth).zip((0..).step_by(PANEL)) {
        let mut panel = vec![[0.0; PANEL]; depth];
        for (lane, column) in columns.chunks(depth).enumerate() {
            for (step, number) in panel.iter_mut().zip(column) {
                step[lane] = *number;
            }
        }
        for (sums, row) in sums.chunks_mut(width).zip(lhs.chunks(depth)) {
            for (sum, product) in sums[first..].iter_mut().zip(row_times_panel(row, &panel)) {
                *sum += product;
            }
        }
    }
}

fn row_times_panel(row: &[f64], panel: &[[f64; PANEL]]) -> [f64; PANEL] {
    let mut sums = [0.0; PANEL];
    for (a, step) in row.iter().zip(panel) {
        for lane in 0..PANEL {
            sums[lane] += a * step[lane];
        }
    }
    sums
}
