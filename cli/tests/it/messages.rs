//! One message for one cause, and IREE's own messages at a readable length.

use crate::edits::*;
use crate::support::*;

const MORE: &str = "k/gfx950/more.mlir";

fn count_errors(run: &Run) -> usize {
    run.stderr.lines().filter(|line| line.starts_with("error")).count()
}

/// With a second pattern and kernel, for gfx950.
fn with_copies(p: Project) -> Project {
    p.edit(&[
        Copy(PATTERN, MORE),
        Copy(KERNEL, "k/other.mlir"),
        Sub(MORE, "@select_matmul_f16", "@second"),
        Sub(MORE, "matmul_f16.mlir", "other.mlir"),
        Sub(MORE, "matmul_16x16", "other"),
        Sub("k/other.mlir", "matmul_16x16", "other"),
    ]);
    p
}

#[test]
fn one_fault_of_iree_in_several_patterns_is_one_message() {
    let reorders =
        "[16, 16, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>";
    let p = with_copies(Project::small(&[Sub(PATTERN, "[16, 16, 0]", reorders)]));
    let run = p.run("verify k --level lower --format json").fails_once(1, "conditional_transpose");
    assert_eq!(run.json()["diagnostics"].as_array().unwrap().len(), 2);
    run.says("also in @second, for gfx950, at k/other.mlir:").says("2 errors");
    for format in ["short", "github"] {
        let run = p.run(&format!("verify k --level lower --format {format}")).says("in @second");
        assert_eq!(run.stdout.lines().count(), 1);
    }
}

#[test]
fn a_wrong_kernel_is_one_message_on_all_its_targets_and_two_kernels_are_two() {
    let p = Project::small(&[
        Sub(KERNEL, "arith.addf", "arith.subf"),
        Copy(PATTERN, "k/p_gfx90a_gfx950.mlir"),
    ]);
    p.run("verify k --level run")
        .fails_once(1, "error[wrong-result]")
        .says("also in @select_matmul_f16, for gfx90a, gfx950");
    std::fs::remove_file(p.path("k/p_gfx90a_gfx950.mlir")).unwrap();
    assert_eq!(count_errors(&with_copies(p).run("verify k --level run")), 2);
}

#[test]
fn the_rules_of_check_are_told_once_too() {
    let no_guard = Sub(PATTERN, "\"hasAttr\"(%matmul, %kernel_key", "\"hasAttr\"(%matmul, %tile");
    let p = with_copies(Project::small(&[no_guard]));
    p.run("verify k --level check")
        .fails_once(1, "error[native-arguments]")
        .says("also in @second");
    assert_eq!(
        count_errors(&with_copies(Project::small(&START_FROM_ZERO)).run("verify k --level check")),
        2
    );
    let p = Project::new(&[("k/a.mlir", INVALID), ("k/b.mlir", INVALID)]);
    assert_eq!(count_errors(&p.run("verify k --level check")), 2);
}

#[test]
fn a_misspelt_name_gets_the_nearest_and_no_line_is_long() {
    for (edit, says) in [
        (Sub(KERNEL, "16x16x16_F16", "16x16x61_F16"), "the nearest are MFMA_F32_16x16x16_F16, "),
        (
            Sub(KERNEL, "MFMA_F32_16x16x16_F16", "mfma_f32_16x16x16_f16"),
            "the nearest are MFMA_F32_16x16x16_F16, ",
        ),
        (Sub(PATTERN, "<TileAndFuse>", "<TileAndFuze>"), "the nearest are TileAndFuse, "),
        (Sub(KERNEL, "MFMA_F32_16x16x16_F16", ""), "error[parse]"),
        (Sub(KERNEL, "constant 0 : index", "constant 0 index"), "Available dialects: affine, "),
    ] {
        let run = Project::small(&[edit]).run("verify k --level check").fails_once(1, says);
        assert!(run.stderr.lines().all(|line| line.len() < 200), "{}", run.stderr);
    }
    let test = "// RUN: iree-opt %s\n#a = #iree_gpu.mma_layout<MFMA>\n";
    let run = Project::new(&[("t.mlir", test)]).run("lit t.mlir").exits(1);
    assert!(run.stderr.lines().all(|line| line.len() < 200), "{}", run.stderr);
}

/// The tools are the real ones, under another number. `upstream.rs` has a real pair of releases.
#[test]
fn a_lock_of_another_release_is_named_first() {
    let p = Project::small(&[]);
    p.wrap_iree(
        "case \"$*\" in --version) echo 'IREE compiler version 3.11.0rc20260301'; exit;; esac",
    );
    p.run("lock k --level check").passes();
    p.edit(&[Append(KERNEL, "oops")]);
    p.run("verify k --level check").exits(1).never_says("other-release");
    std::fs::remove_dir_all(p.path("iree")).unwrap();
    for command in [
        "verify k --level check --targets gfx942,gfx1100",
        "embed k --level check --out out",
        "lock k --level check",
        "spec k --level check --device gfx942 -o -",
    ] {
        let run = p
            .run(command)
            .exits(1)
            .says("ukembed toolchain install 3.11.0)")
            .says("1 of them changed");
        let start =
            "note[other-release]: k/ukembed.lock was written with IREE 3.11.0rc20260301, and";
        assert!(run.stderr.starts_with(start), "{command}: {}", run.stderr);
    }
}
