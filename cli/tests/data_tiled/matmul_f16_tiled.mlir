// RUN: iree-opt %s

// C[64 x 64] += A[64 x K] * B[64 x K]^T, on operands that IREE has cut into tiles, with 32 of K in each.
//
// 256 threads are 2 x 2 waves of 64 lanes. Each wave owns 2 x 2 blocks of C, of 16 x 16 each. The
// layout puts what a lane needs of a block side by side, so nothing is staged in workgroup memory.

// Tile, tile of K, wave, block, group of lanes, lane in the group, half of the tile's K, element.
!input = tensor<1x?x2x2x4x16x2x4xf16>
// Tile along M and N, wave along both, block along both, group of lanes, lane in the group, element.
!output = tensor<1x1x2x2x2x2x4x16x4xf32>
!lane_output = tensor<1x1x1x1x2x2x1x1x4xf32>
#each = affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d4, d5, d6, d7, d8)>

util.func private @matmul_f16_tiled(%a: !input, %b: !input, %c: !output) -> !output attributes {
  ukernel_info = #rocm.ukernel_info<
    match = {archs = ["gfx942"], types = [f16, f16, f32]},
    mma = #iree_gpu.data_tiled_mma_layout<
      intrinsic = MFMA_F32_16x16x16_F16,
      subgroups_m = 2, intrinsics_m = 2, subgroups_n = 2, intrinsics_n = 2,
      intrinsics_k = 2, operands_interleaving_intrinsics_k = [0, 1]>>
} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %no_input = arith.constant 0.0 : f16
  %zeros = arith.constant dense<0.0> : vector<2x2x4x1xf32>
  %k_tiles = tensor.dim %a, %c1 : !input

  %result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> !output {
    %wave_m, %wave_n, %group, %lane = affine.delinearize_index %thread into (2, 2, 4, 16)
        : index, index, index, index

    %total = scf.for %k = %c0 to %k_tiles step %c1 iter_args(%sum = %zeros) -> vector<2x2x4x1xf32> {
      %a_part = vector.transfer_read %a[%c0, %k, %wave_m, %c0, %group, %lane, %c0, %c0], %no_input
          {in_bounds = [true, true, true, true, true]} : !input, vector<2x1x1x2x4xf16>
      %b_part = vector.transfer_read %b[%c0, %k, %wave_n, %c0, %group, %lane, %c0, %c0], %no_input
          {in_bounds = [true, true, true, true, true]} : !input, vector<2x1x1x2x4xf16>
      %lhs = vector.shape_cast %a_part : vector<2x1x1x2x4xf16> to vector<2x2x1x4xf16>
      %rhs = vector.shape_cast %b_part : vector<2x1x1x2x4xf16> to vector<2x2x4x1xf16>
      %product = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%sum) <
        indexing_maps = [
          affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>
        ],
        iterator_types = [
          #linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>
        ],
        kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
        semantics = #iree_gpu.mma_semantics<distributed = true, opaque = true>
      > : vector<2x2x1x4xf16>, vector<2x2x4x1xf16> into vector<2x2x4x1xf32>
      scf.yield %product : vector<2x2x4x1xf32>
    }

    %finished = vector.shape_cast %total : vector<2x2x4x1xf32> to vector<2x2x1x1x4xf32>
    %room = tensor.empty() : !lane_output
    %piece = vector.transfer_write %finished, %room[%c0, %c0, %c0, %c0, %c0, %c0, %c0, %c0, %c0]
        {in_bounds = [true, true, true, true, true]} : vector<2x2x1x1x4xf32>, !lane_output

    // C is added with a linalg op. With a vector.transfer_read, IREE 3.14 drops a linalg.fill of C.
    %mine = tensor.extract_slice %out[0, 0, %wave_m, %wave_n, 0, 0, %group, %lane, 0]
        [1, 1, 1, 1, 2, 2, 1, 1, 4] [1, 1, 1, 1, 1, 1, 1, 1, 1] : !output to !lane_output
    %stored = linalg.generic {
      indexing_maps = [#each, #each],
      iterator_types = [
        "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel"
      ]
    } ins(%piece : !lane_output) outs(%mine : !lane_output) {
    ^bb0(%new: f32, %old: f32):
      %both = arith.addf %new, %old : f32
      linalg.yield %both : f32
    } -> !lane_output
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %out[0, 0, %wave_m, %wave_n, 0, 0, %group, %lane, 0]
          [1, 1, 1, 1, 2, 2, 1, 1, 4] [1, 1, 1, 1, 1, 1, 1, 1, 1] : !lane_output into !output
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : !output
}
