pdl.pattern @drop_copy : benefit(1) {
  %type = pdl.type : memref<4xf32>
  %buffer = pdl.operand : %type
  %op = pdl.operation "linalg.copy" (%buffer, %buffer : !pdl.value, !pdl.value)
  pdl.rewrite %op {
    pdl.erase %op
  }
}
