// RUN: iree-opt %s

// Selects @matmul_f16_tiled for a matmul that IREE has given that kernel's layout.
pdl.pattern @select_matmul_f16_tiled : benefit(1) {
  %a = pdl.operand
  %b = pdl.operand
  %c = pdl.operand
  %c_type = pdl.type
  %matmul = pdl.operation "iree_codegen.inner_tiled" (%a, %b, %c : !pdl.value, !pdl.value, !pdl.value) -> (%c_type : !pdl.type)

  %input_tiles = pdl.type : tensor<?x?x2x2x4x16x2x4xf16>
  %output_tiles = pdl.type : tensor<?x?x2x2x2x2x4x16x4xf32>
  pdl.apply_native_constraint "matchCastCompatibleType"(%a, %input_tiles : !pdl.value, !pdl.type)
  pdl.apply_native_constraint "matchCastCompatibleType"(%b, %input_tiles : !pdl.value, !pdl.type)
  pdl.apply_native_constraint "matchCastCompatibleType"(%c, %output_tiles : !pdl.value, !pdl.type)

  // The rewrite sets this attribute, so the pattern cannot match its own result.
  %kernel_key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%matmul, %kernel_key : !pdl.operation, !pdl.attribute) is_negated = true

  pdl.rewrite %matmul {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"matmul_f16_tiled", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %kernel_key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)

    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "matmul_f16_tiled.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)

    // These sizes count tiles.
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%matmul, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
