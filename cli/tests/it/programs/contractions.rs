//! Users' exact shapes of a matmul.

use super::{RUN, dispatches, matmul};
use crate::probes::{losing_a_step, probes};
use crate::support::*;

#[test]
fn a_shape_that_no_other_probe_has_is_run() {
    let p = losing_a_step("eq", 400);
    p.run(RUN).passes();
    p.write("model.mlir", matmul("fine", ["32", "48", "64"]) + &matmul("hit", ["32", "48", "400"]));
    let run = p.run("verify k --probe model.mlir --format json").fails_once(1, "[wrong-result]");
    assert_eq!(dispatches(&run), ["run passed", "run failed"]);
    assert!(probes(&run, "failed")[0].starts_with("model.mlir:hit"));
    run.says("model.mlir:7:10");
}

#[test]
fn a_large_matmul_costs_only_the_workgroups_that_are_run() {
    let p = Project::copy_of("ukernels");
    let plain = matmul("plain", ["8192", "2560", "5120"]);
    // This one needs the CPU back end.
    let narrowed = plain.replace("@plain", "@narrowed").replace(
        "return %sum : tensor<8192x2560xf32>",
        "%narrow = arith.truncf %sum : tensor<8192x2560xf32> to tensor<8192x2560xf16>
  return %narrow : tensor<8192x2560xf16>",
    );
    p.write("model.mlir", plain + &narrowed.replacen("f32> {", "f16> {", 1));
    // All its workgroups would take minutes, and a probe that is cut short is a warning.
    let command = "verify k --targets gfx942 --probe model.mlir --timeout 60 --deny-warnings";
    assert_eq!(dispatches(&p.run(&format!("{command} --format json")).passes()), ["run passed"; 2]);
}

#[test]
fn what_is_fused_with_a_matmul_is_run_with_it() {
    let scaled = "%room = tensor.empty() : tensor<32x48xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}
    ins(%sum : tensor<32x48xf32>) outs(%room : tensor<32x48xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %scaled = arith.mulf %x, %scale : f32
    %bent = math.tanh %scaled : f32
    linalg.yield %bent : f32
  } -> tensor<32x48xf32>
  return %out";
    let program = matmul("f", ["32", "48", "400"]).replace("@f(", "@f(%scale: f32, ");
    for (lost_at, row) in [(416, "run passed"), (400, "run failed")] {
        let p = losing_a_step("eq", lost_at);
        p.write("model.mlir", program.replace("return %sum", scaled));
        assert_eq!(dispatches(&p.run(&format!("{RUN} --probe model.mlir"))), [row]);
    }
}
