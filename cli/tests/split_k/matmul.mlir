// C[16 x 16] += A[16 x K] * B[16 x K]^T. Four waves take turns at the steps of K, and add up their sums with atomics.
!sums = memref<16x16xf32, #gpu.address_space<workgroup>>

util.func private @split_k(%a: tensor<16x?xf16>, %b: tensor<16x?xf16>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %no_input = arith.constant 0.0 : f16
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<4x1xf32>
  %k_size = tensor.dim %a, %c1 : tensor<16x?xf16>
  %sums = memref.alloc() : !sums

  %result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> tensor<16x16xf32> {
    %own_row, %own_column = affine.delinearize_index %thread into (16, 16) : index, index
    memref.store %zero, %sums[%own_row, %own_column] : !sums
    gpu.barrier // cleared

    %wave, %group, %line = affine.delinearize_index %thread into (4, 4, 16) : index, index, index
    %first_k = arith.muli %wave, %c16 : index
    %in_step = arith.muli %group, %c4 : index
    %partial = scf.for %k = %first_k to %k_size step %c64 iter_args(%so_far = %zeros) -> vector<4x1xf32> {
      %own_k = arith.addi %k, %in_step : index
      %lhs = vector.transfer_read %a[%line, %own_k], %no_input {in_bounds = [true, true]} : tensor<16x?xf16>, vector<1x4xf16>
      %rhs = vector.transfer_read %b[%line, %own_k], %no_input {in_bounds = [true, true]} : tensor<16x?xf16>, vector<1x4xf16>
      %next = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%so_far) <
        indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = [],
        kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
      > : vector<1x4xf16>, vector<1x4xf16> into vector<4x1xf32>
      scf.yield %next : vector<4x1xf32>
    }
    %parts = vector.shape_cast %partial : vector<4x1xf32> to vector<4xf32>
    scf.for %item = %c0 to %c4 step %c1 {
      %row = arith.addi %in_step, %item : index
      %part = vector.extract %parts[%item] : f32 from vector<4xf32>
      %before = memref.atomic_rmw addf %part, %sums[%row, %line] : (f32, !sums) -> f32
    }
    gpu.barrier // summed

    %sum = memref.load %sums[%own_row, %own_column] : !sums
    %mine = tensor.extract_slice %out[%own_row, %own_column] [1, 1] [1, 1] : tensor<16x16xf32> to tensor<1x1xf32>
    %room = tensor.empty() : tensor<1x1xf32>
    %new = tensor.insert %sum into %room[%c0, %c0] : tensor<1x1xf32>
    %stored = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]
    } ins(%new : tensor<1x1xf32>) outs(%mine : tensor<1x1xf32>) {
    ^bb0(%total: f32, %old: f32):
      %both = arith.addf %old, %total : f32
      linalg.yield %both : f32
    } -> tensor<1x1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %out[%own_row, %own_column] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<16x16xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : tensor<16x16xf32>
}
