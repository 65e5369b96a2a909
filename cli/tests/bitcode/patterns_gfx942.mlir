pdl.pattern @select_rowsum : benefit(1) {
  %t0 = pdl.type : tensor<64x32xf32>
  %x0 = pdl.operand : %t0
  %t1 = pdl.type : tensor<64xf32>
  %x1 = pdl.operand : %t1
  %op = pdl.operation "linalg.generic" (%x0, %x1 : !pdl.value, !pdl.value) -> (%t1 : !pdl.type)
  %key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%op, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"rowsum", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%op, %key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "rowsum.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%op, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [64, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%op, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
