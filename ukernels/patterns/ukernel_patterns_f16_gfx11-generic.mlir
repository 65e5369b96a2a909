// RUN: iree-opt %s
// `cargo xtask kernels` writes this file from ukembed's `templates/`.

// Selects @matmul_f16_wmma_rdna3 for C += A * B^T, when whole tiles cover C and K is a multiple of 32.
pdl.pattern @select_matmul_f16_wmma_rdna3 : benefit(1) {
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
  %tile = pdl.attribute = 128
  %step = pdl.attribute = 32
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %m_of_a, %tile : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%b, %n_of_b, %tile : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %k_of_a, %step : !pdl.value, !pdl.attribute, !pdl.attribute)

  // The rewrite sets this attribute, so the pattern cannot match its own result.
  %kernel_key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%matmul, %kernel_key : !pdl.operation, !pdl.attribute) is_negated = true

  pdl.rewrite %matmul {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"matmul_f16_wmma_rdna3", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %kernel_key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)

    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "matmul_f16_wmma_rdna3.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)

    // The kernel lays out workgroup memory itself, so IREE must not pad it.
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [128, 128, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 32,
        {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>}>>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}

// Selects @matmul_f16_wmma_rdna3_blocked for C += A * B^T, when whole tiles cover C and K is a multiple of 32.
// IREE has split a dynamic M that it knows to be a multiple, so A is ? x M x K here.
pdl.pattern @select_matmul_f16_wmma_rdna3_blocked : benefit(1) {
  %a = pdl.operand
  %b = pdl.operand
  %c = pdl.operand
  %c_type = pdl.type
  %matmul = pdl.operation (%a, %b, %c : !pdl.value, !pdl.value, !pdl.value) -> (%c_type : !pdl.type)

  %types = pdl.attribute = [f16, f16, f32]
  %maps = pdl.attribute = [
    affine_map<(o, m, n, k) -> (o, m, k)>, affine_map<(o, m, n, k) -> (n, k)>, affine_map<(o, m, n, k) -> (o, m, n)>
  ]
  pdl.apply_native_constraint "matchContraction"(%matmul, %types, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)

  %m_of_a = pdl.attribute = 1
  %n_of_b = pdl.attribute = 0
  %k_of_a = pdl.attribute = 2
  %tile = pdl.attribute = 128
  %step = pdl.attribute = 32
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %m_of_a, %tile : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%b, %n_of_b, %tile : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %k_of_a, %step : !pdl.value, !pdl.attribute, !pdl.attribute)

  // The rewrite sets this attribute, so the pattern cannot match its own result.
  %kernel_key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%matmul, %kernel_key : !pdl.operation, !pdl.attribute) is_negated = true

  pdl.rewrite %matmul {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"matmul_f16_wmma_rdna3_blocked", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %kernel_key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)

    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "matmul_f16_wmma_rdna3.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)

    // The kernel lays out workgroup memory itself, so IREE must not pad it.
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 128, 128, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 32,
        {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>}>>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
