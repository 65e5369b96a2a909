// Each thread sums one row, with a function from `sum.bc` in the working folder.
util.func private @rowsum(%x: tensor<64x32xf32>, %o: tensor<64xf32>) -> tensor<64xf32> {
  %r = scf.forall (%row) in (64) shared_outs(%out = %o) -> tensor<64xf32> {
    %xs = tensor.extract_slice %x[%row, 0] [1, 32] [1, 1] : tensor<64x32xf32> to tensor<1x32xf32>
    %os = tensor.extract_slice %out[%row] [1] [1] : tensor<64xf32> to tensor<1xf32>
    %s = linalg.reduce ins(%xs : tensor<1x32xf32>) outs(%os : tensor<1xf32>) dimensions = [1]
      (%element: f32, %sum: f32) {
        %next = iree_codegen.ukernel.generic
          {hal.executable.objects = [#hal.executable.object<{path = "sum.bc"}>]}
          "combine" ins(%sum, %element : f32, f32) fn_def_attrs {vm.import.module = "rocm"} -> f32
        linalg.yield %next : f32
      }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %out[%row] [1] [1] : tensor<1xf32> into tensor<64xf32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  util.return %r : tensor<64xf32>
}
