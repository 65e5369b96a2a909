//! `verify --only`.

use crate::edits::*;
use crate::matching::models::Layer;
use crate::support::*;
use std::collections::BTreeSet;

const OTHER_PATTERN: &str = "k/gfx950/ukernel_patterns.mlir";
const OTHER_KERNEL: &str = "k/other.mlir";

/// Beside the small catalog's two files, it has two more for gfx950.
fn two_pairs() -> Project {
    Project::small(&[
        Copy(PATTERN, OTHER_PATTERN),
        Copy(KERNEL, OTHER_KERNEL),
        Sub(OTHER_PATTERN, "matmul_f16.mlir", "other.mlir"),
        Sub(OTHER_PATTERN, "matmul_16x16", "other"),
        Sub(OTHER_KERNEL, "matmul_16x16", "other"),
    ])
}

fn values(run: &Run, list: &str, key: &str) -> String {
    let report = run.json();
    let all = report[list].as_array().unwrap().iter().map(|item| item[key].as_str().unwrap());
    Vec::from_iter(BTreeSet::from_iter(all)).join(" ")
}

#[test]
fn each_file_of_a_right_catalog_passes_and_slow_work_is_only_for_it() {
    let p = two_pairs();
    p.wrap_iree("case \"$*\" in *hal-executable*|*compile-to=executable*) echo \"$*\" >>\"$here/compiles\";; esac");
    for (path, target, other) in [(KERNEL, "gfx942", "gfx950"), (OTHER_PATTERN, "gfx950", "gfx942")]
    {
        p.write("compiles", "");
        let run =
            p.run(&format!("verify k --level lower --deny-warnings --format json --only {path}"));
        assert_eq!(values(&run, "files", "path"), path[2..]);
        assert_eq!(values(&run, "coverage", "target"), target);
        run.passes().says("1 file passed `lower`");
        assert!(p.read("compiles").contains(target) && !p.read("compiles").contains(other));
    }
}

#[test]
fn what_a_change_breaks_elsewhere_is_reported_and_other_faults_are_not() {
    for (edit, changed, says) in [
        (Sub(KERNEL, "@matmul_16x16", "@renamed"), KERNEL, "error[missing-function]"),
        (
            Move(KERNEL, "k/gfx90a/matmul_f16.mlir"),
            "k/gfx90a/matmul_f16.mlir",
            "error[missing-file]",
        ),
        (Move(KERNEL, "k/renamed.mlir"), "k/renamed.mlir", "error[missing-file]"),
        (START_FROM_ZERO[0], KERNEL, "error[ignored-accumulator]"),
        (Sub(KERNEL, "arith.addf", "arith.subf"), KERNEL, "error[wrong-result]"),
        (Copy(PATTERN, "k/gfx942/again.mlir"), "k/gfx942/again.mlir", "[overlap]"),
        (Append(KERNEL, "oops"), PATTERN, "error[parse]"),
        (Append(PATTERN, "oops"), KERNEL, "error[parse]"),
    ] {
        let p = two_pairs();
        p.edit(&[edit]);
        p.run(&format!("verify k --level run --deny-warnings --only {changed}"))
            .exits(1)
            .says(says)
            .never_says("\n1 file passed");
        p.run(&format!(
            "verify k --level check --deny-warnings --only {OTHER_KERNEL} {OTHER_PATTERN}"
        ))
        .passes();
    }
}

/// Each file of each catalog with a fault, in turn.
#[test]
fn a_file_that_fails_as_a_part_of_the_whole_fails_alone() {
    let (p, mut failed) = (Project::empty(), 0);
    for rule in ["archs", "duplicate-function", "element-type", "missing-file", "tile-size"] {
        for case in repository().join("cli/tests/rules").join(rule).read_dir().unwrap() {
            let case = case.unwrap().path();
            let verify = |flags: &str| {
                p.ukembed(&format!("verify . --level check --format json {flags}"))
                    .current_dir(&case)
                    .run()
            };
            for file in verify("").json()["files"].as_array().unwrap() {
                let alone = verify(&format!("--only {}", file["path"].as_str().unwrap()));
                let has_failed = file["status"] == "failed";
                assert_eq!(
                    alone.code == Some(1),
                    alone.json()["files"][0]["status"] == "failed",
                    "{case:?} {file}"
                );
                assert!(!has_failed || alone.code == Some(1), "{case:?} {file}");
                failed += usize::from(has_failed);
            }
        }
    }
    assert!(failed > 30, "{failed}");
}

#[test]
fn tests_run_only_if_they_are_named_or_read_what_is() {
    let p = two_pairs();
    p.write("k/test/reads.mlir", "// RUN: grep -q oops %S/../other.mlir %S/data.txt");
    p.write("k/test/data.txt", "");
    p.run(&format!("verify k --level check --only {KERNEL}")).passes();
    for path in [OTHER_KERNEL, "k/test/data.txt", "k/test/reads.mlir", "k/test", MANIFEST, "."] {
        p.run(&format!("verify k --level check --only {path}")).fails_once(1, "error[lit]");
    }
}

#[test]
fn a_program_is_run_for_its_own_sake_or_for_a_kernels() {
    const PROGRAM: &str = "k/test/Inputs/p.mlir";
    let p = two_pairs();
    p.write(MANIFEST, "[probes]\nfiles = ['test/Inputs/*.mlir']");
    p.write(PROGRAM, Layer::new(32, 32, 32).function("f"));
    let verify = |path: &str| {
        p.run(&format!("verify k --level lower --deny-warnings --format json --only {path}"))
    };
    let run = verify(PROGRAM).passes();
    assert_eq!(values(&run, "coverage", "target"), "gfx942 gfx950");
    assert!(values(&run, "coverage", "probe").split(' ').all(|probe| probe.starts_with("test/")));
    let run = verify(KERNEL).passes();
    assert_eq!(values(&run, "coverage", "target"), "gfx942");
    assert!(values(&run, "coverage", "probe").contains("test/Inputs/p.mlir:"));

    // That the other target's pattern takes the program was not tried, and so is not denied.
    p.edit(&[Sub(PATTERN, "%tile = pdl.attribute = 16", "%tile = pdl.attribute = 64")]);
    verify(PATTERN).passes();
}

#[test]
fn paths_are_taken_as_people_and_git_give_them() {
    let p = two_pairs();
    p.edit(&START_FROM_ZERO);
    p.write("elsewhere.mlir", INVALID);
    for path in [
        "./k/matmul_f16.mlir",
        "matmul_f16.mlir",
        "k/gfx942/",
        "elsewhere.mlir k/gfx942/../matmul_f16.mlir",
    ] {
        p.run(&format!("verify k --level check --only {path}"))
            .fails_once(1, "error[ignored-accumulator]");
    }
    p.ukembed("verify k --level check --only").arg(p.path(KERNEL)).run().exits(1);
    p.run("verify k --level check --only elsewhere.mlir").passes().says("no file was verified");
    p.run(&format!("verify k --level check --only {OTHER_KERNEL}"))
        .passes()
        .says("not shown: 1 error in other files");
    p.run("verify k --level check --only k/matmul.mlir")
        .fails_once(2, "`--only` names k/matmul.mlir");
}
