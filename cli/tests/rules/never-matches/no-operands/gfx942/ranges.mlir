pdl.pattern @split_by_size : benefit(1) {
  %outputs = pdl.types
  %op = pdl.operation "linalg.matmul" -> (%outputs : !pdl.range<type>)
  %key = pdl.attribute = "iree_codegen.specialization_ranges"
  pdl.apply_native_constraint "hasAttr"(%op, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {
    %ranges = pdl.attribute = #util<int.assumption.multi_array[[<umin = 100, umax = 900>, <udiv = 8>]]>
    pdl.apply_native_rewrite "annotateOperation"(%op, %key, %ranges : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
