// RUN: iree-opt %s

// C[128 x 128] += A[128 x K] * B[128 x K]^T, with bf16 inputs and K a multiple of 32.
//
// 256 threads are 2 x 2 waves of 64 lanes. Each wave owns 4 x 4 blocks of C, of 16 x 16 each.
// Every step stages 32 columns of A and B in workgroup memory.

// Rows are padded by 16 bytes, so that neighbouring rows start in different banks.
!staged = memref<128x40xbf16, #gpu.address_space<workgroup>>
!blocked = memref<8x16x40xbf16, #gpu.address_space<workgroup>>

util.func private @matmul_bf16_mfma16(
    %a: tensor<128x?xbf16>, %b: tensor<128x?xbf16>, %c: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %no_input = arith.constant 0.0 : bf16
  %zeros = arith.constant dense<0.0> : vector<4x4x1x4xf32>
  %k_size = tensor.dim %a, %c1 : tensor<128x?xbf16>

  %a_staged = memref.alloc() : !staged
  %b_staged = memref.alloc() : !staged
  %a_blocks = memref.expand_shape %a_staged [[0, 1], [2]] output_shape [8, 16, 40] : !staged into !blocked
  %b_blocks = memref.expand_shape %b_staged [[0, 1], [2]] output_shape [8, 16, 40] : !staged into !blocked

  %result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> tensor<128x128xf32> {
    %wave_m, %wave_n, %group, %row = affine.delinearize_index %thread into (2, 2, 4, 16)
        : index, index, index, index
    %block_m = arith.muli %wave_m, %c4 : index
    %block_n = arith.muli %wave_n, %c4 : index
    %lane_k = arith.muli %group, %c4 : index

    // Two threads copy each staged row.
    %copy_row, %copy_half = affine.delinearize_index %thread into (128, 2) : index, index
    %copy_column = arith.muli %copy_half, %c16 : index

    // The instruction gives a lane four elements of one row of each block. Rows of A and B are
    // staged in the order that makes those, over all its blocks, one 4 x 16 piece of C.
    %a_wave, %a_block, %lane_row = affine.delinearize_index %copy_row into (2, 4, 16) : index, index, index
    %a_row = affine.linearize_index disjoint [%a_wave, %lane_row, %a_block] by (2, 16, 4) : index
    %b_wave, %b_block, %lane_group, %element = affine.delinearize_index %copy_row into (2, 4, 4, 4)
        : index, index, index, index
    %b_row = affine.linearize_index disjoint [%b_wave, %lane_group, %b_block, %element] by (2, 4, 4, 4) : index
    %top = affine.linearize_index disjoint [%wave_m, %row, %c0] by (2, 16, 4) : index
    %left = affine.linearize_index disjoint [%wave_n, %group, %c0] by (2, 4, 16) : index

    %total = scf.for %k = %c0 to %k_size step %c32 iter_args(%sum = %zeros) -> vector<4x4x1x4xf32> {
      %k_copy = arith.addi %k, %copy_column : index
      %a_next = vector.transfer_read %a[%a_row, %k_copy], %no_input {in_bounds = [true]}
          : tensor<128x?xbf16>, vector<16xbf16>
      %b_next = vector.transfer_read %b[%b_row, %k_copy], %no_input {in_bounds = [true]}
          : tensor<128x?xbf16>, vector<16xbf16>

      // Every wave must be done with the last step's tiles before they are overwritten.
      gpu.barrier
      vector.transfer_write %a_next, %a_staged[%copy_row, %copy_column] {in_bounds = [true]}
          : vector<16xbf16>, !staged
      vector.transfer_write %b_next, %b_staged[%copy_row, %copy_column] {in_bounds = [true]}
          : vector<16xbf16>, !staged
      gpu.barrier

      %stepped = scf.for %kk = %c0 to %c32 step %c16 iter_args(%partial = %sum) -> vector<4x4x1x4xf32> {
        %k_lane = arith.addi %kk, %lane_k : index
        %lhs = vector.transfer_read %a_blocks[%block_m, %row, %k_lane], %no_input {in_bounds = [true, true, true]}
            : !blocked, vector<4x1x4xbf16>
        %rhs = vector.transfer_read %b_blocks[%block_n, %row, %k_lane], %no_input {in_bounds = [true, true, true]}
            : !blocked, vector<4x1x4xbf16>
        %product = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%partial) <
          indexing_maps = [affine_map<(m, n) -> (m)>, affine_map<(m, n) -> (n)>, affine_map<(m, n) -> (m, n)>],
          iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>],
          kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_BF16, col_major = true>,
          semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
        > : vector<4x1x4xbf16>, vector<4x1x4xbf16> into vector<4x4x1x4xf32>
        scf.yield %product : vector<4x4x1x4xf32>
      }
      scf.yield %stepped : vector<4x4x1x4xf32>
    }

    %finished = vector.shape_cast %total : vector<4x4x1x4xf32> to vector<4x16xf32>
    %room = tensor.empty() : tensor<4x16xf32>
    %piece = vector.transfer_write %finished, %room[%c0, %c0] {in_bounds = [true, true]}
        : vector<4x16xf32>, tensor<4x16xf32>

    // C is added with a linalg op. With a vector.transfer_read, IREE 3.14 drops a linalg.fill of C.
    %mine = tensor.extract_slice %out[%top, %left] [4, 16] [1, 1] : tensor<128x128xf32> to tensor<4x16xf32>
    %stored = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]
    } ins(%piece : tensor<4x16xf32>) outs(%mine : tensor<4x16xf32>) {
    ^bb0(%new: f32, %old: f32):
      %both = arith.addf %new, %old : f32
      linalg.yield %both : f32
    } -> tensor<4x16xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %out[%top, %left] [4, 16] [1, 1]
          : tensor<4x16xf32> into tensor<128x128xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : tensor<128x128xf32>
}
