//! The matmuls in probes, as text. Each takes `%operand0` and so on, and defines `%result`.

use crate::spelling::DATA_TILED_OP;
use ukembed_model::{AffineMap, Layout, Shaped};

pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn operands(count: usize) -> String {
    list((0..count).map(|i| format!("%operand{i}")))
}

/// The last of `types` is the accumulator's.
pub(crate) fn plain_op(maps: &[AffineMap], types: &[Shaped], attributes: &str) -> String {
    let last = types.len() - 1;
    format!(
        "%result = linalg.contract indexing_maps = [{}] {{{attributes}}}
    ins({} : {}) outs(%operand{last} : {result}) -> {result}",
        list(maps),
        operands(last),
        list(&types[..last]),
        result = types[last],
    )
}

/// In generic form, since releases differ in this op's own syntax.
pub(crate) fn data_tiled_op(layout: &Layout, types: &[Shaped], attributes: &str) -> String {
    let names = |loops: &[usize]| list(loops.iter().map(|index| format!("d{index}")));
    let loops = Vec::from_iter(0..layout.loop_count());
    let map = |outer: &&[usize]| format!("affine_map<({}) -> ({})>", names(&loops), names(outer));
    let kind = |index: &usize| if *index < 2 { "parallel" } else { "reduction" };
    let inputs = types.len() - 1;
    format!(
        "%result = \"{DATA_TILED_OP}\"({}) <{{
    indexing_maps = [{}],
    iterator_types = [{}],
    kind = {}, operandSegmentSizes = array<i32: {inputs}, 1>,
    semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>}}> {{{attributes}}} : ({}) -> {}",
        operands(types.len()),
        list(layout.outer_loops().iter().map(map)),
        list(loops.iter().map(|index| format!("#linalg.iterator_type<{}>", kind(index)))),
        layout.text,
        list(types),
        types[inputs],
    )
}
