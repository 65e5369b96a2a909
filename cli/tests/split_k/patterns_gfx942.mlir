
pdl.pattern @select_split_k : benefit(1) {
  %a = pdl.operand
  %b = pdl.operand
  %c = pdl.operand
  %c_type = pdl.type
  %matmul = pdl.operation (%a, %b, %c : !pdl.value, !pdl.value, !pdl.value) -> (%c_type : !pdl.type)

  %types = pdl.attribute = [f16, f16, f32]
  %maps = pdl.attribute = [
    affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>
  ]
  pdl.apply_native_constraint "matchContraction"(%matmul, %types, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)

  %m_of_a = pdl.attribute = 0
  %n_of_b = pdl.attribute = 0
  %k_of_a = pdl.attribute = 1
  %tile = pdl.attribute = 16
  %step = pdl.attribute = 16
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %m_of_a, %tile : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%b, %n_of_b, %tile : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %k_of_a, %step : !pdl.value, !pdl.attribute, !pdl.attribute)

  %kernel_key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%matmul, %kernel_key : !pdl.operation, !pdl.attribute) is_negated = true

  pdl.rewrite %matmul {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"split_k", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %kernel_key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)

    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "matmul.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)

    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [16, 16, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64,
        {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>}>>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
