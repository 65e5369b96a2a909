//! Kernels that add up the parts of a sum with atomics.

use crate::edits::*;
use crate::support::*;

const SPLIT_K: &str = "k/matmul.mlir";
const ATOMIC: &str =
    "%before = memref.atomic_rmw addf %part, %sums[%row, %line] : (f32, !sums) -> f32";
const WITHOUT_ATOMIC: Edit = Sub(
    SPLIT_K,
    ATOMIC,
    "%before = memref.load %sums[%row, %line] : !sums
      %after = arith.addf %before, %part : f32
      memref.store %after, %sums[%row, %line] : !sums",
);

fn split_k(edits: &[Edit]) -> Project {
    let p = Project::copy_of("cli/tests/split_k");
    p.edit(edits);
    p
}

#[test]
fn in_workgroup_memory_it_is_proved_and_races_without_its_atomic_or_a_barrier() {
    split_k(&[]).run("verify k --deny-warnings").passes().says("1 of 1 kernel proved");
    for (edit, words) in [
        (WITHOUT_ATOMIC, "reads workgroup memory that another wave wrote"),
        (Sub(SPLIT_K, "gpu.barrier // cleared", ""), "that another wave updated atomically"),
        (
            Sub(SPLIT_K, "gpu.barrier // summed", ""),
            "atomically updates workgroup memory that another wave read",
        ),
    ] {
        split_k(&[edit]).run("verify k").exits(1).says("error[race]").says(words);
    }
}

#[test]
fn in_global_memory_it_passes_and_races_without_its_atomic() {
    let in_place = |edits: &[Edit]| {
        let p = split_k(edits);
        let text = p.read(SPLIT_K);
        let (start, _) = text.split_once("    gpu.barrier // summed").unwrap();
        let end = "  } {mapping = [#gpu.thread<linear_dim_0>]}
  %result = bufferization.to_tensor %sums restrict writable : !sums to tensor<16x16xf32>
  util.return %result : tensor<16x16xf32>\n}\n";
        p.write(SPLIT_K, start.to_owned() + end);
        p.edit(&[
            Sub(SPLIT_K, "#gpu.address_space<workgroup>", "strided<[?, ?], offset: ?>, #amdgpu.address_space<fat_raw_buffer>"),
            Sub(SPLIT_K, "memref.alloc() : !sums", "bufferization.to_buffer %c : tensor<16x16xf32> to !sums"),
            Sub(SPLIT_K, "memref.store %zero, %sums[%own_row, %own_column] : !sums", ""),
            Sub(SPLIT_K, "%result = scf.forall (%thread) in (256) shared_outs(%out = %c) -> tensor<16x16xf32>", "scf.forall (%thread) in (256)"),
        ]);
        p
    };
    let p = in_place(&[]);
    p.run("verify k --deny-warnings --dump out").passes();
    assert!(p.read("out/gfx942/select_split_k/smallest.s").contains("buffer_atomic_"));
    in_place(&[WITHOUT_ATOMIC]).run("verify k").exits(1).says("error[race]").says("global memory");
}
