//! No file, summary, JUnit case or lock says `passed` for work that was not done.

use crate::edits::*;
use crate::support::*;
use serde_json::{Value, json};

/// Each row as `probe reached status`.
fn rows(report: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let row = |row: &Value| ["probe", "reached", "status"].map(|key| text(&row[key])).join(" ");
    report["coverage"].as_array().unwrap().iter().map(row).collect()
}

/// The rows of the probes that `lower` has too.
fn basic_rows(report: &Value) -> Vec<String> {
    rows(report)[..3].to_vec()
}

fn statuses(report: &Value) -> Vec<&str> {
    report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["status"].as_str().unwrap())
        .collect()
}

#[test]
fn a_right_catalog_has_a_passed_row_for_each_probe() {
    let p = Project::small(&[]);
    assert_eq!(p.run("verify k --level lit --format json").json()["coverage"], json!([]));
    assert_eq!(rows(&p.run("verify k --level check --format json").json()), ["- check passed"]);
    let report = p.run("verify k --level run --format json").passes().json();
    assert!(rows(&report).iter().all(|row| row.ends_with(" run passed")));
    assert_eq!(
        report["coverage"][1],
        json!({
            "pattern": "select_matmul_f16", "file": "gfx942/ukernel_patterns.mlir", "kernel": "matmul_16x16", "target": "gfx942", "probe": "several-tiles",
            "shapes": ["tensor<48x32xf16>", "tensor<48x32xf16>", "tensor<48x48xf32>"],
            "reached": "run", "status": "passed", "reason": null,
            "evidence": "proved", "proof_ended": null, "workgroups": {"run": 9, "total": 9}, "inputs": null,
        })
    );
    assert_snapshot("coverage.txt", &p.run("verify k --level run --coverage").passes().stdout);
    p.run("verify k --level check --coverage --format json").says("reached  status").json();
}

#[test]
fn an_allowed_failure_to_compile_is_unchecked_everywhere() {
    let p = Project::small(&[SMALLEST_FAILS]);
    let run = p.run("verify k --level run --allow lowering --format json").passes();
    let report = run.json();
    assert_eq!(
        basic_rows(&report),
        ["smallest check unchecked", "several-tiles run passed", "dynamic run passed"]
    );
    assert_eq!(statuses(&report), ["unchecked"; 2]);
    assert_eq!(
        (&report["kernels"][0]["measured_probes"], &report["kernels"][0]["probes"]),
        (&json!(22), &json!(23))
    );
    run.says("0 of 2 files passed `run`")
        .says("0 of 1 kernel reached `run`")
        .says("(from 22 of 23 probes)");

    p.run("verify k --level run --allow lowering --format junit")
        .says("failures=\"0\" errors=\"0\" skipped=\"2\"");
    p.run("verify k --level run --allow lowering --deny-warnings")
        .fails_once(1, "`matmul_16x16` was not run for gfx942");
    let quiet =
        p.run("verify k --level run --allow lowering,unchecked --format json --deny-warnings");
    assert_eq!(statuses(&quiet.passes().json()), ["unchecked"; 2]);

    p.run("lock k --level run --allow lowering").passes();
    assert!(
        p.read("k/ukembed.lock")
            .contains(r#"unchecked = ["gfx942/ukernel_patterns.mlir", "matmul_f16.mlir"]"#)
    );
    let locked = p.ukembed("embed k --out out --level run --allow lowering").without_iree().run();
    locked.passes().says("0 of 2 files passed `run`");
}

#[test]
fn an_allowed_finding_hides_no_other() {
    let p = Project::small(&[SMALLEST_FAILS, SUBTRACT]);
    p.run("verify k --level run --allow lowering").fails_once(1, "error[wrong-result]");

    // Only the last workgroup reads what nothing wrote, and every one has wrong numbers.
    let last_reads = "    %id = hal.interface.workgroup.id[0] : index
    %c8 = arith.constant 8 : index
    %is_last = arith.cmpi eq, %id, %c8 : index
    %memory = memref.alloc() : memref<128xf16, #gpu.address_space<workgroup>>
    %bits = arith.index_castui %lane : index to i16
    %noise = arith.uitofp %bits : i16 to f16
    memref.store %noise, %memory[%lane] : memref<128xf16, #gpu.address_space<workgroup>>
    gpu.barrier
    %c64 = arith.constant 64 : index
    %at = arith.select %is_last, %c64, %row : index
    %read = memref.load %memory[%at] : memref<128xf16, #gpu.address_space<workgroup>>
    %wide = arith.extf %read : f16 to f32
    %start = vector.broadcast %wide : f32 to vector<1x4xf32>
    %total =";
    let p = Project::small(&[
        SUBTRACT,
        Sub(KERNEL, "    %total =", last_reads),
        Sub(KERNEL, "%sum = %zeros", "%sum = %start"),
    ]);
    p.run("verify k --level run --allow wrong-result")
        .fails_once(1, "error[uninitialized-read]")
        .says("in workgroup 8 of 9");
}

#[test]
fn a_wrong_kernel_fails_its_own_file() {
    let p = Project::small(&[SUBTRACT]);
    let report = p.run("verify k --level run --format json").exits(1).json();
    assert_eq!(rows(&report).len(), 23);
    assert!(rows(&report).iter().all(|row| row.ends_with(" run failed")));
    assert_eq!(statuses(&report), ["failed"; 2]);
    p.run("verify k --level run --format junit")
        .says("name=\"matmul_f16.mlir\"><failure type=\"wrong-result\"")
        .says("name=\"gfx942/ukernel_patterns.mlir\"><failure message=\"wrong-result: ");

    let allowed = p.run("verify k --level run --allow wrong-result --format json").passes().json();
    assert_eq!(rows(&allowed).len(), 23);
    assert!(rows(&allowed).iter().all(|row| row.ends_with(" run passed")));
}

#[test]
fn an_allowed_fault_does_not_come_back_as_another() {
    let p = Project::small(&START_FROM_ZERO);
    p.run("verify k --level run --allow ignored-accumulator --deny-warnings")
        .passes()
        .says("2 files passed `run`");
    p.edit(&[Sub(KERNEL, "col_major = true", "col_major = false")]);
    p.run("verify k --level run --allow ignored-accumulator").fails_once(1, "error[wrong-result]");

    let p =
        Project::small(&[Sub(PATTERN, "%tile = pdl.attribute = 16", "%tile = pdl.attribute = 8")]);
    p.run("verify k --level run --allow partial-tile --deny-warnings")
        .passes()
        .says("2 files passed `run`");
}

#[test]
fn a_dropped_probe_is_a_row_with_its_reason() {
    let with = |dims: &str, min: &str, max: &str| {
        let p = Project::small(&[]);
        p.require_bound("%a", dims, min, max);
        p.run("verify k --level lower --format json").passes().says("warning[unchecked]").json()
    };
    // One tile of A is one step short of 2 GiB.
    let large = with("%columns", "67108848", "{}");
    assert_eq!(
        basic_rows(&large),
        ["smallest lower passed", "several-tiles check unchecked", "dynamic check unchecked"]
    );
    assert!(
        large["coverage"][1]["reason"]
            .as_str()
            .unwrap()
            .contains("tensor<48x67108864xf16> is too large")
    );
    assert_eq!(statuses(&large), ["unchecked"; 2]);

    // Each product of two multiples of 16 is a multiple of 256.
    let none = with("%rows, %columns", "257", "511");
    assert_eq!(
        rows(&none),
        ["smallest check unchecked", "several-tiles check unchecked", "dynamic check unchecked"]
    );
    assert!(none["coverage"][0]["reason"].as_str().unwrap().contains("no sizes were found"));
}

#[test]
fn a_probe_grows_as_far_as_a_bound_on_a_product_lets_it() {
    let p = Project::small(&[]);
    p.require_bound("%c", "%rows, %columns", "{}", "768");
    let report = p.run("verify k --level run --format json --deny-warnings").passes().json();
    assert_eq!(report["coverage"][1]["shapes"][2], "tensor<48x16xf32>");
}

#[test]
fn a_fault_before_an_unmodelled_op_is_kept() {
    let p = Project::small(&[
        Sub(KERNEL, "%a[%row, %k_lane]", "%a[%lane, %k_lane]"),
        Sub(
            KERNEL,
            "    %room =",
            "    llvm.inline_asm has_side_effects \"s_ttracedata\", \"\" : () -> ()\n    %room =",
        ),
    ]);
    let run = p.run("verify k --level run --format json --deny-warnings").exits(1);
    // With static sizes a buffer resource guards the read, and nothing has used its zero yet.
    let basic =
        ["smallest lower unchecked", "several-tiles lower unchecked", "dynamic lower failed"];
    assert_eq!(rows(&run.json())[..3], basic);
    run.says("error[out-of-bounds]").says("does not model the instruction `s_ttracedata`");
}

#[test]
fn a_kernel_that_nothing_selects_has_not_run() {
    let p = Project::small(&[]);
    p.write("k/spare.mlir", "// ukembed: allow(unused-kernel)\nutil.func @spare() { util.return }");
    p.run("verify k --level check --deny-warnings").passes().says("3 files passed");
    let run = p.run("verify k --level run --format json").passes().says("`spare` was not lowered");
    assert_eq!(statuses(&run.json()), ["passed", "passed", "unchecked"]);
}

#[test]
fn a_pattern_whose_kernel_does_not_parse_is_not_passed() {
    let p = Project::small(&[Append(KERNEL, "oops")]);
    let run = p.run("verify k --level check --format json").fails_once(1, "error[parse]");
    assert_eq!(statuses(&run.json()), ["unchecked", "failed"]);

    let p = Project::small(&[Append(PATTERN, "oops")]);
    assert_eq!(
        statuses(&p.run("verify k --level check --format json").json()),
        ["failed", "unchecked"]
    );
}

#[test]
fn a_pattern_that_only_configures_has_no_kernel() {
    let p = Project::copy_of("cli/tests/rules/nested-module/ok-tuning-spec");
    let report = p.run("verify k --level lower --format json").passes().json();
    assert_eq!(
        (rows(&report), &report["coverage"][0]["kernel"]),
        (vec!["example lower passed".into()], &Value::Null)
    );
}

#[test]
fn a_function_that_was_not_compiled_is_never_passed_over() {
    let call = |from: &str, to: &str| {
        format!("util.func @{from}() {{\n util.call @{to}() : () -> ()\n util.return }}\n")
    };
    let imported = "module attributes {transform.with_named_sequence} {
  util.func private @a() { util.return }
  transform.named_sequence @s(%m: !transform.any_op {transform.readonly}) {
    %f = transform.util.import_symbol @a into %m if undefined : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}";
    for text in [&(call("a", "b") + &call("b", "a")), imported] {
        let p = Project::new(&[("k/gfx942/spare.mlir", text)]);
        p.run("verify k --level check --deny-warnings").passes();
        p.run("verify k --level lower").passes().says("warning[unchecked]: `a` was not lowered");
    }
}

#[test]
fn a_pattern_that_the_targets_leave_out_vouches_for_no_kernel() {
    const OTHER: &str = "k/gfx950/ukernel_patterns.mlir";
    let verify = "verify k --level run --targets gfx942 --format json";
    let shared = Project::small(&[Append(KERNEL, "util.func private @wide() { util.return }")]);
    shared.write(OTHER, shared.read(PATTERN).replace("matmul_16x16", "wide"));
    let run = shared.run(&format!("{verify} --deny-warnings")).passes();
    assert_eq!(rows(&run.json()).last().unwrap(), "- check unchecked");

    let out_of_reach =
        Project::small(&[Move(PATTERN, OTHER), Move(KERNEL, "k/gfx942/matmul_f16.mlir")]);
    let run = out_of_reach.run(verify).passes().says("warning[unused-kernel]");
    assert_eq!(statuses(&run.json()), ["unchecked"]);
}

#[test]
fn a_pattern_whose_effect_no_probe_tries_has_not_run() {
    let p = Project::copy_of("cli/tests/rules/never-matches/ok-op-without-results");
    let run = p.run("verify k --level run --format json --deny-warnings").passes();
    assert_eq!(rows(&run.json()), ["- check unchecked"]);
}
