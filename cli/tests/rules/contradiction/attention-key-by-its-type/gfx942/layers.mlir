module @layers attributes {transform.with_named_sequence} {
  transform.named_sequence @heads(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %batch, %m, %n, %k1, %k2 = transform.iree.match.attention %op,
        query_type = f16, key_type = f16, value_type = f16, output_type = f32,
        indexing_maps = [
          affine_map<(h, m, d, s, n) -> (h, m, d)>, affine_map<(h, m, d, s, n) -> (h, s, d)>,
          affine_map<(h, m, d, s, n) -> (h, s, n)>, affine_map<(h, m, d, s, n) -> ()>,
          affine_map<(h, m, d, s, n) -> (h, m, n)>
        ] : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %k1, [96] : !transform.param<i64>
    transform.iree.match.dims_equal %n, [80] : !transform.param<i64>
    %keys = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %keys = tensor<?x?x?xbf16> : !transform.any_value
    transform.iree.match.dim_is_multiple_of %keys[2], 32 : !transform.any_value
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @configure(%op: !transform.any_op {transform.readonly}) {
    %config = transform.param.constant #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{promote_operands = [1, 2], workgroup = [1, 16, 0, 0, 0], reduction = [0, 0, 0, 32, 0]}>,
      translation_info = <pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [64] subgroup_size = 64>
    > -> !transform.any_param
    transform.annotate %op "compilation_info" = %config : !transform.any_op, !transform.any_param
    %matmuls = transform.param.constant {
      qk_attrs = {lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>}>},
      pv_attrs = {lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_32x32x8_F16>}>}
    } -> !transform.any_param
    transform.annotate %op "decomposition_config" = %matmuls : !transform.any_op, !transform.any_param
    transform.yield
  }
  transform.named_sequence @window(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %batch, %image, %out, %filter, %in, %depth, %strides, %dilations = transform.iree.match.convolution %op,
        lhs_type = i8, rhs_type = i8, output_type = i32,
        indexing_maps = [
          affine_map<(b, x, f, w, c) -> (b, x + w, c)>, affine_map<(b, x, f, w, c) -> (w, c, f)>,
          affine_map<(b, x, f, w, c) -> (b, x, f)>
        ] : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %filter, [3] : !transform.param<i64>
    transform.iree.match.dims_equal %in, [48] : !transform.param<i64>
    transform.iree.match.dims_equal %depth, [] : !transform.param<i64>
    %weights = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %weights = tensor<3x48x?xi8> : !transform.any_value
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "seen" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.consumed}) -> !transform.any_op {
    %done = transform.foreach_match in %root @heads -> @configure, @window -> @mark : (!transform.any_op) -> !transform.any_op
    transform.yield %done : !transform.any_op
  }
}
