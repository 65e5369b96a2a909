//! One probe: an op and its sizes.

use super::kind::ProbeKind;
use crate::mlir::{Dim, Tensor};
use ukembed_model::{AffineMap, Layout, Shaped, Space};

#[derive(Clone, Debug)]
pub enum ProbeOp {
    Plain(Vec<AffineMap>),
    DataTiled(Box<Layout>),
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub kind: ProbeKind,
    pub op: ProbeOp,
    /// It has every operand. The last is the accumulator.
    pub space: Space,
    /// One for each extent. For a dynamic one, the size to run it with.
    pub sizes: Vec<i64>,
    /// The extents that the program takes at run time, in the order in which it does.
    pub dynamic: Vec<usize>,
    /// For each extent, what one workgroup gets of it.
    pub tile: Vec<i64>,
    /// What the accumulator is filled with. With `None` it is an input.
    pub start: Option<f64>,
}

/// A probe that the pattern should have, and that could not be made.
#[derive(Debug)]
pub struct Dropped {
    pub kind: ProbeKind,
    /// The operands that it would have had, if any were found.
    pub shapes: Vec<Shaped>,
    pub reason: String,
}

impl Probe {
    /// The accumulator's position among the operands.
    pub fn accumulator(&self) -> usize {
        self.space.operands.len() - 1
    }

    /// The operands' types, with the sizes that it is run with.
    pub fn shapes(&self) -> Vec<Shaped> {
        self.shapes_of(&self.sizes)
    }

    pub(super) fn shapes_of(&self, sizes: &[i64]) -> Vec<Shaped> {
        self.space.shapes(&sizes.iter().copied().map(Some).collect::<Vec<_>>())
    }

    pub(super) fn operands(&self) -> Vec<Tensor> {
        let dim = |extent: &usize| Dim {
            value: self.sizes[*extent],
            dynamic: self.dynamic.contains(extent).then_some(*extent),
        };
        let mut operands = Vec::new();
        for (extents, shape) in self.space.operands.values().zip(self.shapes()) {
            operands
                .push(Tensor { sizes: extents.iter().map(dim).collect(), element: shape.element });
        }
        operands
    }

    /// The sizes of each operand's dimensions.
    pub(super) fn dimensions(&self) -> Vec<Vec<i64>> {
        let sizes = |extents: &Vec<usize>| extents.iter().map(|it| self.sizes[*it]).collect();
        self.space.operands.values().map(sizes).collect()
    }

    /// The same sizes, given at run time to the program of `other`, if that can take them.
    pub fn on_program_of(&self, other: &Self) -> Option<Self> {
        let fits = |extent: usize| match other.dynamic.contains(&extent) {
            true => self.sizes[extent] <= i32::MAX.into(),
            false => self.sizes[extent] == other.sizes[extent],
        };
        let is_bare = !self.kind.is_fused() && !other.kind.is_fused();
        let is_served = is_bare && (0..self.sizes.len()).all(fits);
        let dynamic = other.dynamic.clone();
        is_served.then(|| Self { dynamic, start: other.start, ..self.clone() })
    }

    /// The operands' types, as the program has them.
    pub fn types(&self) -> Vec<Shaped> {
        let mut sizes: Vec<_> = self.sizes.iter().copied().map(Some).collect();
        for extent in &self.dynamic {
            sizes[*extent] = None;
        }
        self.space.shapes(&sizes)
    }
}
