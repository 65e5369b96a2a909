module @spec attributes {transform.with_named_sequence} {
  transform.named_sequence @configure(%op: !transform.any_op {transform.readonly}, %config: !transform.any_param {transform.readonly}) {
    transform.annotate %op "compilation_info" = %config : !transform.any_op, !transform.any_param
    transform.yield
  }
  transform.named_sequence @tall(%op: !transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.any_param) {
    transform.match.operation_name %op ["linalg.matmul", "linalg.generic"] : !transform.any_op
    %batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %n, [512] : !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %a = tensor<?x?xf16> : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 32 : !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 4096, none : !transform.any_value
    %config = transform.param.constant #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{
        mma_kind = #iree_gpu.virtual_mma_layout<VMFMA_F32_16x16x32_F16>, promote_operands = [0, 1],
        workgroup = [32, 32, 0], reduction = [0, 0, 32], subgroup_basis = [[1, 2, 1], [0, 1, 2]]}>,
      translation_info = <pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [128] subgroup_size = 64>
    > -> !transform.any_param
    transform.yield %op, %config : !transform.any_op, !transform.any_param
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.consumed}) -> !transform.any_op {
    %done = transform.foreach_match in %root @tall -> @configure : (!transform.any_op) -> !transform.any_op
    transform.yield %done : !transform.any_op
  }
}
