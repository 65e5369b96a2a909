func.func @main(%x: tensor<4x200xf32>) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : tensor<4xf32>
  %start = linalg.fill ins(%zero : f32) outs(%room : tensor<4xf32>) -> tensor<4xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<4x200xf32>) outs(%start : tensor<4xf32>) dimensions = [1]
  return %sums : tensor<4xf32>
}
