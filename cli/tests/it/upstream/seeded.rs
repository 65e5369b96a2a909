//! Faults that are put into IREE's files.

use super::input;
use crate::support::*;

/// Runs the seeded cases that must be told at one of `levels`, and returns how many failed and passed.
fn seeded(levels: &[&str]) -> (usize, usize) {
    let (p, mut counts) = (Project::empty(), (0, 0));
    for case in std::fs::read_to_string(input("seeded/cases.tsv")).unwrap().lines() {
        let [name, verdict, level, word] = case.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        if levels.contains(&level) {
            eprintln!("case {name}");
            let run = p
                .ukembed(&format!("verify . --level {level}"))
                .current_dir(input("seeded").join(name))
                .run();
            if verdict == "pass" {
                run.passes();
                counts.1 += 1;
            } else {
                let errors: String = run
                    .exits(1)
                    .stderr
                    .split("\n\n")
                    .filter(|text| text.starts_with("error"))
                    .collect();
                assert!(errors.contains(word), "{name} should say {word}:\n{errors}");
                counts.0 += 1;
            }
        }
    }
    counts
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn seeded_faults_fail_and_harmless_changes_pass() {
    assert_eq!(seeded(&["lit", "check"]), (28, 7));
}

/// The catalog of a seeded case, with only the gfx942 pattern whose name ends so.
pub(super) fn one_pattern(case: &str, name: &str) -> Project {
    let p = Project::copy_of(input("seeded").join(case));
    keep_one_pattern(&p, name);
    p
}

pub(super) fn keep_one_pattern(p: &Project, name: &str) {
    let file = "k/ukernel_patterns_gfx942.mlir";
    let text = p.read(file);
    let pattern = text
        .split("\npdl.pattern ")
        .find(|pattern| pattern.split(' ').next().unwrap().ends_with(name))
        .unwrap();
    p.write(file, format!("pdl.pattern {pattern}"));
}

const RUN: &str = "verify k --level run --targets gfx942 --allow unused-kernel";

#[test]
#[ignore = "needs IREE's builtin files"]
fn emulation_passes_the_pingpong_kernel_and_fails_its_seeded_faults() {
    const KERNEL: &str = "k/iree_uk_amdgpu_matmul_f16.mlir";
    let large = |case| one_pattern(case, "like_f16_large");
    large("unchanged").run(RUN).passes().never_says("was not run");
    for case in ["too-few-threads", "k-step-not-required"] {
        large(case)
            .run(RUN)
            .exits(1)
            .says("error[wrong-result]")
            .says("annotate_matmul_like_f16_large");
    }
    for (old, new, rule) in [
        ("col_major = true", "col_major = false", "error[wrong-result]"),
        ("gpu.barrier", "// gpu.barrier", "error[race]"),
    ] {
        let p = large("unchanged");
        p.write(KERNEL, p.read(KERNEL).replace(old, new));
        p.run(RUN).exits(1).says(rule);
    }
    let lower = large("descriptor-kind").run(&RUN.replace("level run", "level lower"));
    lower.exits(1).says("annotate_matmul_like_f16_large");
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn an_allowed_dropped_accumulator_hides_no_other_wrong_number() {
    const KERNEL: &str = "k/iree_uk_amdgpu_dt_matmul_f16.mlir";
    let p = one_pattern("unchanged", "inner_tiled_f16_large");
    p.run(RUN).fails_once(1, "error[ignored-accumulator]");
    let allowed = format!("{RUN} --allow ignored-accumulator --coverage");
    let table = p.run(&allowed).passes().stdout;
    let rows: Vec<_> = table.lines().filter(|row| row.contains("inner_tiled_f16_large")).collect();
    assert!(rows.len() > 3 && rows.iter().all(|row| row.contains(" run      passed")), "{table}");
    p.write(KERNEL, p.read(KERNEL).replace("dense<0.0>", "dense<1.0>"));
    p.run(&allowed).fails_once(1, "error[wrong-result]");
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn the_data_tiled_f8_kernel_is_right_only_for_four_tiles_of_k_at_a_time() {
    const PATTERNS: &str = "k/ukernel_patterns_gfx942.mlir";
    let p = one_pattern("unchanged", "inner_tiled_f8E4M3FNUZ_large");
    let verify = format!("{RUN} --allow ignored-accumulator,lowering --coverage");
    let run = p.run(&verify).fails_once(1, "error[wrong-result]");
    for tiles in 4..=8 {
        let row = run.stdout.lines().find(|row| row.contains(&format!(" k-{tiles} "))).unwrap();
        assert!(row.contains(if tiles % 4 == 0 { " passed" } else { " failed" }), "{row}");
    }

    let multiple = "pdl.apply_native_constraint \"dimIsMultipleOf\"(%rhs, %c1, %c4 : !pdl.value, !pdl.attribute, !pdl.attribute)";
    p.write(PATTERNS, p.read(PATTERNS).replace("pdl.rewrite", &format!("{multiple}\npdl.rewrite")));
    let run = p.run(&verify).passes();
    assert!(run.stdout.lines().any(|row| row.contains("dynamic") && row.contains(" passed ")));
}
