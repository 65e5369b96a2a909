util.func private @argmax(%x: tensor<64x512xf32>, %best: tensor<64xf32>, %where: tensor<64xi64>)
    -> tensor<64xi64> {
  %result:2 = scf.forall (%lane) in (64) shared_outs(%values = %best, %indices = %where) -> (tensor<64xf32>, tensor<64xi64>) {
    %row = tensor.extract_slice %x[%lane, 0] [1, 512] [1, 1] : tensor<64x512xf32> to tensor<1x512xf32>
    %value = tensor.extract_slice %values[%lane] [1] [1] : tensor<64xf32> to tensor<1xf32>
    %index = tensor.extract_slice %indices[%lane] [1] [1] : tensor<64xi64> to tensor<1xi64>
    %found:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]
    } ins(%row : tensor<1x512xf32>) outs(%value, %index : tensor<1xf32>, tensor<1xi64>) {
    ^bb0(%next: f32, %greatest: f32, %at: i64):
      %j = linalg.index 1 : index
      %here = arith.index_cast %j : index to i64
      %beats = arith.cmpf ogt, %next, %greatest : f32
      %new_value = arith.maximumf %next, %greatest : f32
      %new_index = arith.select %beats, %here, %at : i64
      linalg.yield %new_value, %new_index : f32, i64
    } -> (tensor<1xf32>, tensor<1xi64>)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %found#0 into %values[%lane] [1] [1] : tensor<1xf32> into tensor<64xf32>
      tensor.parallel_insert_slice %found#1 into %indices[%lane] [1] [1] : tensor<1xi64> into tensor<64xi64>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result#1 : tensor<64xi64>
}
