//! Which files are programs, and how each front end and the lock treat them.

use super::{LISTED, PROGRAM, RUN, dispatches, matmul};
use crate::edits::*;
use crate::rows::{MAXIMUM, Rows, SUM};
use crate::support::*;

const LOWER: &str = "verify k --level lower --deny-warnings --format json";
const SUMS: Rows = Rows { element: "f32", length: 32, step: SUM };

fn small_with(program: impl AsRef<[u8]>) -> Project {
    let p = Project::small(&[Append(MANIFEST, LISTED)]);
    p.write(PROGRAM, program);
    p
}

fn taken() -> String {
    matmul("f", ["32", "48", "64"])
}

#[test]
fn a_program_that_no_pattern_takes_is_a_warning() {
    let p = small_with(matmul("f", ["32", "47", "64"]));
    p.run("verify k --level check --deny-warnings").passes();
    p.run(LOWER)
        .fails_once(1, "[unused-program]: no pattern takes anything in test/Inputs/program");
    p.run(&format!("{LOWER} --allow unused-program")).passes();
    std::fs::remove_file(p.path(PROGRAM)).unwrap();
    p.run(LOWER).fails_once(1, "[unused-program]: this names no program").says("ukembed.toml:");
}

#[test]
fn a_program_that_iree_rejects_is_an_error_at_its_line() {
    let p = small_with(taken().replace("return %sum", "return %some"));
    p.run(LOWER).fails_once(1, "error[lowering]").says(&format!("{PROGRAM}:4:"));
    p.run("verify k --probe missing.mlir").fails_once(2, "missing.mlir");
    p.run(&format!("verify k --level check --probe {PROGRAM}")).fails_once(2, "lower");
}

#[test]
fn a_program_is_never_embedded() {
    let p = Project::small(&[Append(MANIFEST, "[probes]\nfiles = ['models/*.mlir']")]);
    let before = p.run("list k").passes().stdout;
    p.write("k/models/m.mlir", taken());
    assert_eq!(p.run("list k").passes().stdout, before);
    assert_eq!(dispatches(&p.run(LOWER).passes()), ["lower passed"]);
}

#[test]
fn a_program_may_be_bytecode_or_saved_on_windows() {
    let p = small_with(format!("\u{feff}{}", taken().replace('\n', "\r\n")));
    p.write("plain.mlir", taken());
    let args = ["plain.mlir", "--emit-bytecode", "-o", "k/test/Inputs/other.mlirbc"];
    p.command(iree_dir().join("iree-opt")).args(args).run().passes();
    assert_eq!(dispatches(&p.run(RUN).passes()), ["run passed"; 2]);
    let utf16 = format!("\u{feff}{}", taken());
    p.write(PROGRAM, Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    p.run(LOWER).fails_once(1, "program.mlir is UTF-16");
    p.run(&format!("match k {PROGRAM} --device gfx942")).exits(2).says("It is UTF-16");
}

#[test]
fn a_program_is_tried_on_each_target_unless_its_path_names_some() {
    let p = small_with(taken());
    p.edit(&[Copy(PATTERN, "k/gfx90a/ukernel_patterns.mlir")]);
    assert_eq!(dispatches(&p.run(LOWER).passes()).len(), 2);
    p.edit(&[Move(PROGRAM, "k/test/Inputs/program_gfx90a.mlir")]);
    assert_eq!(dispatches(&p.run(LOWER).passes()).len(), 1);
    assert!(dispatches(&p.run(&format!("{LOWER} --targets gfx942")).passes()).is_empty());
}

#[test]
fn a_second_run_starts_no_tool_until_the_program_changes() {
    let p = small_with(taken());
    p.count_runs();
    p.run(RUN).passes();
    p.runs();
    assert_eq!(dispatches(&p.run(RUN).passes()), ["run passed"]);
    assert_eq!(p.runs(), 0);
    p.write(PROGRAM, matmul("f", ["32", "48", "80"]));
    assert!(p.run(RUN).passes().stdout.contains("32x80xf16") && p.runs() > 0);
}

#[test]
fn the_lock_covers_the_programs() {
    let p = SUMS.right();
    p.run("lock k --level run --deny-warnings").passes();
    let embed = || p.ukembed("embed k --out out --level run --deny-warnings").without_iree().run();
    embed().passes();
    let program = p.read(PROGRAM);
    p.write(PROGRAM, program.replace("addf", "mulf"));
    embed().exits(2).says("test/Inputs/program.mlir has changed");
    p.write(PROGRAM, &program);
    p.write("k/test/Inputs/new.mlirbc", "");
    embed().exits(2).says("new.mlirbc");
}

#[test]
fn a_lock_from_before_programs_were_compiled_does_not_vouch_for_them() {
    let p = Project::copy_of("cli/tests/released/becff29");
    let old = p.ukembed("embed k --out out --level lower").without_iree().run();
    old.passes().says("these programs were not compiled");
    p.run("lock k --level lower --allow unused-program").passes();
    let mut renewed = p.ukembed("embed k --out out --level lower --allow unused-program");
    assert!(!renewed.without_iree().run().passes().stderr.contains("warning"));
}

#[test]
fn a_build_script_runs_the_programs() {
    let p = SUMS.right();
    p.make_crate("programs", ".deny_warnings(true)", "");
    p.cargo("build").run().passes();
    p.write(PROGRAM, p.read(PROGRAM).replace("addf", "maximumf"));
    p.cargo("build").run().exits(101).says("[wrong-result]");
}

#[test]
fn cmake_runs_the_programs() {
    let p = SUMS.with_kernel(MAXIMUM);
    p.make_cmake_project("C", "ukembed_add_library(t CATALOG k LEVEL run DENY_WARNINGS)");
    p.cmake("-B b -G Ninja").run().passes();
    let build = || p.cmake("--build b --target t").run();
    assert_ne!(build().says("[wrong-result]").code, Some(0));
    let program = p.read(PROGRAM);
    p.write(PROGRAM, program.replace("addf", "maximumf"));
    build().passes();
    p.write(PROGRAM, program);
    assert_ne!(build().says("[wrong-result]").code, Some(0));
}
