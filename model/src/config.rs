//! A `compilation_info`: how an op is tiled and launched.

use crate::ir::Loc;
use nanoserde::{DeBin, SerBin};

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
