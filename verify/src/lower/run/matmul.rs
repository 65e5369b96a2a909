//! A probe as the matmul that its result is held against.

use ukembed_emulate::{Format, Unmodelled};
use ukembed_model::Element;
use ukembed_probes::probe::{self, Probe};
use ukembed_reference::{Axis, Consumer, Matmul, format_named};

pub(super) fn matmul_of(probe: &Probe) -> Result<Matmul, Unmodelled> {
    let mut formats = Vec::new();
    for shape in probe.shapes() {
        formats.push(format_of(&shape.element)?);
    }
    let dimensions = result_dimensions(probe);
    let mut axes = Vec::new();
    for axis in probe.axes().map_err(Unmodelled)? {
        let size = axis.size as u64;
        let strides: Vec<_> = axis.strides.iter().map(|stride| *stride as u64).collect();
        // Workgroups share out only axes that are whole dimensions of the result.
        let is_same =
            |it: &&Dimension| (it.size, it.stride) == (size, strides[probe.accumulator()]);
        let tile = dimensions.iter().find(is_same).map_or(size, |dimension| dimension.tile);
        axes.push(Axis { size, tile, strides });
    }
    let stored = &probe.buffers()[probe.accumulator()];
    let result_sizes = stored.dims.iter().flatten().map(|size| size.unsigned_abs()).collect();
    let mut matmul = Matmul { axes, formats, result_sizes, start: probe.start, consumer: None };
    if let Some(consumer) = probe.consumer() {
        add_consumer(&mut matmul, &consumer, &dimensions)?;
    }
    Ok(matmul)
}

fn format_of(element: &Element) -> Result<Format, Unmodelled> {
    format_named(element.name()).ok_or_else(|| Unmodelled(format!("the type {element}")))
}

fn add_consumer(
    matmul: &mut Matmul,
    consumer: &probe::Consumer,
    dimensions: &[Dimension],
) -> Result<(), Unmodelled> {
    let accumulator = matmul.formats.len() - 1;
    let stride_in = |order: &[usize], axis: &Axis| {
        reordered_stride(axis.strides[accumulator], dimensions, order)
    };
    matmul.consumer = Some(match &consumer.bias_dimensions {
        Some(order) => {
            Consumer::Bias(matmul.axes.iter().map(|axis| stride_in(order, axis)).collect())
        }
        None => Consumer::Truncation(format_of(&consumer.element)?),
    });
    if let Some(rows_and_columns) = &consumer.unpacking {
        for axis in matmul.axes.iter_mut().filter(|axis| axis.size > 1) {
            axis.strides[accumulator] = stride_in(&rows_and_columns.concat(), axis);
        }
    }
    Ok(())
}

/// What a stride in the accumulator becomes in a row-major array of these of its dimensions. It is
/// 0 for a step along any other.
fn reordered_stride(stride: u64, dimensions: &[Dimension], order: &[usize]) -> u64 {
    let mut elements_within = 1;
    for dimension in order.iter().rev().map(|index| &dimensions[*index]) {
        if (dimension.stride..dimension.stride * dimension.size).contains(&stride) {
            return stride / dimension.stride * elements_within;
        }
        elements_within *= dimension.size;
    }
    0
}

struct Dimension {
    size: u64,
    tile: u64,
    stride: u64,
}

fn result_dimensions(probe: &Probe) -> Vec<Dimension> {
    let (mut dimensions, mut stride) = (Vec::new(), 1);
    for extent in probe.space.operands[&probe.accumulator()].iter().rev() {
        let [size, tile] = [probe.sizes[*extent], probe.tile[*extent]].map(i64::unsigned_abs);
        dimensions.insert(0, Dimension { size, tile, stride });
        stride *= size;
    }
    dimensions
}
