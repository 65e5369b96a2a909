//! A probe as the matmul that its result is held against.

use ukembed_emulate::Unmodelled;
use ukembed_iree::probe::Probe;
use ukembed_reference::{Axis, Matmul, format_named};

pub(super) fn matmul_of(probe: &Probe) -> Result<Matmul, Unmodelled> {
    let mut formats = Vec::new();
    for shape in probe.shapes() {
        let format = format_named(shape.element.name());
        formats.push(format.ok_or_else(|| Unmodelled(format!("the type {}", shape.element)))?);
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
    let result_sizes = dimensions.iter().map(|dimension| dimension.size).collect();
    Ok(Matmul { axes, formats, result_sizes, start: probe.start })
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
