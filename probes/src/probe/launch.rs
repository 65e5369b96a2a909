//! How a probe is run, and the product that its result is held against.

use super::consumer::Consumer;
use super::shape::{Probe, ProbeOp};
use super::swizzle::Swizzle;
use crate::launch::{Buffer, Grid, Launch};
use crate::oracle::{Oracle, ProductOracle};
use crate::product::{Axis, Epilogue, Product};
use ukembed_model::{Element, Shaped};

impl Probe {
    /// `ignores_accumulator` is true of a kernel that `check` reported for that, where it was allowed.
    pub fn launch_and_oracle(&self, ignores_accumulator: bool) -> (Launch, Oracle) {
        let sizes = self.dynamic.iter().map(|extent| u32::try_from(self.sizes[*extent]).ok());
        let constants: Option<Vec<_>> = sizes.collect();
        let buffers = self.buffers();
        let oracle = match (self.product(), &constants) {
            (Ok(product), Some(_)) => {
                let mut oracle = ProductOracle::new(product, (0..buffers.len()).collect());
                oracle.may_lack_start = ignores_accumulator;
                Oracle::Product(oracle)
            }
            (Err(what), _) => Oracle::Unknown(format!("the emulator does not model {what}")),
            (_, None) => Oracle::Unknown("one of its sizes has more than 32 bits".into()),
        };
        let buffer = |(position, shape): (usize, Shaped)| Buffer {
            sizes: shape.dims.iter().flatten().map(|size| size.unsigned_abs()).collect(),
            element: shape.element,
            is_written: position == self.accumulator(),
            is_written_whole: position == self.accumulator(),
        };
        let launch = Launch {
            operands: self.shapes(),
            buffers: buffers.into_iter().enumerate().map(buffer).collect(),
            constants: constants.unwrap_or_default(),
            scalars: Vec::new(),
            grid: Grid::Tiles,
            effort: self.kind.effort(),
        };
        (launch, oracle)
    }

    /// The matmul adds the product of its inputs to its accumulator at each point of these. The
    /// error says what about the layout is not modelled.
    pub fn axes(&self) -> Result<Vec<Axis>, String> {
        let ProbeOp::DataTiled(layout) = &self.op else {
            let operands = Vec::from_iter(self.space.operands.values().cloned());
            return Ok(Axis::row_major(&self.sizes, &operands));
        };
        let swizzle = Swizzle::of(layout, &self.dimensions())?;
        Ok(Axis::row_major(&swizzle.sizes, &swizzle.orders))
    }

    fn product(&self) -> Result<Product<Element>, String> {
        let dimensions = result_dimensions(self);
        let mut axes = self.axes()?;
        for axis in &mut axes {
            // Workgroups share out only axes that are whole dimensions of the result.
            let stride = axis.strides[self.accumulator()];
            let same = dimensions.iter().find(|it| it.size == axis.size && it.stride == stride);
            axis.tile = same.map_or(axis.size, |dimension| dimension.tile);
        }
        let types = self.shapes().into_iter().map(|shape| shape.element).collect();
        let mut product = Product { axes, types, start: self.start, epilogue: None };
        if let Some(consumer) = self.consumer() {
            add_consumer(&mut product, &consumer, &dimensions);
        }
        Ok(product)
    }
}

fn add_consumer(product: &mut Product<Element>, consumer: &Consumer, dimensions: &[Dimension]) {
    let accumulator = product.accumulator();
    let stride_in = |order: &[usize], axis: &Axis| {
        reordered_stride(axis.strides[accumulator], dimensions, order)
    };
    product.epilogue = Some(match &consumer.bias_dimensions {
        Some(order) => {
            Epilogue::Bias(product.axes.iter().map(|axis| stride_in(order, axis)).collect())
        }
        None => Epilogue::Truncation(consumer.element.clone()),
    });
    if let Some(rows_and_columns) = &consumer.unpacking {
        for axis in product.axes.iter_mut().filter(|axis| axis.size > 1) {
            axis.strides[accumulator] = stride_in(&rows_and_columns.concat(), axis);
        }
    }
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
    let mut dimensions = Vec::new();
    let mut stride = 1;
    for extent in probe.space.operands[&probe.accumulator()].iter().rev() {
        let [size, tile] = [probe.sizes[*extent], probe.tile[*extent]].map(i64::unsigned_abs);
        dimensions.insert(0, Dimension { size, tile, stride });
        stride *= size;
    }
    dimensions
}
