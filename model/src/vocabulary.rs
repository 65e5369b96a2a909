//! The names by which IREE's releases know things. `ukembed-iree` fills them in.

use crate::annotation::Part;
use crate::native::Builtin;
use crate::op::OpKind;

pub struct Vocabulary {
    /// The key under which IREE looks for a part of an annotation.
    pub key_of: fn(Part) -> &'static str,
    /// How the attributes that hold a descriptor, a configuration and specialisation ranges start.
    pub descriptor: &'static str,
    pub config: &'static str,
    pub ranges: &'static str,
    pub config_keys: ConfigKeys,
    /// The keys of the divisor and of the two limits in a specialisation range.
    pub range_keys: [&'static str; 3],
    /// A kernel's attribute, and its key.
    pub kernel_info: &'static str,
    pub kernel_info_key: &'static str,
    pub info_keys: InfoKeys,
    /// The attribute that bounds a loop in a kernel's info, as the newest release spells it first.
    pub loop_bounds: &'static [&'static str],
    /// The keys of the divisor and of the two limits there.
    pub loop_bound_keys: [&'static str; 3],
    pub layouts: LayoutNames,
    pub name_of_match: fn(MatchOp) -> &'static str,
    pub natives: &'static [Builtin],
    pub kind_of_op: fn(&str) -> OpKind,
}

/// The keys within a configuration.
pub struct ConfigKeys {
    pub lowering: &'static str,
    pub translation: &'static str,
    pub tile: &'static str,
    /// The levels of tiling within a workgroup's tile.
    pub inner_tiles: &'static [&'static str],
    pub promoted: &'static str,
    pub strategy: &'static str,
    pub workgroup_size: &'static str,
    pub subgroup_size: &'static str,
    /// The key under which attention is configured, and those of its two matmuls there.
    pub attention: &'static str,
    pub query_by_key: &'static str,
    pub softmax_by_value: &'static str,
}

/// The attributes that name an intrinsic, and their keys.
pub struct LayoutNames {
    /// How each one's name starts and ends.
    pub prefix: &'static str,
    pub suffix: &'static str,
    /// Words in the name of a data-tiled one, and of one with scales.
    pub data_tiled: &'static str,
    pub scaled: &'static str,
    pub intrinsic: &'static str,
    /// Those of the two inputs and of the accumulator.
    pub element_types: [&'static str; 3],
    pub unswizzled: &'static str,
    /// Each of these goes on with `_m`, `_n` or `_k`.
    pub intrinsics: &'static str,
    pub subgroups: &'static str,
    pub interleaved: &'static str,
}

/// IREE's own ops for a tuning spec's matchers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchOp {
    Attention,
    Contraction,
    Convolution,
    Dag,
    NoConfig,
    OnlineAttention,
    SizeBounds,
    SizeMultiple,
    SizesEqual,
    Type,
}

impl Vocabulary {
    pub(crate) fn match_op(&self, name: &str) -> Option<MatchOp> {
        use MatchOp::*;
        let ops = [Attention, Contraction, Convolution, Dag, NoConfig, OnlineAttention];
        let mut all = ops.into_iter().chain([SizeBounds, SizeMultiple, SizesEqual, Type]);
        all.find(|op| (self.name_of_match)(*op) == name)
    }
}

/// The keys of the `match` in a kernel's info.
pub struct InfoKeys {
    pub archs: &'static str,
    pub types: &'static str,
    pub loop_bounds: &'static str,
}

impl InfoKeys {
    pub fn all(&self) -> [&'static str; 3] {
        [self.archs, self.types, self.loop_bounds]
    }
}
