!partial_sums = memref<2xf32, #gpu.address_space<workgroup>>

util.func private @sum(%x: tensor<1x?xf32>, %start: tensor<1xf32>) -> tensor<1xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %stride = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  %width = tensor.dim %x, %c1 : tensor<1x?xf32>
  %of_waves = memref.alloc() : !partial_sums
  %result = scf.forall (%thread) in (128) shared_outs(%out = %start) -> tensor<1xf32> {
    %wave, %lane = affine.delinearize_index %thread into (2, 64) : index, index
    %of_lane = scf.for %column = %thread to %width step %stride iter_args(%so_far = %zero) -> f32 {
      %element = tensor.extract %x[%c0, %column] : tensor<1x?xf32>
      %next = arith.addf %so_far, %element : f32
      scf.yield %next : f32
    }
    %of_wave = gpu.subgroup_reduce add %of_lane : (f32) -> f32
    memref.store %of_wave, %of_waves[%wave] : !partial_sums
    gpu.barrier
    %first = memref.load %of_waves[%c0] : !partial_sums
    %second = memref.load %of_waves[%c1] : !partial_sums
    %both = arith.addf %first, %second : f32
    %mine = tensor.extract_slice %out[0] [1] [1] : tensor<1xf32> to tensor<1xf32>
    %is_writer = arith.cmpi eq, %thread, %c0 : index
    %done = scf.if %is_writer -> tensor<1xf32> {
      %old = tensor.extract %mine[%c0] : tensor<1xf32>
      %total = arith.addf %old, %both : f32
      %new = tensor.insert %total into %mine[%c0] : tensor<1xf32>
      scf.yield %new : tensor<1xf32>
    } else {
      scf.yield %mine : tensor<1xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %out[0] [1] [1] : tensor<1xf32> into tensor<1xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %result : tensor<1xf32>
}
