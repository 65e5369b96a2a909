//! Occupancy, bank conflicts and load efficiency: the figures, `--cost` and their budgets.

use crate::edits::*;
use crate::support::*;
use serde_json::{Value, json};

const TILED: &str = "k/matmul.mlir";
const TILED_PATTERN: &str = "k/patterns_gfx942.mlir";

/// A kernel for gfx942 that stages 32 columns in rows of this length.
fn with_rows_of(length: u64) -> Project {
    let p = Project::copy_of("cli/tests/tiled");
    let text = p.read(TILED).replace("x40x", &format!("x{length}x"));
    p.write(TILED, text.replace(", 40]", &format!(", {length}]")));
    p
}

fn figures(p: &Project, flags: &str) -> Value {
    let run = p.run(&format!("verify k --deny-warnings --format json {flags}")).passes();
    run.json()["kernels"][0].take()
}

fn text_at(p: &Project, item: &Value) -> String {
    p.read(TILED).lines().nth(item["line"].as_u64().unwrap() as usize - 1).unwrap().into()
}

#[test]
fn conflicts_follow_the_row_length_and_the_length_that_is_named_removes_them() {
    for (length, conflicts) in [(40, 1.0), (32, 7.0)] {
        let p = with_rows_of(length);
        let kernel = figures(&p, "--cost");
        assert_eq!(kernel["bank_conflicts"], conflicts);
        let lines = kernel["cost"]["lines"].as_array().unwrap().iter();
        let blamed = Vec::from_iter(lines.filter(|line| line["bank_conflicts"] == conflicts));
        assert_eq!(blamed.len(), 2);
        assert!(blamed.iter().all(|line| text_at(&p, line).contains("_blocks[%block_")));
        let advice = kernel["cost"]["better_rows"].as_array().unwrap();
        assert_eq!(advice.len(), 2);
        for rows in advice {
            assert!(text_at(&p, rows).contains("memref.alloc"));
            assert_eq!([&rows["length"], &rows["better_length"]], [length, 36]);
        }
    }
    let kernel = figures(&with_rows_of(36), "--cost");
    assert_eq!(
        (&kernel["bank_conflicts"], &kernel["cost"]["better_rows"]),
        (&json!(0.0), &json!([]))
    );
}

/// LLVM splits or joins these reads by the alignment of the rows.
#[test]
fn the_length_that_is_named_allows_for_reads_of_another_width() {
    for (device, length, better) in [("gfx942", 64, 68), ("gfx950", 68, 80), ("gfx1201", 66, 68)] {
        let with_rows_of = |length: u64| {
            let p = Project::empty();
            p.run(&format!("init k --device {device}")).passes();
            p.write(MANIFEST, "");
            let (text, old) = (p.read(KERNEL), if device == "gfx1201" { 72 } else { 64 });
            let text = text.replace(&format!("x{old}xf16, #"), &format!("x{length}xf16, #"));
            let text = text.replace(&format!(" 16, {old}]"), &format!(" 16, {length}]"));
            p.write(KERNEL, text.replace("(row + (row mod 16) floordiv 8) * 16) mod 64", "0)"));
            std::fs::remove_dir_all(p.path("k/test")).unwrap();
            p
        };
        let kernel = figures(&with_rows_of(length), "--cost");
        assert_eq!(kernel["cost"]["better_rows"][0]["better_length"], better, "{device}");
        assert_eq!(
            figures(&with_rows_of(better), "--level run")["bank_conflicts"],
            0.0,
            "{device}"
        );
    }
}

#[test]
fn what_it_prints_is_cached() {
    let p = Project::copy_of("cli/tests/tiled");
    p.count_runs();
    let run = p.run("verify k --cost").passes().says("rows of 36 elements");
    assert!(p.runs() > 0);
    assert_eq!((p.run("verify k --cost").passes().stdout, p.runs()), (run.stdout, 0));
}

#[test]
fn the_counts_are_those_of_the_whole_matmul() {
    let kernel = figures(&Project::small(&[]), "--cost");
    let (size, ordinary) = (1024_u64, &kernel["cost"]["ordinary"]);
    let tiles = (size / 16).pow(2);
    assert_eq!(kernel["workgroups"], tiles);
    assert_eq!(kernel["matrix_instructions_run"], (size / 16).pow(3));
    // Each tile loads 16 rows of A and of B, and itself.
    assert_eq!(kernel["bytes_loaded"], tiles * (2 * 16 * size * 2 + 16 * 16 * 4));
    // A load takes 32 bytes from each row of A or B, or 64 from each row of C.
    assert_eq!(kernel["load_efficiency"], (128.0 * 32.0 + 64.0) / (129.0 * 128.0));
    assert_eq!(ordinary["matrix_instructions_run"], kernel["matrix_instructions_run"]);
    assert!(ordinary["bytes_loaded"].as_u64() > Some(2 * size * size * 2));
    assert!(ordinary["bytes_loaded"].as_u64() < kernel["bytes_loaded"].as_u64());
}

#[test]
fn each_figure_has_a_budget_and_none_warns_without_one() {
    let p = with_rows_of(40);
    let kernel = figures(&p, "--level run");
    let found = ["occupancy", "bank_conflicts", "load_efficiency"].map(|key| &kernel[key]);
    assert_eq!(found, [&json!(3), &json!(1.0), &json!(0.25)]);
    p.write(MANIFEST, "[budget]\noccupancy = 3\nbank-conflicts = 1\nload-efficiency = 0.25");
    p.run("verify k --level run --deny-warnings").passes().never_says("unchecked");
    for (budget, words) in [
        ("occupancy = 4", "room for 3 waves on a SIMD, and its `occupancy` budget is 4"),
        ("bank-conflicts = 0.5", "bank conflicts of 1, and its `bank-conflicts` budget is 0.5"),
        ("load-efficiency = 1", "a load efficiency of 0.25, and its `load-efficiency` budget is 1"),
    ] {
        p.write(MANIFEST, format!("[budget.kernel.matmul]\n{budget}"));
        let run = p.run("verify k --level run --coverage").fails_once(1, words).says("toml:2:");
        assert!(run.stdout.contains(" failed "), "{}", run.stdout);
        p.run("verify k --level lower --deny-warnings").passes().says("it needs the level `run`");
    }
    for budget in
        ["load-efficiency = 50", "bank-conflicts = -1", "bank-conflicts = nan", "occupancy = 1.5"]
    {
        p.write(MANIFEST, format!("[budget]\n{budget}"));
        p.run("verify k").fails_once(1, "must be a");
    }
    p.write(MANIFEST, "[budget.kernel.matmu]\nbank-conflicts = 0");
    p.run("verify k --level run --deny-warnings").passes().says("not checked: no file has `matmu`");
    p.run("verify k --cost --level lower").fails_once(2, "`--cost` needs `run`");
}

#[test]
fn a_figure_with_no_published_rule_is_absent_and_its_budget_unchecked() {
    let p = with_rows_of(32);
    p.edit(&[Move(TILED_PATTERN, "k/patterns_gfx908.mlir")]);
    p.write(MANIFEST, "[budget]\nbank-conflicts = 0");
    let run = p.run("verify k --cost --deny-warnings --format json").passes();
    let kernel = &run.json()["kernels"][0];
    assert_eq!((kernel.get("bank_conflicts"), kernel.get("load_efficiency")), (None, None));
    assert!(kernel["occupancy"].is_u64());
    run.says("note[unchecked]: the `bank-conflicts` budget was not checked on gfx908: no rule");

    // With an odd length, most rows are not aligned to the reads.
    let p = with_rows_of(33);
    p.write(MANIFEST, "[budget]\nbank-conflicts = 99");
    p.run("verify k --cost").passes().says("`matmul` has reads of a kind").says("not counted: ");
}

#[test]
fn no_row_length_is_named_where_iree_changes_the_rows() {
    let p = with_rows_of(36);
    p.edit(&[Sub(TILED_PATTERN, "bank_conflicts = true", "bank_conflicts = false")]);
    let kernel = figures(&p, "--cost");
    p.run("verify k --cost").passes().says("IREE has padded the rows itself");
    assert_eq!(kernel["workgroup_memory"], 2 * 128 * 40 * 2);
    assert_eq!(
        (&kernel["bank_conflicts"], &kernel["cost"]["better_rows"]),
        (&json!(1.0), &json!([]))
    );
}

#[test]
fn a_kernel_that_does_not_run_has_no_counts() {
    let stop =
        "    llvm.inline_asm has_side_effects \"s_ttracedata\", \"\" : () -> ()\n    %room =";
    let p = Project::small(&[Sub(KERNEL, "    %room =", stop)]);
    let run = p.run("verify k --cost --format json").passes().says("its loads are not counted");
    assert_eq!(run.json()["kernels"][0].get("bank_conflicts"), None);
}

#[test]
fn each_dispatch_has_its_cost_and_a_diff_shows_narrower_loads() {
    const WIDE: &str =
        "%b_next = vector.transfer_read %b[%b_row, %k_copy], %no_input {in_bounds = [true]}
            : tensor<128x?xf16>, vector<8xf16>";
    const NARROW: &str = "%unset = arith.constant dense<0.0> : vector<8xf16>
        %c8 = arith.constant 8 : index
        %b_next = scf.for %item = %c0 to %c8 step %c1 iter_args(%so_far = %unset) -> vector<8xf16> {
          %k_item = arith.addi %k_copy, %item : index
          %one = tensor.extract %b[%b_row, %k_item] : tensor<128x?xf16>
          %more = vector.insert %one, %so_far[%item] : f16 into vector<8xf16>
          scf.yield %more : vector<8xf16>
        } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}";
    let p = Project::starter(&[]);
    p.write(
        "model.mlir",
        p.read("k/test/Inputs/matmul.mlir").replace("256x", "128x").replace("x512", "x64"),
    );
    let report = |name: &str| {
        let run = p.run("verify k --cost --probe model.mlir --format json").passes();
        p.write(name, &run.stdout);
        run.says("for the dispatch model.mlir:").json()
    };
    let wide = report("wide.json");
    let dispatches = wide["dispatches"].as_array().unwrap();
    assert_eq!(dispatches.len(), 2);
    let own = dispatches
        .iter()
        .find(|it| it["dispatch"].as_str().unwrap().starts_with("model.mlir:"))
        .unwrap();
    // In its one step, each of the 4 waves of 3 workgroups copies 4 pieces of A and 4 of B.
    assert_eq!([&own["workgroups"], &own["workgroup_writes"]], [3, 96]);
    assert_eq!(own["loads"], json!({"16": 96}));
    assert!(own["waits"].as_u64() > Some(0) && own["barriers"].as_u64() >= Some(12));
    assert!(own["cost"]["ordinary"]["loads"].is_object());

    p.edit(&[Sub(KERNEL, WIDE, NARROW)]);
    report("narrow.json");
    let diff = p.run("diff wide.json narrow.json").stdout;
    let line = diff.lines().find(|line| line.contains("matmul_f16 in model.mlir:")).unwrap();
    assert!(line.contains("16-byte loads 96 -> 48, 2-byte loads 0 -> 384"), "{diff}");
    assert_eq!(diff.matches("2-byte loads 0 ->").count(), 3, "{diff}");
}
