//! The limits, figures and budgets of probes hold for a program's dispatches too.

use super::{LISTED, PROGRAM, RUN, dispatches, matmul};
use crate::edits::*;
use crate::rows::{Rows, SUM};
use crate::support::*;
use std::time::{Duration, Instant};

#[test]
fn an_endless_loop_is_an_error_long_before_the_time_limit() {
    // No input is as large as 100.
    const ENDLESS: &str = "%limit = arith.constant 100.0 : $T
    %y = scf.while (%v = %x) : ($T) -> $T {
      %is_small = arith.cmpf olt, %v, %limit : $T
      scf.condition(%is_small) %v : $T
    } do {
    ^bb0(%v: $T):
      %negated = arith.negf %v : $T
      scf.yield %negated : $T
    }
    %after = arith.addf %before, %y : $T";
    let p = Rows { element: "f32", length: 8, step: SUM }.with_kernel(ENDLESS);
    p.run("embed k --out out").fails_once(1, "error[step-limit]").says("the dispatch");
    assert!(!p.path("out").exists());
}

#[test]
fn a_fault_on_inputs_that_have_no_finite_reference_still_counts() {
    const SUM_OF_ROOTS: &str = "%root = math.sqrt %x : $T\n%after = arith.addf %before, %root : $T";
    const STRAYS_IF_NEGATIVE: &str = "%zero = arith.constant 0.0 : $T
    %far = arith.constant 100000 : index
    %is_negative = arith.cmpf olt, %x, %zero : $T
    %column = arith.select %is_negative, %far, %j : index
    %y = tensor.extract %tile[%lane, %column] : tensor<64x$Lx$T>
    %root = math.sqrt %y : $T
    %after = arith.addf %before, %root : $T";
    let rows = Rows { element: "f32", length: 16, step: SUM_OF_ROOTS };
    rows.with_kernel(STRAYS_IF_NEGATIVE).run(RUN).exits(1).says("[out-of-bounds]");
}

#[test]
fn a_dispatch_past_the_limit_of_memory_is_refused_at_once() {
    let p = Project::small(&[]);
    p.run(RUN).passes();
    p.write("long.mlir", matmul("long", ["16", "16", &(1 << 24).to_string()]));
    let started = Instant::now();
    let run = p.shell(&format!("ulimit -v 4000000; ukembed {RUN} --probe long.mlir")).run();
    assert_eq!(dispatches(&run), ["lower unchecked"]);
    run.fails_once(1, "limit of 1 GiB of memory");
    assert!(started.elapsed() < Duration::from_secs(30));
}

#[test]
fn figures_and_budgets_cover_a_dispatch_and_name_it() {
    const HEAVY_CONSUMER: &str = "%room = tensor.empty() : tensor<64x64xf32>
  %mapped = linalg.map ins(%sum : tensor<64x64xf32>) outs(%room : tensor<64x64xf32>) (%x: f32, %unused: f32) {
    %power = math.powf %x, %x : f32
    %sine = math.sin %power : f32
    linalg.yield %sine : f32
  }
  return %mapped";
    let p = Project::small(&[]);
    let figures = |run: Run| run.json()["kernels"][0].take();
    let of_probes = figures(p.run("verify k --level lower --format json").passes());
    let registers = of_probes["vector_registers"].as_u64().unwrap();
    p.write(PROGRAM, matmul("heavy", ["64", "64", "4096"]).replace("return %sum", HEAVY_CONSUMER));
    p.write(MANIFEST, format!("budget.vector-registers = {registers}{LISTED}"));
    let run = p.run("verify k --level lower --format json");
    assert_eq!(dispatches(&run), ["lower failed"]);
    let of_all = figures(
        run.fails_once(1, "error[budget]").says(&format!("in the dispatch {}", &PROGRAM[2..])),
    );
    assert!(of_all["vector_registers"].as_u64().unwrap() > registers);
}

#[test]
fn scratch_has_a_budget() {
    let p = Rows { element: "f32", length: 1000, step: SUM }.right();
    p.edit(&[Append(MANIFEST, "[budget]\nspills = 10000\nscratch = 0")]);
    p.run("verify k --level lower")
        .fails_once(1, "of scratch for each lane, and its `scratch` budget is 0");
}
