//! `examples/compiler`, whose tools link the tables that they verify.

use crate::checkout::{Bazel, tests};
use crate::support::{INVALID, iree_dir};
use crate::wrong_starters::wrong_forms;

const KERNEL: &str = "examples/compiler/builtins/matmul_f16.mlir";
const USES_BUILT_INS: &str =
    "// RUN: iree-opt --iree-codegen-enable-default-tuning-specs %s\nmodule {}\n";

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
    let report = checkout.read("examples/compiler/bazel-testlogs/builtins/lit/catalog/test.xml");
    assert!(report.contains(r#"skipped="0""#), "{report}");

    let source = "examples/compiler/tools/main.c";
    checkout.write(source, &checkout.read(source).replace("return 127", "return 126"));
    run("build //...").passes().says("From Verifying //builtins:builtins_verified");
    run("build //... --repo_env=UKEMBED_EXECUTABLE=gone").exits(1).says("Set UKEMBED_EXECUTABLE");
}
