!input = tensor<64x64xf16>
!output = tensor<64x64xf32>

func.func @matmul(%lhs: !input, %rhs: !input) -> !output {
  %zeros = arith.constant dense<0.0> : !output
  %product = linalg.contract indexing_maps = [
    affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>
  ] ins(%lhs, %rhs : !input, !input) outs(%zeros : !output) -> !output
  return %product : !output
}
