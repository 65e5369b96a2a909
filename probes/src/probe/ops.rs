//! The ops in probes, as text. Each matmul takes `%operand0` and so on, and defines `%result`.

use super::tensor::Tensor;
use std::fmt::Display;
use ukembed_iree::spelling::{DATA_TILED_OP, GENERIC_OP};
use ukembed_model::{AffineMap, Element, Layout, Shaped};

pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn operands(count: usize) -> String {
    list((0..count).map(|i| format!("%operand{i}")))
}

/// Defines the operand of this position, in place of the result.
pub(super) fn fill(operand: usize, tensor: &Tensor, start: f64) -> String {
    let element = &tensor.element;
    let start = if element.is_float() { format!("{start:.17e}") } else { start.to_string() };
    format!(
        "%start = arith.constant {start} : {element}
%empty = {}
%operand{operand} = linalg.fill ins(%start : {element}) outs(%empty : {tensor}) -> {tensor}\n",
        tensor.empty()
    )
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

/// A sum of products as a `linalg.generic`. Each operand is its type and its element.
pub(crate) fn generic_op(
    maps: &str,
    is_parallel: &[bool],
    [(lhs, left), (rhs, right), (result, sum)]: [(impl Display, &Element); 3],
) -> String {
    let kind = |is_parallel: &bool| if *is_parallel { "\"parallel\"" } else { "\"reduction\"" };
    let (convert_left, wide_left) = convert("%left", left, sum);
    let (convert_right, wide_right) = convert("%right", right, sum);
    format!(
        "%result = {GENERIC_OP} {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
    ins(%operand0, %operand1 : {lhs}, {rhs}) outs(%operand2 : {result}) {{
^bb0(%left: {left}, %right: {right}, %sum: {sum}):
{convert_left}{convert_right}%product = arith.mul{ending} {wide_left}, {wide_right} : {sum}
%next = arith.add{ending} %sum, %product : {sum}
linalg.yield %next : {sum}
}} -> {result}\n",
        kinds = list(is_parallel.iter().map(kind)),
        ending = arithmetic(sum),
    )
}

/// How the names of its arithmetic ops end.
pub(crate) fn arithmetic(element: &Element) -> char {
    if element.is_float() { 'f' } else { 'i' }
}

/// The line that converts a value, if one is needed, and the name of the result.
pub(super) fn convert(value: &str, from: &Element, to: &Element) -> (String, String) {
    let op = match (from.is_float(), to.is_float(), from.bits() < to.bits()) {
        _ if from == to => return (String::new(), value.into()),
        (true, true, true) => "extf",
        (true, true, false) => "truncf",
        (false, false, true) => "extsi",
        (false, false, false) => "trunci",
        (false, true, _) => "sitofp",
        (true, false, _) => "fptosi",
    };
    let name = format!("{value}_converted");
    (format!("{name} = arith.{op} {value} : {from} to {to}\n"), name)
}

/// In generic form, since releases differ in this op's own syntax.
pub(crate) fn data_tiled_op(layout: &Layout, types: &[Shaped], attributes: &str) -> String {
    let loops = Vec::from_iter(0..layout.loop_count());
    let map = |outer: &&[usize]| map_text(loops.len(), outer);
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

/// The map from `loops` loops to these of them.
pub(super) fn map_text(loops: usize, results: &[usize]) -> String {
    let name = |index: usize| format!("d{index}");
    let results = results.iter().copied().map(name);
    format!("affine_map<({}) -> ({})>", list((0..loops).map(name)), list(results))
}

/// Defines `name`, a tensor like `output`. Each input is a value, its type, and the dimensions of the
/// output that it has. `body` takes `%in0` and so on, and defines `%value`.
pub(super) fn elementwise_op(
    name: &str,
    inputs: &[(&str, Tensor, Vec<usize>)],
    output: &Tensor,
    body: &str,
) -> String {
    let (rank, element) = (output.sizes.len(), &output.element);
    let maps = inputs.iter().map(|(_, _, dimensions)| map_text(rank, dimensions));
    let arguments =
        inputs.iter().enumerate().map(|(i, (_, it, _))| format!("%in{i}: {}", it.element));
    format!(
        "{name}_room = {}
{name} = linalg.generic {{indexing_maps = [{}, {}], iterator_types = [{}]}}
    ins({} : {}) outs({name}_room : {output}) {{
^bb0({}, %unused: {element}):
  {body}
  linalg.yield %value : {element}
}} -> {output}\n",
        output.empty(),
        list(maps),
        map_text(rank, &Vec::from_iter(0..rank)),
        list(vec!["\"parallel\""; rank]),
        list(inputs.iter().map(|(value, ..)| value)),
        list(inputs.iter().map(|(_, tensor, _)| tensor)),
        list(arguments),
    )
}
