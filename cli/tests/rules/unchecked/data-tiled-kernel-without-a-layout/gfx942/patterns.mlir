// ukembed: allow(ignored-accumulator)
pdl.pattern @select_tiled : benefit(1) {
  %a = pdl.operand
  %b = pdl.operand
  %c = pdl.operand
  %c_type = pdl.type
  %op = pdl.operation "iree_codegen.inner_tiled" (%a, %b, %c : !pdl.value, !pdl.value, !pdl.value) -> (%c_type : !pdl.type)
  %a_tiles = pdl.type : tensor<?x?x2x4x16x4xf16>
  pdl.apply_native_constraint "matchCastCompatibleType"(%a, %a_tiles : !pdl.value, !pdl.type)
  %b_tiles = pdl.type : tensor<?x?x3x4x16x4xf16>
  pdl.apply_native_constraint "matchCastCompatibleType"(%b, %b_tiles : !pdl.value, !pdl.type)
  %kernel_key = pdl.attribute = "iree_codegen.ukernel"
  pdl.apply_native_constraint "hasAttr"(%op, %kernel_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {
    %kernel = pdl.attribute = #iree_codegen.ukernel_descriptor<"tiled", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%op, %kernel_key, %kernel : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %file_key = pdl.attribute = "rocm.builtin_name"
    %file = pdl.attribute = "tiled.mlir"
    pdl.apply_native_rewrite "annotateOperation"(%op, %file_key, %file : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %launch_key = pdl.attribute = "compilation_info"
    %launch = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0]}>,
      translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [192, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%op, %launch_key, %launch : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
