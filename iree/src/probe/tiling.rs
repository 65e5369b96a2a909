//! Where each element of a probe's operands is, in terms that a reference matmul can loop over.

use super::shape::{Matmul, Probe};
use ukembed_model::{IntrinsicFamily, Layout, MatrixSizes};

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
        match &self.op {
            Matmul::Plain(_) => {
                let operands: Vec<_> = self.space.operands.values().cloned().collect();
                Ok(row_major(&self.sizes, &operands))
            }
            Matmul::DataTiled(layout) => data_tiled(layout, &self.sizes)
                .ok_or_else(|| format!("the data-tiled layout of {}", layout.intrinsic.name)),
        }
    }
}

/// The axes of a matmul on 16 x 16 MFMA: tiles, subgroups, intrinsics, and the elements of one.
#[derive(Clone, Copy)]
enum Tiled {
    TileM,
    TileN,
    TileK,
    SubgroupM,
    SubgroupN,
    IntrinsicM,
    IntrinsicN,
    IntrinsicK,
    RowGroup,
    Row,
    Column,
    KGroup,
    KElement,
}

/// `tiles` starts with the counts of tiles along M, N and K.
fn data_tiled(layout: &Layout, tiles: &[i64]) -> Option<Vec<Axis>> {
    use Tiled::*;
    let Layout { m, n, k, .. } = layout;
    let MatrixSizes { m: 16, n: 16, k: depth } = layout.sizes? else { return None };
    if layout.intrinsic.family != IntrinsicFamily::Mfma
        || !m.interleaved.is_empty()
        || !n.interleaved.is_empty()
        || k.subgroups != 1
    {
        return None;
    }
    let counts = [m.subgroups, n.subgroups, m.intrinsics, n.intrinsics, k.intrinsics];
    let sizes = [&tiles[..3], &counts, &[4, 4, 16, 4, depth / 4]].concat();
    let input =
        |operand: i64, outer: &[Tiled], lanes: &[Tiled]| match k.interleaved.contains(&operand) {
            true => [outer, &[KGroup], lanes, &[IntrinsicK, KElement]].concat(),
            false => [outer, &[IntrinsicK, KGroup], lanes, &[KElement]].concat(),
        };
    let operands = [
        input(0, &[TileM, TileK, SubgroupM, IntrinsicM], &[RowGroup, Row]),
        input(1, &[TileN, TileK, SubgroupN, IntrinsicN], &[Column]),
        vec![TileM, TileN, SubgroupM, SubgroupN, IntrinsicM, IntrinsicN, RowGroup, Column, Row],
    ];
    Some(row_major(
        &sizes,
        &operands.map(|axes| axes.into_iter().map(|axis| axis as usize).collect()),
    ))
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
