//! `examples/compiler`, whose tools link the tables that they verify.

use crate::checkout::{Bazel, Checkout, tests};
use crate::support::{INVALID, Run, iree_dir};
use crate::wrong_starters::wrong_forms;

const KERNEL: &str = "examples/compiler/builtins/matmul_f16.mlir";
const USES_BUILT_INS: &str =
    "// RUN: iree-opt --iree-codegen-enable-default-tuning-specs %s\nmodule {}\n";

/// Its `iree-opt` links no table, and finds the wheel's among its runfiles.
const UNLINKED: &str = r#"
load("@ukembed//bazel:defs.bzl", "ukembed_embed", "ukembed_test_suite")

sh_binary(name = "iree-opt", srcs = ["opt.sh"], data = ["real.txt"])
sh_binary(name = "helper", srcs = ["helper.sh"], testonly = True)

ukembed_embed(name = "table", srcs = ["a.mlir"], outs = ["table.json"], level = "lit", tools = [":iree-opt"], testonly_tools = [":helper"])
ukembed_test_suite(name = "lit", srcs = ["a.mlir", "test/b.mlir"], level = "lit", tools = [":iree-opt", ":helper"])
"#;

fn with_tools_that_link_nothing(checkout: &Checkout<'_>, run: &dyn Fn(&str) -> Run) {
    let path = |name: &str| format!("examples/compiler/unlinked/{name}");
    let opt = r#"exec "$(cat "${RUNFILES_DIR:-$0.runfiles}/_main/unlinked/real.txt")" "$@""#;
    checkout.project.script(&format!("repo/{}", path("opt.sh")), opt);
    checkout.project.script(&format!("repo/{}", path("helper.sh")), "cat");
    checkout.write(&path("real.txt"), iree_dir().join("iree-opt").to_str().unwrap());
    checkout.write(&path("BUILD.bazel"), UNLINKED);
    checkout.write(&path("a.mlir"), "// RUN: iree-opt %s | helper\nmodule {}\n");
    checkout.write(&path("test/b.mlir"), &USES_BUILT_INS.replace("%s", "%s | grep applied"));
    run("test //unlinked:all").passes().says("From Verifying //unlinked:table_verified");
    let report =
        checkout.read("examples/compiler/bazel-testlogs/unlinked/lit/test/b.mlir/test.xml");
    assert!(report.contains(r#"tests="1" failures="0" errors="0" skipped="1""#), "{report}");
}

pub fn verify_the_table_that_they_link(bazel: &Bazel) {
    let checkout = bazel.checkout();
    // To fetch the default IREE would be an error. The sandbox hides the wheel if that is under /tmp.
    let flags = format!(
        "--repo_env=UKEMBED_IREE_DIR=nowhere --define=IREE_WHEEL_DIR={0} --sandbox_add_mount_pair={0}",
        iree_dir().display()
    );
    let run = |args: &str| checkout.run_in("repo/examples/compiler", &format!("{args} {flags}"));
    run("build //...").passes().says("2 files passed `run`").says("1 of 1 kernel proved");
    run("build //...").passes().says("1 process: 1 internal");
    run("build //builtins:builtins_embed").passes();
    assert!(
        checkout
            .read("examples/compiler/bazel-bin/builtins/builtin_kernels.c")
            .contains(r#"return "none";"#)
    );

    let right = checkout.read(KERNEL);
    let [wrong, _] = wrong_forms(&right);
    for (kernel, rule) in [(INVALID.into(), "[parse]"), wrong] {
        checkout.write(KERNEL, &kernel);
        run("build //tools:all").passes();
        for _ in 0..2 {
            run("build //...").exits(1).says(rule);
        }
    }

    checkout.write(KERNEL, &right);
    checkout.write("examples/compiler/builtins/test/built_ins.mlir", USES_BUILT_INS);
    let tested = run("test //...").passes();
    assert!(
        tests(&tested, "PASSED").contains(&"//builtins:lit/test/built_ins.mlir"),
        "{}",
        tested.stdout
    );
    for test in ["catalog", "test/built_ins.mlir"] {
        let report = checkout
            .read(&format!("examples/compiler/bazel-testlogs/builtins/lit/{test}/test.xml"));
        assert!(report.contains(r#"skipped="0""#), "{report}");
    }

    let source = "examples/compiler/tools/main.c";
    checkout.write(source, &checkout.read(source).replace("return 127", "return 126"));
    run("build //...").passes().says("From Verifying //builtins:builtins_verified");
    with_tools_that_link_nothing(&checkout, &run);
    run("build //... --repo_env=UKEMBED_EXECUTABLE=gone").exits(1).says("Set UKEMBED_EXECUTABLE");
}
