//! Programs that ask IREE about a kernel's layout, and about an intrinsic.

use crate::mlir::{Function, Tensor, ops};
use ukembed_iree::Question;
use ukembed_iree::spelling::PIPELINES;
use ukembed_model::{Intrinsic, MatrixSizes, Shaped};

/// Whether a data-tiled kernel's parameters are the tiles that its layout gives. `None` for a
/// function that has no layout, or leaves the sizes of a tile open.
pub fn layout_question(kernel: &ukembed_model::Function) -> Option<Question> {
    let layout = kernel.info.as_ref()?.layout.as_ref()?;
    if kernel.parameters.len() != layout.outer_loops().len() {
        return None;
    }
    let mut function = Function::default();
    let mut types = Vec::new();
    for (operand, outer) in layout.outer_loops().iter().enumerate() {
        let shape = kernel.parameter_shape(operand)?;
        let tile = shape.dims.get(outer.len()..).filter(|tile| !tile.contains(&None))?;
        let dims = [&vec![None; outer.len()], tile].concat();
        types.push(Shaped { dims, element: shape.element.clone() });
        function.parameters.push(format!("%operand{operand}: {}", types[operand]));
    }
    function.body = ops::data_tiled(layout, &types, "");
    function.results.push(("%result".into(), types.last()?.to_string()));
    Some(Question(function.text("f").replace('\n', " ")))
}

/// A matmul of the intrinsic's own size that is configured to use it, in each release's spelling.
pub fn intrinsic_trials(intrinsic: &Intrinsic) -> Vec<String> {
    let Intrinsic { name, sizes, lanes, types, .. } = intrinsic;
    let (Some(MatrixSizes { m, n, k }), Some(lanes), Some(types)) = (sizes, lanes, types) else {
        return Vec::new();
    };
    let operands = [
        Tensor::fixed(&[*m, *k], &types.lhs),
        Tensor::fixed(&[*k, *n], &types.rhs),
        Tensor::fixed(&[*m, *n], &types.accumulator),
    ];
    let trial = |pipeline| {
        let config = format!(
            "compilation_info = #iree_codegen.compilation_info<
    lowering_config = #iree_gpu.lowering_config<{{mma_kind = #iree_gpu.mma_layout<{name}>,
      workgroup = [{m}, {n}, 0], subgroup = [1, 1, 0], reduction = [0, 0, 1], promote_operands = [0, 1]}}>,
    translation_info = <pipeline = {pipeline} workgroup_size = [{lanes}, 1, 1] subgroup_size = {lanes}>>"
        );
        let matmul = ops::contraction("linalg.matmul", &[], &operands, &config);
        Function::of(&operands, &matmul, &operands[2]).text("trial")
    };
    PIPELINES.map(trial).into()
}
