// RUN: iree-opt %s

// C[16 x 16] += A[16 x K] * B[16 x K]^T on one wave of 64 lanes, for K a multiple of 16.
//
// This file names no target, so it goes wherever a pattern that names it goes.
util.func private @matmul_16x16(
    %a: tensor<16x?xf16>, %b: tensor<16x?xf16>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %no_input = arith.constant 0.0 : f16
  %zeros = arith.constant dense<0.0> : vector<1x4xf32>
  %k_size = tensor.dim %a, %c1 : tensor<16x?xf16>

  %result = scf.forall (%lane) in (64) shared_outs(%out = %c) -> tensor<16x16xf32> {
    // A lane holds four neighbouring elements of one row, of A, of B and of C.
    %group, %row = affine.delinearize_index %lane into (4, 16) : index, index
    %column = arith.muli %group, %c4 : index

    %total = scf.for %k = %c0 to %k_size step %c16 iter_args(%sum = %zeros) -> vector<1x4xf32> {
      %k_lane = arith.addi %k, %column : index
      %lhs = vector.transfer_read %a[%row, %k_lane], %no_input {in_bounds = [true, true]}
          : tensor<16x?xf16>, vector<1x4xf16>
      %rhs = vector.transfer_read %b[%row, %k_lane], %no_input {in_bounds = [true, true]}
          : tensor<16x?xf16>, vector<1x4xf16>
      %product = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%sum) <
        indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>],
        iterator_types = [],
        kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16, col_major = true>,
        semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
      > : vector<1x4xf16>, vector<1x4xf16> into vector<1x4xf32>
      scf.yield %product : vector<1x4xf32>
    }

    %room = tensor.empty() : tensor<1x4xf32>
    %piece = vector.transfer_write %total, %room[%c0, %c0] {in_bounds = [true, true]}
        : vector<1x4xf32>, tensor<1x4xf32>
    // C is added with a linalg op. With a vector.transfer_read, IREE 3.14 drops a linalg.fill of C.
    %mine = tensor.extract_slice %out[%row, %column] [1, 4] [1, 1] : tensor<16x16xf32> to tensor<1x4xf32>
    %stored = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]
    } ins(%piece : tensor<1x4xf32>) outs(%mine : tensor<1x4xf32>) {
    ^bb0(%new: f32, %old: f32):
      %both = arith.addf %new, %old : f32
      linalg.yield %both : f32
    } -> tensor<1x4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %out[%row, %column] [1, 4] [1, 1]
          : tensor<1x4xf32> into tensor<16x16xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : tensor<16x16xf32>
}
