pdl.pattern @call_library : benefit(1) {
  %type = pdl.type
  %x = pdl.operand : %type
  %op = pdl.operation "math.tanh" (%x : !pdl.value) -> (%type : !pdl.type)
  %f32 = pdl.type : f32
  pdl.apply_native_constraint "checkTensorElementType"(%type, %f32 : !pdl.type, !pdl.type)
  pdl.rewrite %op {
    %name = pdl.attribute = "library_tanh"
    %inputs = pdl.range %x : !pdl.value
    %result = pdl.result 0 of %op
    %replaced = pdl.range %result : !pdl.value
    %none = pdl.range : !pdl.range<value>
    pdl.apply_native_rewrite "rewriteAsFlowDispatch"(%op, %name, %x, %replaced, %none, %none
        : !pdl.operation, !pdl.attribute, !pdl.value, !pdl.range<value>, !pdl.range<value>, !pdl.range<value>)
  }
}
