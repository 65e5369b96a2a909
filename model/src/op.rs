//! The ops that patterns name.

use crate::ir::Loc;
use nanoserde::{DeBin, SerBin};

/// A name, and where it stands.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Named {
    pub name: String,
    pub at: Loc,
}

/// What a matcher recognises an op as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Family {
    Matmul,
    Convolution,
    Attention,
}

/// What an op's name tells of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum OpKind {
    /// A linalg op that may compute anything.
    Generic,
    /// A linalg op that is always a contraction. Some names fix the rank of every operand.
    Contraction {
        rank: Option<usize>,
    },
    Convolution,
    Fill,
    /// Any other op that writes its results into its last operands, and sums no products.
    Structured,
    Attention,
    /// What data tiling turns a matmul into.
    DataTiled,
    Constant,
    Other,
}

impl OpKind {
    pub fn can_be(self, family: Family) -> bool {
        match family {
            Family::Matmul => matches!(self, Self::Generic | Self::Contraction { .. }),
            Family::Convolution => {
                matches!(self, Self::Generic | Self::Contraction { .. } | Self::Convolution)
            }
            Family::Attention => self == Self::Attention,
        }
    }

    /// Whether each result has the type of one of the last operands.
    pub fn has_destinations(self) -> bool {
        !matches!(self, Self::Constant | Self::Other)
    }

    /// Whether it always adds products to its last operand.
    pub fn accumulates(self) -> bool {
        matches!(self, Self::Contraction { .. } | Self::DataTiled)
    }

    /// How many operands it has, if its kind fixes that.
    pub fn operand_count(self) -> Option<usize> {
        match self {
            Self::Fill => Some(2),
            Self::Constant => Some(0),
            _ => None,
        }
    }

    pub fn least_operands(self) -> usize {
        match self {
            Self::Contraction { .. } | Self::Convolution | Self::DataTiled | Self::Attention => 3,
            Self::Fill => 2,
            Self::Generic | Self::Structured => 1,
            Self::Constant | Self::Other => 0,
        }
    }

    /// How many results it has on tensors, if its kind fixes that.
    pub fn result_count(self) -> Option<usize> {
        let has_one = self.accumulates() || matches!(self, Self::Fill | Self::Constant);
        has_one.then_some(1)
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct OpName {
    pub name: String,
    pub kind: OpKind,
    pub at: Loc,
}
