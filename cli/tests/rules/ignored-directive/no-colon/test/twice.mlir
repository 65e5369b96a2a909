// RUN: iree-opt %s | FileCheck %s
// CHECK-LABEL: @twice
// CHECK arith.muli
func.func private @twice(i32) -> i32
