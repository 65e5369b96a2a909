//! The result cache saves work, and never changes a verdict.

use crate::support::*;

const CHECKED: &str = "// RUN: iree-opt %s --cse | FileCheck %s\n// CHECK: module\nmodule {}";

#[test]
fn unchanged_files_and_tools_start_no_process() {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/b.mlir", CHECKED)]);
    p.count_runs();
    let runs = |args| (p.run(args).passes(), p.runs()).1;
    let cold = runs("verify k");
    assert!(cold > 0);
    assert_eq!(runs("verify k"), 0);
    assert_eq!(runs("verify k --no-cache"), cold);
    p.write("k/a.mlir", "module @edited {}");
    assert_eq!(runs("verify k"), 1);
    // This rewrites the tools.
    p.count_runs();
    assert_eq!(runs("verify k"), cold);

    for entry in p.path("cache/results").read_dir().unwrap() {
        std::fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(runs("verify k"), cold);
}

#[test]
fn a_run_line_that_reads_another_file_is_not_cached() {
    let p = Project::new(&[
        ("k/a.mlir", "// RUN: iree-opt %s | FileCheck %S/expected"),
        ("k/expected", "CHECK: module"),
    ]);
    p.run("verify k").passes();
    p.write("k/expected", "CHECK: something else");
    p.run("verify k").fails_once(1, "expected string not found");
}

#[test]
fn another_build_of_ukembed_takes_no_result_of_this_one() {
    let p = Project::new(&[("k/a.mlir", VALID), ("k/b.mlir", CHECKED)]);
    p.count_runs();
    p.command("cp").args([env!("CARGO_BIN_EXE_ukembed"), "ukembed"]).run().passes();
    let runs = || {
        p.command(p.path("ukembed")).args(["verify", "k"]).run().passes();
        p.runs()
    };
    let cold = runs();
    assert_eq!((cold > 0, runs()), (true, 0));
    // The same version at the same path, with other bytes.
    p.command("sh").args(["-c", "echo more code >>ukembed"]).run().passes();
    assert_eq!(runs(), cold);
}
