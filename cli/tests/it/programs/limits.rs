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
    // With a dynamic K, the probes would take more registers than the consumer does.
    p.require_bound("%a", "%columns", "16", "16");
    let figures = |run: Run| run.json()["kernels"][0].take();
    let of_probes = figures(p.run("verify k --level lower --format json").passes());
    let registers = of_probes["vector_registers"].as_u64().unwrap();
    p.write(PROGRAM, matmul("heavy", ["64", "64", "16"]).replace("return %sum", HEAVY_CONSUMER));
    p.write(MANIFEST, format!("budget.vector-registers = {registers}{LISTED}"));
    let run = p.run("verify k --level lower --format json");
    assert_eq!(dispatches(&run), ["lower failed"]);
    let of_all = figures(
        run.fails_once(1, "error[budget]").says(&format!("in the dispatch {}", &PROGRAM[2..])),
    );
    assert!(of_all["vector_registers"].as_u64().unwrap() > registers);
}

#[test]
fn an_endless_reduction_that_only_a_large_program_has_is_an_error() {
    const ENDLESS: &str = "%long = arith.constant 4096 : index
    %never = arith.constant 4611686018427387904 : index
    %is_long = arith.cmpi eq, %k_size, %long : index
    %end = arith.select %is_long, %never, %k_size : index
    %total = scf.for %count = %c0 to %end";
    let p = Project::starter(&[
        Sub(KERNEL, "%total = scf.for %k = %c0 to %k_size", ENDLESS),
        Sub(KERNEL, "%k_left =", "%k = arith.remui %count, %k_size : index\n%k_left ="),
    ]);
    p.write("long.mlir", matmul("long", ["256", "384", "4096"]));
    let run = p.run("verify k --probe long.mlir --format json");
    assert_eq!(dispatches(&run), ["run passed", "lower failed"]);
    // Its share of multiplications stops it. That of instructions is a hundred million.
    let said = run.fails_once(1, "error[step-limit]").stderr;
    let steps = said.split("has not ended after ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(steps.parse::<u64>().unwrap() < 10_000_000, "{steps}");
}

#[test]
fn a_budget_on_loads_holds_for_a_dispatch() {
    let p = Project::small(&[]);
    p.write(PROGRAM, matmul("plain", ["64", "64", "64"]));
    p.write(MANIFEST, format!("budget.load-efficiency = 0.99{LISTED}"));
    assert_eq!(dispatches(&p.run(RUN).exits(1)), ["run failed"]);
}

#[test]
fn a_tool_that_fails_on_the_sizes_of_a_dispatch_leaves_nothing_in_the_cache() {
    let p = Project::small(&[]);
    // The flag makes IREE's CPU back end the reference.
    let with_scalar = super::with_consumer("arith.negf %x fastmath<nsz> : f32", "f32")
        .replace("%start = arith.constant 0.0 : f32", "")
        .replacen("%a: ", "%start: f32, %a: ", 1);
    p.write(PROGRAM, with_scalar);
    p.write(MANIFEST, LISTED);
    p.wrap_iree(
        r#"case $* in *--canonicalize*) input=$here/input$$; cat >"$input"; exec <"$input"
  [ -e "$here/crash" ] && grep -q @reference "$input" && kill -ABRT $$;; esac"#,
    );
    let runner = iree_dir().join("iree-run-module");
    std::os::unix::fs::symlink(runner, p.path("iree/iree-run-module")).unwrap();
    p.write("crash", "");
    assert_eq!(dispatches(&p.run(RUN).says("gives no reference")), ["lower unchecked"]);
    std::fs::remove_file(p.path("crash")).unwrap();
    assert_eq!(dispatches(&p.run(RUN).passes()), ["run passed"]);
}

#[test]
fn a_skipped_column_shows_where_most_rows_have_the_same_maximum() {
    const GREATEST_ROOT: &str =
        "%root = math.sqrt %x : $T\n%after = arith.maximumf %before, %root : $T";
    let p = Rows { element: "bf16", length: 2048, step: GREATEST_ROOT }.leaving_out(7);
    assert_eq!(dispatches(&p.run(RUN).says("[wrong-result]")), ["run failed"]);
}
