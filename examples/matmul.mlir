// C = A * B^T at 1024 x 1024 x 1024, which the f16 patterns in ukernels/ match.
!input = tensor<1024x1024xf16>
!output = tensor<1024x1024xf32>

func.func @matmul(%lhs: !input, %rhs: !input) -> !output {
  %zeros = arith.constant dense<0.0> : !output
  %product = linalg.contract indexing_maps = [
    affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>
  ] ins(%lhs, %rhs : !input, !input) outs(%zeros : !output) -> !output
  return %product : !output
}
