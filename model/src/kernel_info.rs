//! A kernel's `ukernel_info`, by which IREE chooses the layout of a data-tiled matmul.

use crate::extent::Bounds;
use crate::intrinsic::{Intrinsic, MatrixSizes, MatrixTypes};
use crate::types::Element;
use nanoserde::{DeBin, SerBin};

#[derive(Debug, SerBin, DeBin)]
pub struct KernelInfo {
    pub archs: Archs,
    /// The element type of each operand. Empty if it does not list them.
    pub types: Vec<Element>,
    pub loop_bounds: Vec<LoopBounds>,
    /// What stands where bounds should, and is none.
    pub malformed_bounds: Vec<String>,
    /// The keys of its `match` that IREE does not read.
    pub unknown_keys: Vec<String>,
    pub layout: Option<Layout>,
}

impl KernelInfo {
    /// How many loops its matmul has. A scaled one has five operands, and a second reduction.
    pub fn loop_count(&self) -> usize {
        let without_layout = if self.types.len() == 5 { 4 } else { 3 };
        self.layout.as_ref().map_or(without_layout, Layout::loop_count)
    }
}

/// The processors on which IREE may choose the layout.
#[derive(Debug, SerBin, DeBin)]
pub enum Archs {
    Absent,
    Listed(Vec<String>),
    /// The value, which is no list.
    NotAList(String),
    /// The first item that is no string.
    NotAString(String),
}

#[derive(Debug, SerBin, DeBin)]
pub struct LoopBounds {
    /// 0 is M, 1 is N and 2 is K.
    pub index: Option<i64>,
    pub bounds: Bounds,
}

/// How the operands of a data-tiled matmul are arranged.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Layout {
    /// The attribute, as it was printed.
    pub text: String,
    pub intrinsic: Intrinsic,
    /// Whether the matmul also takes a scale for each input, and has a second reduction loop.
    pub is_scaled: bool,
    /// Those of one intrinsic, if they are known.
    pub sizes: Option<MatrixSizes>,
    pub types: Option<MatrixTypes>,
    pub m: Unrolling,
    pub n: Unrolling,
    pub k: Unrolling,
    /// The operands whose tiles are plain row-major matrices.
    pub unswizzled: Vec<i64>,
}

/// How a tile repeats its intrinsic along one loop.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Unrolling {
    pub intrinsics: i64,
    pub subgroups: i64,
    /// The operands in which a lane holds its part of each of those intrinsics side by side.
    pub interleaved: Vec<i64>,
}

impl Layout {
    /// How many elements of a loop one tile holds. A scaled matmul's reduction is split over two.
    pub fn tile_size(&self, index: usize) -> Option<i64> {
        let sizes = self.sizes?;
        let (size, unrolling) = match index {
            0 => (sizes.m, &self.m),
            1 => (sizes.n, &self.n),
            2 if !self.is_scaled => (sizes.k, &self.k),
            _ => return None,
        };
        let size = size.checked_mul(unrolling.intrinsics)?.checked_mul(unrolling.subgroups)?;
        (size > 0).then_some(size)
    }

    /// For each operand, the loops that its first dimensions count tiles of. Loop 3 is a scaled
    /// matmul's second reduction.
    pub fn outer_loops(&self) -> &'static [&'static [usize]] {
        if self.is_scaled {
            &[&[0, 2, 3], &[1, 2, 3], &[0, 2], &[1, 2], &[0, 1]]
        } else {
            &[&[0, 2], &[1, 2], &[0, 1]]
        }
    }

    pub fn loop_count(&self) -> usize {
        if self.is_scaled { 4 } else { 3 }
    }
}
