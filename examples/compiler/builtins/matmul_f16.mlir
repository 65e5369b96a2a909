// RUN: iree-opt %s

// C[128 x 128] += A[128 x K] * B[128 x K]^T, with f16 inputs and K a multiple of 32.
//
// 256 threads are 2 x 2 waves of 64 lanes. Each wave owns 4 x 4 blocks of C, of 16 x 16 each.
// Every step stages 32 columns of A and B in workgroup memory.
//
// This file names no target, so it goes wherever a pattern that names it goes.

// #column says where element k of a staged row is kept. In half of the rows the two halves change
// places, so that lanes that read together use different banks. Padding would take more memory.
#column = affine_map<(row, k) -> ((k + (row floordiv 2 + row floordiv 8) * 16) mod 32)>
!staged = memref<128x32xf16, #gpu.address_space<workgroup>>
!blocks = memref<8x16x32xf16, #gpu.address_space<workgroup>>

util.func private @matmul_f16(
    %a: tensor<128x?xf16>, %b: tensor<128x?xf16>, %c: tensor<128x128xf32>)
    -> tensor<128x128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %blocks_n = arith.constant 4 : index
  %piece = arith.constant 8 : index
  %turn = arith.constant 32 : index
  %step = arith.constant 32 : index
  %no_input = arith.constant 0.0 : f16
  %zeros = arith.constant dense<0.0> : vector<4x4x1x4xf32>
  %k_size = tensor.dim %b, %c1 : tensor<128x?xf16>

  %a_staged = memref.alloc() : !staged
  %b_staged = memref.alloc() : !staged
  %a_blocks = memref.expand_shape %a_staged [[0, 1], [2]] output_shape [8, 16, 32] : !staged into !blocks
  %b_blocks = memref.expand_shape %b_staged [[0, 1], [2]] output_shape [8, 16, 32] : !staged into !blocks

  %result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> tensor<128x128xf32> {
    %wave_m, %wave_n, %group, %row = affine.delinearize_index %thread into (2, 2, 4, 16)
        : index, index, index, index
    %block_m = arith.muli %wave_m, %c4 : index
    %block_n = arith.muli %wave_n, %blocks_n : index
    %lane_k = arith.muli %group, %piece : index

    // Four threads copy 16 bytes each of a row, so that one load takes all of it. A thread has two rows.
    %copy_row, %copy_piece = affine.delinearize_index %thread into (64, 4) : index, index
    %copy_row2 = arith.addi %copy_row, %c64 : index
    %copy_k = arith.muli %copy_piece, %piece : index
    %copy_column = affine.apply #column(%copy_row, %copy_k)

    // The instruction gives a lane 4 elements of one row of each block. Rows of A and B are
    // staged in the order that makes those, over all its blocks, one 4 x 16 part of C.
    %a_block, %lane_row = affine.delinearize_index %copy_row into (4, 16) : index, index
    %a_row = affine.linearize_index disjoint [%lane_row, %a_block] by (16, 4) : index
    %a_row2 = arith.addi %a_row, %c64 : index
    %b_wave, %b_block, %lane_group, %element = affine.delinearize_index %copy_row into (2, 4, 4, 4)
        : index, index, index, index
    %b_row = affine.linearize_index disjoint [%b_wave, %lane_group, %b_block, %element] by (2, 4, 4, 4) : index
    %b_row2 = arith.addi %b_row, %c64 : index
    %top = affine.linearize_index disjoint [%wave_m, %row, %c0] by (2, 16, 4) : index
    %left = affine.linearize_index disjoint [%wave_n, %group, %c0] by (2, 4, 16) : index

    %total = scf.for %k = %c0 to %k_size step %step iter_args(%sum = %zeros) -> vector<4x4x1x4xf32> {
      %k_copy = arith.addi %k, %copy_k : index
      %a_next = vector.transfer_read %a[%a_row, %k_copy], %no_input {in_bounds = [true]}
          : tensor<128x?xf16>, vector<8xf16>
      %a_next2 = vector.transfer_read %a[%a_row2, %k_copy], %no_input {in_bounds = [true]}
          : tensor<128x?xf16>, vector<8xf16>
      %b_next = vector.transfer_read %b[%b_row, %k_copy], %no_input {in_bounds = [true]}
          : tensor<128x?xf16>, vector<8xf16>
      %b_next2 = vector.transfer_read %b[%b_row2, %k_copy], %no_input {in_bounds = [true]}
          : tensor<128x?xf16>, vector<8xf16>

      // Every wave must be done with the last step's tiles before they are overwritten.
      gpu.barrier
      vector.store %a_next, %a_staged[%copy_row, %copy_column] : !staged, vector<8xf16>
      vector.store %a_next2, %a_staged[%copy_row2, %copy_column] : !staged, vector<8xf16>
      vector.store %b_next, %b_staged[%copy_row, %copy_column] : !staged, vector<8xf16>
      vector.store %b_next2, %b_staged[%copy_row2, %copy_column] : !staged, vector<8xf16>
      gpu.barrier

      // A turn takes 32 columns. Which lane has which does not matter, so long as A and B agree.
      %stepped = scf.for %kk = %c0 to %step step %turn iter_args(%partial = %sum) -> vector<4x4x1x4xf32> {
        %k_lane = arith.addi %kk, %lane_k : index
        %column = affine.apply #column(%row, %k_lane)
        %a_read = vector.transfer_read %a_blocks[%block_m, %row, %column], %no_input {in_bounds = [true, true, true]}
            : !blocks, vector<4x1x8xf16>
        %b_read = vector.transfer_read %b_blocks[%block_n, %row, %column], %no_input {in_bounds = [true, true, true]}
            : !blocks, vector<4x1x8xf16>
        %lhs = vector.shape_cast %a_read : vector<4x1x8xf16> to vector<4x2x1x4xf16>
        %rhs = vector.shape_cast %b_read : vector<4x1x8xf16> to vector<4x2x1x4xf16>
        %product = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%partial) <
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
          kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16, col_major = true>,
          semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
        > : vector<4x2x1x4xf16>, vector<4x2x1x4xf16> into vector<4x4x1x4xf32>
        scf.yield %product : vector<4x4x1x4xf32>
      }
      scf.yield %stepped : vector<4x4x1x4xf32>
    }

    %finished = vector.shape_cast %total : vector<4x4x1x4xf32> to vector<4x16xf32>
    %room = tensor.empty() : tensor<4x16xf32>
    %part = vector.transfer_write %finished, %room[%c0, %c0] {in_bounds = [true, true]}
        : vector<4x16xf32>, tensor<4x16xf32>

    // C is added with a linalg op. With a vector.transfer_read, IREE 3.14 drops a linalg.fill of C.
    %mine = tensor.extract_slice %out[%top, %left] [4, 16] [1, 1]
        : tensor<128x128xf32> to tensor<4x16xf32>
    %stored = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]
    } ins(%part : tensor<4x16xf32>) outs(%mine : tensor<4x16xf32>) {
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
