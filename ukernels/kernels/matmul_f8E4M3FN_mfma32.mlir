// RUN: iree-opt %s
// `cargo xtask kernels` writes this file from ukembed's `templates/`.

// C[128 x 128] += A[128 x K] * B[128 x K]^T, with f8E4M3FN inputs and K a multiple of 64.
//
// 256 threads are 2 x 2 waves of 64 lanes. Each wave owns 4 x 4 blocks of C, of 16 x 16 each.
// Every step stages 128 columns of A and B in workgroup memory, which is a whole cache line of each row.
//
// This file names no target, so it goes wherever a pattern that names it goes.

// #column says where element k of a staged row is kept. Each row is rotated by an amount of its own,
// so that lanes that read together use different banks. Padding would take more memory.
#column = affine_map<(row, k) -> ((k + (row + (row mod 16) floordiv 8) * 32) mod 128)>
!staged = memref<128x128xf8E4M3FN, #gpu.address_space<workgroup>>
!blocks = memref<8x16x128xf8E4M3FN, #gpu.address_space<workgroup>>

util.func private @matmul_f8E4M3FN_mfma32(
    %a: tensor<128x?xf8E4M3FN>, %b: tensor<128x?xf8E4M3FN>, %c: tensor<128x128xf32>)
    -> tensor<128x128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  %blocks_m = arith.constant 4 : index
  %piece = arith.constant 16 : index
  %read = arith.constant 16 : index
  %turn = arith.constant 64 : index
  %step = arith.constant 128 : index
  %no_input = arith.constant 0.0 : f8E4M3FN
  %zeros = arith.constant dense<0.0> : vector<4x4x4x1xf32>
  %k_size = tensor.dim %b, %c1 : tensor<128x?xf8E4M3FN>
  %last_piece = arith.subi %k_size, %piece : index

  %a_staged = memref.alloc() : !staged
  %b_staged = memref.alloc() : !staged
  %a_blocks = memref.expand_shape %a_staged [[0, 1], [2]] output_shape [8, 16, 128] : !staged into !blocks
  %b_blocks = memref.expand_shape %b_staged [[0, 1], [2]] output_shape [8, 16, 128] : !staged into !blocks

  %result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> tensor<128x128xf32> {
    %wave_m, %wave_n, %group, %row = affine.delinearize_index %thread into (2, 2, 4, 16)
        : index, index, index, index
    %block_m = arith.muli %wave_m, %blocks_m : index
    %block_n = arith.muli %wave_n, %c4 : index
    %lane_k = arith.muli %group, %read : index

    // Eight threads copy 16 bytes each of a row, so that one load takes a whole cache line.
    %first_row, %copy_piece = affine.delinearize_index %thread into (32, 8) : index, index
    %copy_k = arith.muli %copy_piece, %piece : index

    // Where K is static, LLVM would unroll this loop until registers spill, so its last line forbids that.
    %total = scf.for %k = %c0 to %k_size step %step iter_args(%sum = %zeros) -> vector<4x4x4x1xf32> {
      // The last step may have only half of its columns. The threads of the other half copy what no turn reads.
      %k_left = arith.subi %k_size, %k : index
      %columns = arith.minsi %k_left, %step : index
      %k_wanted = arith.addi %k, %copy_k : index
      %k_copy = arith.minsi %k_wanted, %last_piece : index

      // Every wave must be done with the last step's tiles before they are overwritten.
      gpu.barrier
      scf.for %rows_done = %c0 to %c128 step %c32 {
        %copy_row = arith.addi %rows_done, %first_row : index
        %copy_column = affine.apply #column(%copy_row, %copy_k)

        // The instruction gives a lane 4 elements of one column of each block. Rows of A and B are
        // staged in the order that makes those, over all its blocks, one 16 x 4 part of C.
        %a_wave, %a_block, %lane_group, %element = affine.delinearize_index %copy_row into (2, 4, 4, 4)
            : index, index, index, index
        %a_row = affine.linearize_index disjoint [%a_wave, %lane_group, %a_block, %element] by (2, 4, 4, 4) : index
        %b_wave, %b_block, %lane_row = affine.delinearize_index %copy_row into (2, 4, 16) : index, index, index
        %b_row = affine.linearize_index disjoint [%b_wave, %lane_row, %b_block] by (2, 16, 4) : index

        %a_next = vector.transfer_read %a[%a_row, %k_copy], %no_input {in_bounds = [true]}
            : tensor<128x?xf8E4M3FN>, vector<16xf8E4M3FN>
        %b_next = vector.transfer_read %b[%b_row, %k_copy], %no_input {in_bounds = [true]}
            : tensor<128x?xf8E4M3FN>, vector<16xf8E4M3FN>
        vector.store %a_next, %a_staged[%copy_row, %copy_column] : !staged, vector<16xf8E4M3FN>
        vector.store %b_next, %b_staged[%copy_row, %copy_column] : !staged, vector<16xf8E4M3FN>
      }
      gpu.barrier

      // A turn takes 64 columns. Which lane has which does not matter, so long as A and B agree.
      %stepped = scf.for %kk = %c0 to %columns step %turn iter_args(%partial = %sum) -> vector<4x4x4x1xf32> {
        %k_lane = arith.addi %kk, %lane_k : index
        %column = affine.apply #column(%row, %k_lane)
        %a_read = vector.transfer_read %a_blocks[%block_m, %row, %column], %no_input {in_bounds = [true, true, true]}
            : !blocks, vector<4x1x16xf8E4M3FN>
        %b_read = vector.transfer_read %b_blocks[%block_n, %row, %column], %no_input {in_bounds = [true, true, true]}
            : !blocks, vector<4x1x16xf8E4M3FN>
        %lhs = vector.shape_cast %a_read : vector<4x1x16xf8E4M3FN> to vector<4x2x1x8xf8E4M3FN>
        %rhs = vector.shape_cast %b_read : vector<4x1x16xf8E4M3FN> to vector<4x2x1x8xf8E4M3FN>
        %product = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%partial) <
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
          kind = #iree_gpu.mma_layout<MFMA_F32_16x16x32_F8E4M3FN>,
          semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
        > : vector<4x2x1x8xf8E4M3FN>, vector<4x2x1x8xf8E4M3FN> into vector<4x4x4x1xf32>
        scf.yield %product : vector<4x4x4x1xf32>
      }
      scf.yield %stepped : vector<4x4x4x1xf32>
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}

    // Neighbouring lanes have neighbouring parts, so that they load and store whole cache lines of C too.
    %top = affine.linearize_index disjoint [%wave_m, %group, %c0] by (2, 4, 16) : index
    %left = affine.linearize_index disjoint [%wave_n, %row, %c0] by (2, 16, 4) : index
    %by_row = vector.transpose %total, [0, 2, 3, 1] : vector<4x4x4x1xf32> to vector<4x4x1x4xf32>
    %finished = vector.shape_cast %by_row : vector<4x4x1x4xf32> to vector<16x4xf32>
    %room = tensor.empty() : tensor<16x4xf32>
    %part = vector.transfer_write %finished, %room[%c0, %c0] {in_bounds = [true, true]}
        : vector<16x4xf32>, tensor<16x4xf32>

    // C is added with a linalg op. With a vector.transfer_read, IREE 3.14 drops a linalg.fill of C.
    %mine = tensor.extract_slice %out[%top, %left] [16, 4] [1, 1]
        : tensor<128x128xf32> to tensor<16x4xf32>
    %stored = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]
    } ins(%part : tensor<16x4xf32>) outs(%mine : tensor<16x4xf32>) {
    ^bb0(%new: f32, %old: f32):
      %both = arith.addf %new, %old : f32
      linalg.yield %both : f32
    } -> tensor<16x4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %out[%top, %left] [16, 4] [1, 1]
          : tensor<16x4xf32> into tensor<128x128xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : tensor<128x128xf32>
}

// The same for a dynamic M, which IREE splits into blocks of 128 rows. Each slice of C keeps all three
// dimensions: with fewer, IREE 3.14 cannot fuse the op that follows the matmul.
util.func private @matmul_f8E4M3FN_mfma32_blocked(
    %a: tensor<1x128x?xf8E4M3FN>, %b: tensor<128x?xf8E4M3FN>, %c: tensor<1x128x128xf32>)
    -> tensor<1x128x128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  %blocks_m = arith.constant 4 : index
  %piece = arith.constant 16 : index
  %read = arith.constant 16 : index
  %turn = arith.constant 64 : index
  %step = arith.constant 128 : index
  %no_input = arith.constant 0.0 : f8E4M3FN
  %zeros = arith.constant dense<0.0> : vector<4x4x4x1xf32>
  %k_size = tensor.dim %b, %c1 : tensor<128x?xf8E4M3FN>
  %last_piece = arith.subi %k_size, %piece : index

  %a_staged = memref.alloc() : !staged
  %b_staged = memref.alloc() : !staged
  %a_blocks = memref.expand_shape %a_staged [[0, 1], [2]] output_shape [8, 16, 128] : !staged into !blocks
  %b_blocks = memref.expand_shape %b_staged [[0, 1], [2]] output_shape [8, 16, 128] : !staged into !blocks

  %result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> tensor<1x128x128xf32> {
    %wave_m, %wave_n, %group, %row = affine.delinearize_index %thread into (2, 2, 4, 16)
        : index, index, index, index
    %block_m = arith.muli %wave_m, %blocks_m : index
    %block_n = arith.muli %wave_n, %c4 : index
    %lane_k = arith.muli %group, %read : index

    // Eight threads copy 16 bytes each of a row, so that one load takes a whole cache line.
    %first_row, %copy_piece = affine.delinearize_index %thread into (32, 8) : index, index
    %copy_k = arith.muli %copy_piece, %piece : index

    // Where K is static, LLVM would unroll this loop until registers spill, so its last line forbids that.
    %total = scf.for %k = %c0 to %k_size step %step iter_args(%sum = %zeros) -> vector<4x4x4x1xf32> {
      // The last step may have only half of its columns. The threads of the other half copy what no turn reads.
      %k_left = arith.subi %k_size, %k : index
      %columns = arith.minsi %k_left, %step : index
      %k_wanted = arith.addi %k, %copy_k : index
      %k_copy = arith.minsi %k_wanted, %last_piece : index

      // Every wave must be done with the last step's tiles before they are overwritten.
      gpu.barrier
      scf.for %rows_done = %c0 to %c128 step %c32 {
        %copy_row = arith.addi %rows_done, %first_row : index
        %copy_column = affine.apply #column(%copy_row, %copy_k)

        // The instruction gives a lane 4 elements of one column of each block. Rows of A and B are
        // staged in the order that makes those, over all its blocks, one 16 x 4 part of C.
        %a_wave, %a_block, %lane_group, %element = affine.delinearize_index %copy_row into (2, 4, 4, 4)
            : index, index, index, index
        %a_row = affine.linearize_index disjoint [%a_wave, %lane_group, %a_block, %element] by (2, 4, 4, 4) : index
        %b_wave, %b_block, %lane_row = affine.delinearize_index %copy_row into (2, 4, 16) : index, index, index
        %b_row = affine.linearize_index disjoint [%b_wave, %lane_row, %b_block] by (2, 16, 4) : index

        %a_next = vector.transfer_read %a[%c0, %a_row, %k_copy], %no_input {in_bounds = [true]}
            : tensor<1x128x?xf8E4M3FN>, vector<16xf8E4M3FN>
        %b_next = vector.transfer_read %b[%b_row, %k_copy], %no_input {in_bounds = [true]}
            : tensor<128x?xf8E4M3FN>, vector<16xf8E4M3FN>
        vector.store %a_next, %a_staged[%copy_row, %copy_column] : !staged, vector<16xf8E4M3FN>
        vector.store %b_next, %b_staged[%copy_row, %copy_column] : !staged, vector<16xf8E4M3FN>
      }
      gpu.barrier

      // A turn takes 64 columns. Which lane has which does not matter, so long as A and B agree.
      %stepped = scf.for %kk = %c0 to %columns step %turn iter_args(%partial = %sum) -> vector<4x4x4x1xf32> {
        %k_lane = arith.addi %kk, %lane_k : index
        %column = affine.apply #column(%row, %k_lane)
        %a_read = vector.transfer_read %a_blocks[%block_m, %row, %column], %no_input {in_bounds = [true, true, true]}
            : !blocks, vector<4x1x16xf8E4M3FN>
        %b_read = vector.transfer_read %b_blocks[%block_n, %row, %column], %no_input {in_bounds = [true, true, true]}
            : !blocks, vector<4x1x16xf8E4M3FN>
        %lhs = vector.shape_cast %a_read : vector<4x1x16xf8E4M3FN> to vector<4x2x1x8xf8E4M3FN>
        %rhs = vector.shape_cast %b_read : vector<4x1x16xf8E4M3FN> to vector<4x2x1x8xf8E4M3FN>
        %product = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%partial) <
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
          kind = #iree_gpu.mma_layout<MFMA_F32_16x16x32_F8E4M3FN>,
          semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
        > : vector<4x2x1x8xf8E4M3FN>, vector<4x2x1x8xf8E4M3FN> into vector<4x4x4x1xf32>
        scf.yield %product : vector<4x4x4x1xf32>
      }
      scf.yield %stepped : vector<4x4x4x1xf32>
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}

    // Neighbouring lanes have neighbouring parts, so that they load and store whole cache lines of C too.
    %top = affine.linearize_index disjoint [%wave_m, %group, %c0] by (2, 4, 16) : index
    %left = affine.linearize_index disjoint [%wave_n, %row, %c0] by (2, 16, 4) : index
    %by_row = vector.transpose %total, [0, 2, 3, 1] : vector<4x4x4x1xf32> to vector<4x4x1x4xf32>
    %finished = vector.shape_cast %by_row : vector<4x4x1x4xf32> to vector<16x4xf32>
    %room = tensor.empty() : tensor<1x16x4xf32>
    %part = vector.transfer_write %finished, %room[%c0, %c0, %c0] {in_bounds = [true, true]}
        : vector<16x4xf32>, tensor<1x16x4xf32>

    // C is added with a linalg op. With a vector.transfer_read, IREE 3.14 drops a linalg.fill of C.
    %mine = tensor.extract_slice %out[0, %top, %left] [1, 16, 4] [1, 1, 1]
        : tensor<1x128x128xf32> to tensor<1x16x4xf32>
    %stored = linalg.generic {
      indexing_maps = [affine_map<(o, i, j) -> (o, i, j)>, affine_map<(o, i, j) -> (o, i, j)>],
      iterator_types = ["parallel", "parallel", "parallel"]
    } ins(%part : tensor<1x16x4xf32>) outs(%mine : tensor<1x16x4xf32>) {
    ^bb0(%new: f32, %old: f32):
      %both = arith.addf %new, %old : f32
      linalg.yield %both : f32
    } -> tensor<1x16x4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %out[0, %top, %left] [1, 16, 4] [1, 1, 1]
          : tensor<1x16x4xf32> into tensor<1x128x128xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : tensor<1x128x128xf32>
}
