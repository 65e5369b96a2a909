//! A `compilation_info`: how an op is tiled and launched.

use crate::ir::{Loc, Text};
use nanoserde::{DeBin, SerBin};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Config {
    pub at: Loc,
    /// Each loop's tile for one workgroup, where 0 is the whole loop.
    pub tile: Option<Vec<i64>>,
    pub reduction_tile: Vec<i64>,
    /// The other tilings that come before operands are staged: `partial_reduction` and `serial`.
    pub other_tiles: Vec<Vec<i64>>,
    /// The operands that IREE stages in workgroup memory.
    pub promoted: Vec<i64>,
    pub workgroup_size: Vec<i64>,
    pub subgroup_size: Option<i64>,
    /// The named sequence that lowers the op.
    pub strategy: Option<String>,
}

impl Config {
    pub(super) fn read(text: Text<'_>, at: Loc) -> Option<Self> {
        let (lowering, translation) = match text.head() {
            "#iree_codegen.compilation_info" => {
                (text.get("lowering_config")?, text.get("translation_info")?)
            }
            _ => return None,
        };
        let list = |from: Text<'_>, key| from.get(key).and_then(Text::ints);
        Some(Self {
            at,
            tile: list(lowering, "workgroup"),
            reduction_tile: list(lowering, "reduction").unwrap_or_default(),
            other_tiles: ["partial_reduction", "serial"]
                .into_iter()
                .filter_map(|key| list(lowering, key))
                .collect(),
            promoted: list(lowering, "promote_operands").unwrap_or_default(),
            workgroup_size: list(translation, "workgroup_size").unwrap_or_default(),
            subgroup_size: translation.get("subgroup_size").and_then(Text::int),
            strategy: lowering.get("lowering_strategy").and_then(Text::string),
        })
    }

    pub fn threads(&self) -> Option<i64> {
        self.workgroup_size.iter().copied().reduce(i64::saturating_mul)
    }
}
