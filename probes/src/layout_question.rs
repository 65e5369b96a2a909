//! Asking IREE about a data-tiled kernel's tiles.

use crate::probe::ops::{data_tiled_op, list};
use ukembed_iree::Question;
use ukembed_model::{Function, Shaped};

/// Whether a data-tiled kernel's parameters are the tiles that its layout gives. `None` for a
/// function that has no layout, or leaves the sizes of a tile open.
pub fn layout_question(function: &Function) -> Option<Question> {
    let layout = function.info.as_ref()?.layout.as_ref()?;
    if function.parameters.len() != layout.outer_loops().len() {
        return None;
    }
    let mut types = Vec::new();
    for (operand, outer) in layout.outer_loops().iter().enumerate() {
        let shape = function.parameter_shape(operand)?;
        let tile = shape.dims.get(outer.len()..).filter(|tile| !tile.contains(&None))?;
        let dims = [&vec![None; outer.len()], tile].concat();
        types.push(Shaped { dims, element: shape.element.clone() });
    }
    let parameters = types.iter().enumerate().map(|(i, shape)| format!("%operand{i}: {shape}"));
    let op = data_tiled_op(layout, &types, "").replace('\n', " ");
    Some(Question(format!("func.func @f({}) {{ {op} return }}", list(parameters))))
}
