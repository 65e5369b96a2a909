//! The attributes that a pattern attaches to an op.

use crate::extent::Bounds;
use crate::intrinsic::IntrinsicUse;
use crate::ir::Loc;
use nanoserde::{DeBin, SerBin};
use std::fmt;

/// What IREE reads from an op, each under a key of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Part {
    /// A descriptor, which names the function.
    Kernel,
    /// The name of the file that holds the function.
    File,
    Config,
    /// The sizes for which a dispatch is specialised.
    Ranges,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Kernel, Self::File, Self::Config, Self::Ranges];
}

/// The op that an annotation goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Annotated {
    Root,
    OtherOp,
    Unknown,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Annotation {
    pub at: Loc,
    pub op: Annotated,
    pub key: String,
    /// What IREE expects under that key.
    pub part: Option<Part>,
    pub value: AnnotationValue,
    /// The value as it was printed, or `None` if it is not a constant.
    pub text: Option<String>,
    /// The intrinsics that it asks IREE's own code generation for.
    pub intrinsics: Vec<IntrinsicUse>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum AnnotationValue {
    Descriptor(Descriptor),
    Config(Config),
    /// Rows, each with the bounds of one loop after another.
    Ranges(Vec<Vec<Bounds>>),
    String(String),
    Other,
}

/// A `compilation_info`: how an op is tiled and launched.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Config {
    pub at: Loc,
    /// Each loop's tile for one workgroup, where 0 is the whole loop.
    pub tile: Option<Vec<i64>>,
    /// The further tilings that come before operands are staged, such as that of the reduction.
    pub inner_tiles: Vec<Vec<i64>>,
    /// The operands that IREE stages in workgroup memory.
    pub promoted: Vec<i64>,
    pub workgroup_size: Vec<i64>,
    pub subgroup_size: Option<i64>,
    /// The named sequence that lowers the op.
    pub strategy: Option<String>,
}

impl Config {
    pub fn threads(&self) -> Option<i64> {
        self.workgroup_size.iter().copied().reduce(i64::saturating_mul)
    }

    /// What a workgroup gets of a loop. `None` is all of it.
    pub fn tile_of(&self, index: usize) -> Option<i64> {
        self.tile.as_ref()?.get(index).copied().filter(|size| *size > 0)
    }
}

/// A `ukernel_descriptor`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Descriptor {
    pub at: Loc,
    pub function: String,
    pub kind: DescriptorKind,
}

/// What a kernel takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum DescriptorKind {
    Tensor,
    MemRef,
    /// It is LLVM bitcode, and in no MLIR file.
    Bitcode,
}

impl fmt::Display for DescriptorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tensor => "tensor",
            Self::MemRef => "memref",
            Self::Bitcode => "bitcode",
        })
    }
}
