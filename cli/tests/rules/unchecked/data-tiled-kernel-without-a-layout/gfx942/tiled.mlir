util.func private @tiled(%a: tensor<1x?x2x4x16x4xf16>, %b: tensor<1x?x3x4x16x4xf16>, %c: tensor<1x1x3x2x4x16x4xf32>) -> tensor<1x1x3x2x4x16x4xf32>
    attributes {ukernel_inf = #rocm.ukernel_info<
      match = {archs = ["gfx942"], types = [f16, f16, f32], iteration_sizes_constraints = [
        #rocm.ukernel_iteration_size_constraint<index = 1, size_min = 100, size_max = 200, size_div = 48>
      ]},
      mma = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_F32_16x16x16_F16, intrinsics_m = 2, subgroups_n = 3>
    >} {
  util.return %c : tensor<1x1x3x2x4x16x4xf32>
}
