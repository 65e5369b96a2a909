func.func @sums(%x: tensor<64x32xf32>, %start: tensor<64xf32>) -> tensor<64xf32> {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<64x32xf32>) outs(%start : tensor<64xf32>) dimensions = [1]
  return %sums : tensor<64xf32>
}
