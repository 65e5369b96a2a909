pdl.pattern @split_by_size : benefit(1) {
  %inputs = pdl.operands
  %outputs = pdl.types
  %op = pdl.operation (%inputs : !pdl.range<value>) -> (%outputs : !pdl.range<type>)
  %types = pdl.attribute = [i8, i8, i32]
  %maps = pdl.attribute = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>]
  pdl.apply_native_constraint "matchContraction"(%op, %types, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)
  %result = pdl.result 0 of %op
  %dim = pdl.attribute = 0
  %two = pdl.attribute = 2
  pdl.apply_native_constraint "dimIsMultipleOf"(%result, %dim, %two : !pdl.value, !pdl.attribute, !pdl.attribute)
  %key = pdl.attribute = "iree_codegen.specialization_ranges"
  pdl.apply_native_constraint "hasAttr"(%op, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {
    %ranges = pdl.attribute = #util<int.assumption.multi_array[[<umin = 100, umax = 900>, <udiv = 8>]]>
    pdl.apply_native_rewrite "annotateOperation"(%op, %key, %ranges : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
