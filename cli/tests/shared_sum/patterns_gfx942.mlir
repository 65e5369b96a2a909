pdl.pattern @select_sum : benefit(1) {
  %x = pdl.operand
  %start = pdl.operand
  %type = pdl.type
  %op = pdl.operation "linalg.generic" (%x, %start : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %matrix = pdl.type : tensor<?x?xf32>
  %column = pdl.type : tensor<?xf32>
  pdl.apply_native_constraint "matchCastCompatibleType"(%x, %matrix : !pdl.value, !pdl.type)
  pdl.apply_native_constraint "matchCastCompatibleType"(%start, %column : !pdl.value, !pdl.type)
  %kernel_key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%op, %kernel_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"sum", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%op, %kernel_key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "sum.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%op, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [128, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%op, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
