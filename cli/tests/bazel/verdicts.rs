//! What was not verified must not look verified.

use crate::checkout::{Checkout, skipped, tests};
use crate::support::{INVALID, VALID};

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_test_suite")

ALL = glob(["**/*.mlir"])
ukembed_test_suite(name = "flag", srcs = ALL, level = "lit")
ukembed_test_suite(name = "listed", srcs = ALL, level = "lit", targets = select({"//conditions:default": ["gfx942"]}))
ukembed_test_suite(name = "every", srcs = ["gfx942/a.mlir"], level = "lit", targets = ["gfx942", "All"])
ukembed_test_suite(name = "denied", srcs = ["unchecked.mlir"], level = "lit", targets = [], deny_warnings = True)
"#;

const FILES: [(&str, &str); 4] = [
    // It is left out with the patterns that name it, which its own path does not show.
    ("broken.mlir", INVALID),
    ("gfx1100/patterns.mlir", "module attributes {a.b = \"broken.mlir\"} {}\n"),
    ("gfx942/a.mlir", VALID),
    ("unchecked.mlir", "// REQUIRES: a-gpu\n// RUN: iree-opt %s\nmodule {}\n"),
];

pub fn never_flatter_a_file(checkout: &Checkout<'_>) {
    checkout.write("v/BUILD.bazel", BUILD);
    FILES.iter().for_each(|(path, text)| checkout.write(&format!("v/{path}"), text));
    let of_files = |suite| FILES.map(|(path, _)| format!("//v:{suite}/{path}"));

    // The second run's results are cached.
    for executed in ["Executed 4 out of", "Executed 0 out of"] {
        let args = "//v:flag //v:listed //v:every --//bazel:targets=gfx942 --test_summary=detailed";
        let run = checkout.run(&format!("test {args}")).passes().says(executed);
        assert_eq!(skipped(&run), [of_files("flag"), of_files("listed")].concat());
        run.says("PASSED  ukembed.lit.gfx942/a.mlir")
            .says("ukembed.lit.unchecked.mlir (partly unchecked)")
            .never_says("ukembed.lit.broken.mlir")
            .never_says("ukembed.lit.gfx1100/patterns.mlir");
    }

    let run = checkout.run("test //v:flag //v:denied --//bazel:targets=gfx1100").exits(3);
    assert_eq!(tests(&run, "FAILED"), ["//v:denied/catalog", "//v:flag/catalog"]);
    run.says("broken.mlir:3:");

    let run = checkout.run("test //v:flag").exits(3);
    assert_eq!(tests(&run, "FAILED"), ["//v:flag/broken.mlir", "//v:flag/catalog"]);
    assert!(skipped(&run).is_empty(), "{}", run.stdout);
    checkout.run("test //v:listed/broken.mlir").exits(1).says("needs_the_target_list_all");
}
