//! The region of a transform op that matches a DAG.

use crate::ir::{Op, Text, Value};
use crate::pattern::Dag;
use crate::types::{AffineMap, Type};

pub(super) fn read(matcher: &Op<'_>) -> Option<Dag> {
    let block = matcher.blocks().next()?;
    // The last op is the region's terminator.
    let (_, ops) = block.ops.split_last()?;
    let root = ops.last()?;
    let typed = |(value, kind): (&Value<'_>, Text<'_>)| (value.to_string(), Type::read(kind));
    Some(Dag {
        inputs: block.arguments.iter().map(|(value, kind)| typed((value, *kind))).collect(),
        ops: ops.iter().flat_map(|op| [op.source, "\n"]).collect(),
        op_names: ops.iter().map(|op| op.name.into()).collect(),
        maps: root.get("indexing_maps").and_then(AffineMap::read_all).unwrap_or_default(),
        operands: root.operands.iter().zip(root.operand_types()).map(typed).collect(),
        results: root.results.iter().zip(root.result_types()).map(typed).collect(),
    })
}
