//! A kernel's `ukernel_info`, by which IREE chooses the layout of a data-tiled matmul.

use super::{Intrinsic, SizeRule};
use crate::ir::{Loc, Text};
use nanoserde::{DeBin, SerBin};

pub const CONSTRAINTS_KEY: &str = "iteration_sizes_constraints";
/// The keys of `match` that IREE reads.
pub const MATCH_KEYS: [&str; 3] = ["archs", "types", CONSTRAINTS_KEY];

#[derive(Debug, SerBin, DeBin)]
pub struct Info {
    /// Each key of `match`, and its value.
    pub entries: Vec<(String, String)>,
    /// The constraints on the loops. One with no `index` has no `dims`.
    pub sizes: Vec<SizeRule>,
    /// What else is listed among them.
    pub strays: Vec<String>,
    pub layout: Option<Layout>,
}

/// What a data-tiled layout says of the tiles.
#[derive(Debug, SerBin, DeBin)]
pub struct Layout {
    pub intrinsic: String,
    /// The element types of the two inputs and of the accumulator. Empty when they are not known.
    pub types: Vec<String>,
    /// The M, N and K of one tile.
    pub m: Option<i64>,
    pub n: Option<i64>,
    pub k: Option<i64>,
}

impl Info {
    pub(super) fn read(text: Text<'_>, at: Loc) -> Option<Self> {
        let rule = text.get("match").filter(|_| text.head() == "#rocm.ukernel_info")?;
        let entry = |item: Text<'_>| {
            let (key, value) = item.0.split_once(" = ").unwrap_or((item.0, "unit"));
            (key.trim_matches('"').into(), value.into())
        };
        // Releases spell the start of this attribute's name differently.
        let listed = rule.get(CONSTRAINTS_KEY).and_then(Text::items).unwrap_or_default();
        let (sizes, strays): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|item| item.head().ends_with("_size_constraint"));
        let size = |item: Text<'_>| {
            let [index, multiple, min, max] = ["index", "size_div", "size_min", "size_max"]
                .map(|key| item.get(key).and_then(Text::int));
            SizeRule { multiple, min, max, ..SizeRule::new(at, None, Vec::from_iter(index)) }
        };
        Some(Self {
            entries: rule.body().split().map(entry).collect(),
            sizes: sizes.into_iter().map(size).collect(),
            strays: strays.iter().map(Text::to_string).collect(),
            layout: text.get("mma").and_then(|mma| Layout::read(mma, at)),
        })
    }

    pub fn get(&self, key: &str) -> Option<Text<'_>> {
        self.entries.iter().find(|entry| entry.0 == key).map(|(_, value)| Text(value))
    }
}

impl Layout {
    fn read(text: Text<'_>, at: Loc) -> Option<Self> {
        let name = text.get("intrinsic").filter(|_| text.head().contains("data_tiled"))?.0;
        let is_scaled = name.contains("_SCALE_");
        let intrinsic = Intrinsic { name: name.replace("_SCALE_", "_"), at };
        let types = if is_scaled {
            let keys = ["lhs_elem_type", "rhs_elem_type", "acc_elem_type"];
            keys.iter().map(|key| Some(text.get(key)?.to_string())).collect()
        } else {
            intrinsic.types().map(Vec::from)
        };
        let count = |key: String| text.get(&key).map_or(Some(1), Text::int);
        let size = |i: usize, axis: char| {
            let unrolled =
                intrinsic.shape()?[i].checked_mul(count(format!("intrinsics_{axis}"))?)?;
            unrolled.checked_mul(count(format!("subgroups_{axis}"))?)
        };
        Some(Self {
            intrinsic: name.into(),
            types: types.unwrap_or_default(),
            m: size(0, 'm'),
            n: size(1, 'n'),
            // A scaled matmul has two reduction loops.
            k: size(2, 'k').filter(|_| !is_scaled),
        })
    }
}
