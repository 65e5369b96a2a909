util.func private @scale(%x: tensor<64x512xf32>, %factor: f32, %out: tensor<64x512xf32>) -> tensor<64x512xf32> {
  util.return %x : tensor<64x512xf32>
}
