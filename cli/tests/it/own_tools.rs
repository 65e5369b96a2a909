//! Tools that link the table which they verify, and the flags that a build uses for them.

use crate::support::*;
use crate::wrong_starters::wrong_forms;

/// It passes with any IREE that has a spec for gfx942.
const USES_BUILT_INS: &str = "// RUN: iree-opt %s
// RUN: iree-opt --iree-codegen-enable-default-tuning-specs %s | FileCheck %s
// CHECK: module
module {}
";

/// A copy of `examples/compiler`, configured in `b`.
fn example(generator: &str) -> Project {
    let p = Project::empty();
    p.command("mkdir").arg("examples").run().passes();
    for folder in ["examples/compiler", "cmake"] {
        p.command("cp").arg("-R").arg(repository().join(folder)).arg(folder).run().passes();
    }
    let mut configure = p.cmake("-B b -S examples/compiler -G");
    configure
        .arg(generator)
        .arg(format!("-DIREE_WHEEL_DIR={}", iree_dir().display()))
        .run()
        .passes();
    p
}

#[test]
fn cmake_verifies_with_the_tools_that_link_the_tables() {
    const KERNEL: &str = "examples/compiler/builtins/matmul_f16.mlir";
    for generator in ["Unix Makefiles", "Ninja"] {
        let p = example(generator);
        let build = |args: &str| p.cmake(&format!("--build b {args}")).without_iree().run();
        build("").passes().says("2 files passed `run`").says("1 of 1 kernel proved");
        build("").passes().never_says("Verifying").never_says("Embedding").never_says("Linking");
        let listed = p.command(p.path("b/tools/iree-opt")).arg("--list-builtins").run();
        listed.prints("patterns ukernel_patterns_gfx942.mlir, verified at none kernels matmul_f16.mlir, verified at none");

        let right = p.read(KERNEL);
        let [wrong, _] = wrong_forms(&right);
        for (kernel, rule) in [(INVALID.into(), "[parse]"), wrong] {
            p.write(KERNEL, kernel);
            build("--target iree-opt").passes();
            for _ in 0..2 {
                assert_ne!(build("").says(rule).code, Some(0));
            }
        }

        p.write(KERNEL, right);
        p.write("examples/compiler/builtins/test/built_ins.mlir", USES_BUILT_INS);
        build("").passes().says("3 files passed").never_says("unchecked");
        std::fs::remove_file(p.path("examples/compiler/builtins/test/built_ins.mlir")).unwrap();
        build("").passes().says("2 files passed");
        build("").passes().never_says("Verifying").never_says("Embedding");

        let source = "examples/compiler/tools/main.c";
        p.write(source, p.read(source).replace("return 127", "return 126"));
        build("").passes().says("Verifying").never_says("Embedding");
    }
}

#[test]
fn a_run_line_that_turns_on_the_built_ins_of_other_tools_is_unchecked() {
    let p = Project::new(&[("k/spec_gfx942.mlir", VALID), ("k/test/a.mlir", USES_BUILT_INS)]);
    let named = format!("--tool {}", iree_dir().join("iree-opt").display());
    for (flags, why) in [
        ("", "found through UKEMBED_IREE_DIR"),
        (&named, "do not hold the text of spec_gfx942.mlir"),
    ] {
        let run = p.run(&format!("verify k --level lit {flags}")).passes();
        run.says("warning[unchecked]").says("a.mlir:2").says(why).says("1 of 2 files passed");
    }
    // It may expect what only the catalog's spec does. The lines before it still count.
    p.write("k/test/a.mlir", USES_BUILT_INS.replace("CHECK: module", "CHECK: applied"));
    p.run("verify k --level lit").passes().says("warning[unchecked]");
    p.write("k/test/a.mlir", USES_BUILT_INS.replacen("iree-opt", "not iree-opt", 1));
    p.run("verify k --level lit").fails_once(1, "error[lit]");
}

#[test]
fn only_the_tools_that_are_named_are_used() {
    let p = Project::new(&[("k/a_gfx942.mlir", VALID), ("k/test/a.mlir", "// RUN: helper\n")]);
    p.script("elsewhere/helper", "exit 0");
    let opt = format!("--tool {} --tool elsewhere/helper", iree_dir().join("iree-opt").display());
    let verify = |flags: &str| p.ukembed(&format!("verify k {flags}")).without_iree().run();
    verify(&format!("--level lit {opt}")).passes();
    p.script("elsewhere/stale", "exit 0");
    p.write("k/test/b.mlir", "// RUN: env helper && stale\n");
    verify(&format!("--level lit {opt}")).exits(1).says("stale: command not found");
    verify("--tool elsewhere/helper")
        .exits(2)
        .says("none of the tools that were named is iree-opt");
    verify(&format!("{opt} --tool gone")).exits(2).says("the tool gone is not a file");
    p.script("other/helper", "exit 1");
    verify(&format!("{opt} --tool other/helper")).exits(2).says("two tools have one name");

    // It is beside iree-opt, where a build may have left an old one.
    let p = Project::small(&[]);
    let opt = iree_dir().join("iree-opt");
    p.ukembed("verify k --tool").arg(opt).run().exits(2).says("no iree-compile among the tools");
}

#[test]
fn a_verdict_is_for_the_bytes_of_the_unverified_table() {
    let p = Project::new(&[("k/a_gfx942.mlir", INVALID)]);
    p.ukembed("embed k --out first --unverified").without_iree().run().passes();
    assert!(p.read("first/kernels.json").contains(r#""level": "none""#));
    p.write("k/a_gfx942.mlir", VALID);
    let verify =
        || p.run("embed k --out second --depfile second.d --same-files-as first/kernels.json");
    verify().exits(2).says("a_gfx942.mlir has changed since its table was written");
    p.run("embed k --out first --unverified").passes();
    verify().passes();
    assert!(p.read("second.d").contains("first/kernels.json"));
    p.run("embed k --out first --unverified --encoding bytecode").exits(2).says("needs IREE");
}

#[test]
fn several_tables_share_out_the_files() {
    let files = ["k/a_gfx942.mlir", "k/a_gfx950.mlir", "k/b_gfx950.mlir", "k/in/c.mlir"];
    let p = Project::new(&files.map(|path| (path, VALID)));
    let embed = |tables: &str| {
        let tables = tables.split(' ').map(|table| format!("--table={table}"));
        p.ukembed("embed k --out out --emit json --level lit --targets gfx942").args(tables).run()
    };
    embed("x=a_* y=b_* x=in/*").passes();
    let paths = |table: &str| p.read(&format!("out/{table}.json")).matches(r#""path""#).count();
    assert_eq!([paths("x"), paths("y")], [2, 0]);
    embed("x=*").exits(2).says("`in/c.mlir` is in none of the tables");
    embed("x=** y=d*").exits(2).says("`d*`, of the table `y`, matches no file");
    embed("x").exits(2).says("Write NAME=GLOB");
    embed("1x=**").exits(2).says("cannot be a table's name");
    p.run("embed k --out out --table x=*942* --table y=*950* --table y=in/*")
        .exits(2)
        .says("same role");
}

#[test]
fn what_was_prepared_is_not_compiled_again_and_hides_nothing() {
    let p = Project::starter(&[]);
    p.run("prepare k --out right").passes();
    let verify = || p.run("-v verify k --prepared right");
    verify()
        .passes()
        .says("1 of 1 kernel proved")
        .never_says("iree-compile")
        .never_says("proof of");

    let path = "k/matmul_f16.mlir";
    let [(wrong, rule), _] = wrong_forms(&p.read(path));
    p.write(path, wrong);
    verify().exits(1).says(rule);
    p.run("prepare k --out wrong").passes();
    p.run("-v verify k --prepared wrong").exits(1).says(rule).never_says("proof of");
}
