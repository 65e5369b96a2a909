//! Where each element of a probe's operands is, in terms that a reference matmul can loop over.

use super::shape::{Probe, ProbeOp};
use super::swizzle::Swizzle;

/// One loop of the matmul.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub size: usize,
    /// How far one step moves in each operand, in elements.
    pub strides: Vec<usize>,
}

impl Probe {
    /// The matmul adds the product of its inputs to its accumulator at each point of these. The
    /// error says what about the layout is not modelled.
    pub fn axes(&self) -> Result<Vec<Axis>, String> {
        let ProbeOp::DataTiled(layout) = &self.op else {
            let operands: Vec<_> = self.space.operands.values().cloned().collect();
            return Ok(row_major(&self.sizes, &operands));
        };
        let swizzle = Swizzle::of(layout, &self.dimensions())?;
        Ok(row_major(&swizzle.sizes, &swizzle.orders))
    }
}

/// Each operand is a row-major array whose dimensions are these axes.
fn row_major(sizes: &[i64], operands: &[Vec<usize>]) -> Vec<Axis> {
    let axis = |size: &i64| Axis { size: *size as usize, strides: vec![0; operands.len()] };
    let mut axes: Vec<_> = sizes.iter().map(axis).collect();
    for (operand, dims) in operands.iter().enumerate() {
        let mut stride = 1;
        for axis in dims.iter().rev() {
            axes[*axis].strides[operand] += stride;
            stride *= axes[*axis].size;
        }
    }
    axes
}
