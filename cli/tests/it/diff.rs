//! `ukembed diff`.

use crate::edits::*;
use crate::matching::models::{Layer, numbered};
use crate::support::*;

const CHECK: &str = "verify k --level check";
const LOWER: &str = "verify k --level lower";
const MATCH: &str = "match k model.mlir --device gfx942";
const DIFF: &str = "diff old.json new.json";

const TILES_OF_64: Edit = Sub(PATTERN, "%tile = pdl.attribute = 16", "%tile = pdl.attribute = 64");
const NO_GUARD: Edit = Sub(PATTERN, " is_negated = true", "");
const SPARE: Edit = Append(KERNEL, "util.func private @spare() { util.return }\n");
/// They move every line, and change each kind of name.
const NAMES_AND_COMMENTS: [Edit; 8] = [
    Sub(KERNEL, "// RUN: iree-opt %s\n", "// RUN: iree-opt %s\n\n// More words.\n\n"),
    Sub(PATTERN, "// RUN: iree-opt %s\n", "// RUN: iree-opt %s\n// More words.\n"),
    Sub(KERNEL, "%lane", "%thread"),
    Sub(PATTERN, "%matmul", "%op"),
    Sub(PATTERN, "(m, n, k) -> (m, k)", "(i, j, l) -> (i, l)"),
    Sub(PATTERN, "@select_matmul_f16", "@choose"),
    Sub(PATTERN, "matmul_16x16", "tile"),
    Sub(KERNEL, "matmul_16x16", "tile"),
];

fn store(p: &Project, command: &str, file: &str) {
    p.write(file, p.run(&format!("{command} --format json")).stdout);
}

fn diff_after(p: &Project, command: &str, edits: &[Edit]) -> Run {
    store(p, command, "old.json");
    p.edit(edits);
    store(p, command, "new.json");
    p.run(DIFF)
}

fn backwards(p: &Project) -> Run {
    p.run("diff new.json old.json")
}

fn with_model(p: Project) -> Project {
    p.write("model.mlir", numbered(&[Layer::new(32, 32, 32), Layer::new(64, 64, 64)]));
    p
}

#[test]
fn names_and_comments_are_no_change() {
    let unnamed = Sub(PATTERN, "@select_matmul_f16 ", "");
    for (command, start) in [
        ("verify k --level run", &[SPARE, Append(MANIFEST, "budget.vector-registers = 1")][..]),
        (MATCH, &[]),
        (CHECK, &[NO_GUARD]),
        (CHECK, &[Sub(KERNEL, "%k_size step", "%lane_size step")]),
    ] {
        let p = with_model(Project::small(start));
        diff_after(&p, command, &NAMES_AND_COMMENTS).prints("").says("no change");
        p.run(&format!("{DIFF} --format markdown")).prints("### ukembed: no change");
    }
    diff_after(&Project::small(&[unnamed]), LOWER, &NAMES_AND_COMMENTS[..5]).prints("");
}

#[test]
fn findings_come_and_go() {
    let p = Project::small(&[]);
    diff_after(&p, CHECK, &[SPARE])
        .passes()
        .says("New findings:\n  matmul_f16.mlir:56: warning[unused-kernel]");
    backwards(&p).passes().says("Findings that are gone:\n  matmul_f16.mlir:56:");
    let run = diff_after(&p, CHECK, &START_FROM_ZERO).exits(1).never_says("unused-kernel");
    run.says("New errors:\n  gfx942/ukernel_patterns.mlir:").says("error[ignored-accumulator]");
    backwards(&p).passes().says("Findings that are gone:");

    // The same error on one more target is new there.
    let run = diff_after(&p, CHECK, &[Move(PATTERN, "k/p_gfx942_gfx950.mlir")]);
    run.exits(1).says("New errors:").says("@select_matmul_f16 on gfx950: is new");
    store(&p, "verify k --level check --allow ignored-accumulator", "old.json");
    backwards(&p).passes().says("allowed[ignored-accumulator]");
}

#[test]
fn an_error_outlasts_a_renaming_and_is_not_taken_for_one_about_another_size() {
    let p = Project::copy_of("cli/tests/rules/archs/empty");
    diff_after(&p, CHECK, &[Sub("k/gfx942/tiled.mlir", "@tiled", "@renamed")]).prints("");
    let p = Project::new(&[("k/test/a.mlir", "// RUN: false")]);
    diff_after(&p, CHECK, &[Move("k/test/a.mlir", "k/test/b.mlir")]).passes().never_says("error");

    let p = Project::small(&[Sub(PATTERN, "(%a, %rows, %tile", "(%b, %rows, %tile")]);
    let run = diff_after(&p, CHECK, &[Sub(PATTERN, "(%b, %rows, %tile", "(%a, %rows, %tile")]);
    run.exits(1).says("New errors:").says("Findings that are gone:");
}

#[test]
fn a_change_of_configuration_is_shown() {
    let p = Project::small(&[]);
    let threads = Sub(PATTERN, "[64, 1, 1]", "[128, 1, 1]");
    diff_after(&p, CHECK, &[threads])
        .passes()
        .says(": sets workgroup_size = [128, 1, 1], in place of workgroup_size = [64, 1, 1]\n");
    let p = Project::empty();
    p.write(
        "k/gfx942/spec.mlir",
        std::fs::read(repository().join("cli/tests/fixtures/spec.mlir")).unwrap(),
    );
    let promoted = Sub("k/gfx942/spec.mlir", "promote_operands = [0, 1]", "promote_operands = [0]");
    diff_after(&p, CHECK, &[promoted]).passes().says(": sets promote_operands = [0], in place of");
}

#[test]
fn lost_coverage_fails() {
    let stop =
        "    llvm.inline_asm has_side_effects \"s_ttracedata\", \"\" : () -> ()\n    %room =";
    let p = Project::small(&[]);
    let run = diff_after(&p, "verify k --level run", &[Sub(KERNEL, "    %room =", stop)]).exits(1);
    run.says("Lost coverage:").says("on gfx942: passed -> unchecked for smallest, several-tiles");
    backwards(&p).passes().says("Gained coverage:");

    let p = Project::small(&[Copy(PATTERN, "k/gfx950/ukernel_patterns.mlir")]);
    p.write("k/test/a.mlir", VALID);
    store(&p, CHECK, "old.json");
    for (flags, lost) in [
        ("--level check --targets gfx942", "@select_matmul_f16 on gfx950: is gone"),
        ("--level lit", "nothing is verified at `check` any more"),
    ] {
        store(&p, &format!("verify k {flags}"), "new.json");
        p.run(DIFF).exits(1).says(&format!("Lost coverage:\n  {lost}"));
        backwards(&p).passes();
    }
    diff_after(&p, CHECK, &[Move("k/test/a.mlir", "k/test/b.mlir")]).passes();
    let skipped =
        [Move("k/test/b.mlir", "k/test/c.mlir"), Append("k/test/c.mlir", "// UNSUPPORTED: true\n")];
    diff_after(&p, CHECK, &skipped).exits(1).says("test/b.mlir is gone");
}

#[test]
fn a_pattern_gains_and_loses_shapes() {
    let p = Project::small(&[]);
    let narrower = "@select_matmul_f16 on gfx942: M: a multiple of 16 -> a multiple of 64; lost 16, 32, 48, ...";
    diff_after(&p, CHECK, &[TILES_OF_64])
        .passes()
        .says(narrower)
        .says("N: a multiple")
        .never_says("K:");
    backwards(&p).passes().says("M: a multiple of 64 -> a multiple of 16; gained 16, 32, 48, ...");

    // The probes for the sizes that it has lost are not lost coverage.
    let step = Sub(PATTERN, "%step = pdl.attribute = 16", "%step = pdl.attribute = 32");
    diff_after(&p, "verify k --level run", &[step]).passes().says("K: a multiple of 16 ->");

    store(&p, CHECK, "old.json");
    p.require_bound("%a", "%columns", "64", "128");
    p.require_bound("%c", "%rows, %columns", "{}", "1048576");
    p.edit(&[
        REQUIRE_ZERO,
        Sub(PATTERN, "benefit(1)", "benefit(2)"),
        Sub(PATTERN, "[f16, f16,", "[bf16, bf16,"),
    ]);
    store(&p, "verify k --level check --allow element-type", "new.json");
    let run = p
        .run(DIFF)
        .passes()
        .says("K: a multiple of 32 -> a multiple of 32 (from 64 to 128); lost 32, 160, 192, ...");
    run.says("M x N: any size -> at most 1048576; lost 1048577")
        .says("now requires an accumulator that is filled with 0.0")
        .says("no longer requires a contraction of (f16, f16, f32), as (M, K) x (N, K) -> (M, N)")
        .says("its benefit: 1 -> 2");
}

#[test]
fn each_figure_that_moved_is_shown() {
    let p = Project::copy_of("cli/tests/tiled");
    let edits = [Sub("k/matmul.mlir", "x40x", "x36x"), Sub("k/matmul.mlir", ", 40]", ", 36]")];
    let run = diff_after(&p, "verify k --level run", &edits).passes();
    run.says("workgroup memory 20480 -> 18432").says("bank conflicts 1 -> 0").never_says("spills");
}

#[test]
fn ops_gain_and_lose_kernels() {
    let p = with_model(Project::small(&[]));
    let run = diff_after(&p, MATCH, &[TILES_OF_64]).exits(1).never_says("f1_dispatch");
    run.says("Ops that lost their kernel:\n  model.mlir:")
        .says("matmul_16x16, by @select_matmul_f16 -> nothing (M is 32, and")
        .says("100.0% -> 88.9%");
    backwards(&p).passes().says("Ops that gained a kernel:");

    let edits = [
        Copy(PATTERN, "k/gfx942/more.mlir"),
        Sub("k/gfx942/more.mlir", "@select_matmul_f16 : benefit(1)", "@better : benefit(2)"),
    ];
    diff_after(&p, MATCH, &edits).passes().says("-> matmul_16x16, by @better");
}

#[test]
fn reports_of_the_released_version_open_and_say_what_they_lack() {
    let p = with_model(Project::small(&[TILES_OF_64]));
    let released = |name: &str| {
        std::fs::read(repository().join("cli/tests/released/988897f").join(name)).unwrap()
    };
    p.write("old.json", released("verify.json"));
    store(&p, "verify k --level run", "new.json");
    let run =
        p.run(DIFF).passes().says("old.json was written by an earlier ukembed, which did not say");
    run.says("which did not count cost").never_says("occupancy").never_says("Patterns:");

    p.write("old.json", released("match.json"));
    store(&p, MATCH, "new.json");
    p.run(DIFF).exits(1).says("Ops that lost their kernel:");
}

#[test]
fn reports_about_different_files_are_refused() {
    let p = Project::small(&[]);
    store(&p, &format!("{CHECK} --only {PATTERN}"), "old.json");
    store(&p, &format!("{CHECK} --only {KERNEL}"), "new.json");
    p.run(DIFF).fails_once(2, "are about different files");
}

#[test]
fn a_change_to_one_of_two_patterns_of_one_name_is_shown() {
    let p = Project::small(&[Copy(PATTERN, "k/gfx942/zz.mlir")]);
    diff_after(&p, CHECK, &[TILES_OF_64])
        .says(
            "@select_matmul_f16 in gfx942/ukernel_patterns.mlir on gfx942: M: a multiple of 16 ->",
        )
        .never_says("in gfx942/zz.mlir on");
}
