//! The `lower` level, with the real `iree-compile`.

use crate::edits::*;
use crate::support::*;

#[test]
fn usage_is_reported_and_held_to_budgets() {
    let p = Project::small(&[]);
    p.count_runs();
    let run = p.run("verify k --level lower --format json").passes().says("matrix instructions");
    let kernel = &run.json()["kernels"][0];
    assert_eq!(
        (&kernel["kernel"], &kernel["target"], &kernel["spills"]),
        (&"matmul_16x16".into(), &"gfx942".into(), &0.into())
    );
    assert!(kernel["matrix_instructions"]["v_mfma_f32_16x16x16_f16"].as_u64() > Some(0));
    let registers = kernel["vector_registers"].as_u64().unwrap();
    assert!(p.runs() > 3 && registers > 4);

    p.write(
        MANIFEST,
        format!("[budget]\nvector-registers = {}\nworkgroup-memory = 0", registers - 1),
    );
    p.run("verify k --level lower").fails_once(1, "error[budget]").says("ukembed.toml:2:");
    p.edit(&[Append(MANIFEST, "\n[budget.kernel.matmul_16x16]\nvector-registers = 256")]);
    p.run("verify k --level lower").passes();
    assert_eq!(p.runs(), 0);
}

#[test]
fn a_spill_is_a_warning_without_a_budget() {
    const FEW_REGISTERS: &str = r#"{llvm_func_attrs = {"amdgpu-num-vgpr" = "64"}, gpu_pipeline"#;
    let p = Project::starter(&[Sub(PATTERN, "{gpu_pipeline", FEW_REGISTERS)]);
    let verify = || p.run("verify k --level lower");
    p.write(MANIFEST, "");
    verify().passes().says("warning[spill]");
    p.write(MANIFEST, "budget.spills = 0");
    verify().fails_once(1, "error[budget]");
}

#[test]
fn a_failure_that_one_shape_hides_is_found_and_kept() {
    // IREE can reorder workgroups in two dimensions only, and one tile is no dimension.
    let p = Project::small(&[Sub(
        PATTERN,
        "[16, 16, 0]",
        "[16, 16, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>",
    )]);
    p.run("verify k --level check").passes();
    let run =
        p.run("verify k --level lower").fails_once(1, "conditional_transpose only supports rank 2");
    let run = run
        .says("in @select_matmul_f16, for gfx942")
        .says("k/matmul_f16.mlir:")
        .says("`smallest` probe");
    let command =
        run.stderr.lines().find_map(|line| line.split_once("to compile it again: ")).unwrap().1;
    assert_ne!(
        p.command("sh").args(["-c", command]).run().says("conditional_transpose").code,
        Some(0)
    );
}

#[test]
fn exit_0_is_not_enough() {
    let p = Project::small(&[Sub(PATTERN, ", tensor>", ", memref>")]);
    p.run("verify k --level lower --allow signature").fails_once(1, "error[kernel-dropped]");
}

#[test]
fn an_abort_is_traced_to_its_kernel() {
    let p = Project::empty();
    p.run("init k --device gfx1100").passes();
    p.edit(&[Move("k/gfx1100/ukernel_patterns.mlir", "k/p_gfx1201.mlir")]);
    p.run("verify k --level lower --allow missing-intrinsic")
        .fails_once(1, "`matmul_f16` does not compile for gfx1201: Cannot select")
        .says("crashed");
}

#[test]
fn a_pattern_with_no_probe_is_unchecked() {
    let p = Project::small(&[
        Sub(PATTERN, "\"dimIsMultipleOf\"(%a, %columns", "\"isDeep\"(%a, %columns"),
        Append(MANIFEST, "native.isDeep.kind = 'constraint'"),
    ]);
    p.run("verify k --level lower")
        .passes()
        .says("was not lowered")
        .says("2 partly unchecked files");
}
