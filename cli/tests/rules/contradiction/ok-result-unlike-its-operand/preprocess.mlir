pdl.pattern @mark_widening : benefit(1) {
  %narrow = pdl.type : tensor<8xf16>
  %wide = pdl.type : tensor<8xf32>
  %x = pdl.operand : %narrow
  %op = pdl.operation "arith.extf" (%x : !pdl.value) -> (%wide : !pdl.type)
  pdl.rewrite %op {
    pdl.erase %op
  }
}
