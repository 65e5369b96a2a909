//! The names of probes.

use std::fmt;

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
    /// Whether it is tried even if no other probe of its kernel compiles.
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
