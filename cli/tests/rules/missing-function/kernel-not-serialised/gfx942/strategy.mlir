module @own attributes {transform.with_named_sequence} {
  util.func private @product(%a: tensor<8x?xf32>, %b: tensor<?x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
    %none = arith.constant dense<0.0> : tensor<8x8xf32>
    %sum = linalg.matmul ins(%a, %b : tensor<8x?xf32>, tensor<?x8xf32>) outs(%none : tensor<8x8xf32>) -> tensor<8x8xf32>
    util.return %sum : tensor<8x8xf32>
  }
  transform.named_sequence @inline(%tile: !transform.any_op {transform.readonly}) {
    %operands = transform.get_operand %tile[all] : (!transform.any_op) -> !transform.any_value
    %results = transform.get_result %tile[all] : (!transform.any_op) -> !transform.any_value
    %callee = transform.util.lookup_nearest_symbol_from_self @product : !transform.any_op
    transform.util.cast_and_call inline_call %callee(%operands) -> %results after %tile {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    transform.yield
  }
  transform.named_sequence @from_zero(%op: !transform.any_op {transform.readonly}) {
    %init = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %init ["linalg.fill"] : !transform.any_op
    %start = transform.get_producer_of_operand %init[0] : (!transform.any_op) -> !transform.any_op
    %edges:2 = transform.iree.match.cast_compatible_dag_from_root %start {
      %value = arith.constant 0.0 : f32
    } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
    transform.yield
  }
  transform.named_sequence @small(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f32, rhs_type = f32, output_type = f32,
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %m, [24] : !transform.param<i64>
    transform.iree.match.dims_equal %n, [40] : !transform.param<i64>
    transform.include @from_zero failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @select(%op: !transform.any_op {transform.readonly}) {
    %library = transform.util.create_serialized_module {
    ^bb0(%new: !transform.any_op):
      transform.annotate %new "transform.with_named_sequence" : !transform.any_op
      transform.util.import_symbol @inline into %new : (!transform.any_op) -> !transform.any_op
    } -> !transform.any_param
    %dispatch = transform.get_parent_op %op <isolated_from_above> : (!transform.any_op) -> !transform.any_op
    transform.annotate %dispatch "iree_codegen_external_symbols" = %library : !transform.any_op, !transform.any_param
    %config = transform.param.constant #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "inline", workgroup = [8, 8, 0]}>,
      translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64] subgroup_size = 64>
    > -> !transform.any_param
    transform.annotate %op "compilation_info" = %config : !transform.any_op, !transform.any_param
    transform.yield
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.consumed}) -> !transform.any_op {
    %done = transform.foreach_match in %root @small -> @select : (!transform.any_op) -> !transform.any_op
    transform.yield %done : !transform.any_op
  }
}
