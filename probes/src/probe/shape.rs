//! One probe: an op and its sizes.

use std::fmt;
use ukembed_model::{AffineMap, Layout, Shaped, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    Smallest,
    SeveralTiles,
    Dynamic,
    /// With a consumer in the same dispatch, which narrows the result or adds a bias to it.
    FusedTrunc,
    FusedBias,
    /// With this size of the reduction. It and those below are for `run` only.
    Reduction(i64),
    /// With sizes a little over a multiple of the tile and the step, and a little under one.
    JustOver,
    JustUnder,
    /// With that input, or the result, over 4 GiB.
    HugeLhs,
    HugeRhs,
    /// With sizes like those in a model. A kernel's cost is counted on it.
    Typical,
}

impl ProbeKind {
    /// Whether it counts in a kernel's figures and budgets.
    pub fn is_basic(self) -> bool {
        matches!(self, Self::Smallest | Self::SeveralTiles | Self::Dynamic)
    }

    /// Whether a probe of this name is there only while its pattern admits certain sizes.
    pub fn is_named_for_a_size(name: &str) -> bool {
        ["k-", "just-", "huge-"].iter().any(|start| name.starts_with(start)) && !name.contains(':')
    }

    pub fn is_fused(self) -> bool {
        matches!(self, Self::FusedTrunc | Self::FusedBias)
    }
}

impl fmt::Display for ProbeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Smallest => "smallest",
            Self::SeveralTiles => "several-tiles",
            Self::Dynamic => "dynamic",
            Self::FusedTrunc => "fused-trunc",
            Self::FusedBias => "fused-bias",
            Self::Reduction(size) => return write!(f, "k-{size}"),
            Self::JustOver => "just-over",
            Self::JustUnder => "just-under",
            Self::HugeLhs => "huge-lhs",
            Self::HugeRhs => "huge-rhs",
            Self::Typical => "typical",
        })
    }
}

#[derive(Clone, Debug)]
pub enum Matmul {
    Plain(Vec<AffineMap>),
    DataTiled(Box<Layout>),
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub kind: ProbeKind,
    pub op: Matmul,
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
        is_served.then(|| Self {
            dynamic: other.dynamic.clone(),
            start: other.start,
            ..self.clone()
        })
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
