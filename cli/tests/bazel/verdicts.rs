//! What was not verified must not look verified.

use crate::checkout::{Checkout, skipped, tests};
use crate::support::{INVALID, VALID};

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_test_suite")

ALL = glob(["**/*.mlir"])
ukembed_test_suite(name = "flag", srcs = ALL, level = "lit")
ukembed_test_suite(name = "listed", srcs = ALL, level = "lit", targets = select({"//conditions:default": ["gfx942:xnack-"]}))
ukembed_test_suite(name = "denied", srcs = ["unchecked.mlir"], level = "lit", targets = [], deny_warnings = True)
ukembed_test_suite(name = "required", srcs = ["gfx942/a.mlir"], require_targets = True)
ukembed_test_suite(name = "own", srcs = ["own/a_gfx942.mlir", "own/ukembed.toml"], strip_prefix = "own", targets = ["mine"])

filegroup(name = "all_files", srcs = ALL)
ukembed_test_suite(name = "group", srcs = [":all_files"], level = "lit", targets = ["MI300X"])
"#;

const FILES: [(&str, &str); 6] = [
    ("b_gfx9-4-generic.mlir", VALID),
    // It is left out with the patterns that name it, which its own path does not show.
    ("follows.mlir", VALID),
    ("gfx1100/broken.mlir", INVALID),
    ("gfx1100/patterns.mlir", "module attributes {a.b = \"follows.mlir\"} {}\n"),
    ("gfx942/a.mlir", VALID),
    ("unchecked.mlir", "// REQUIRES: a-gpu\n// RUN: iree-opt %s\nmodule {}\n"),
];

pub fn never_flatter_a_file(checkout: &Checkout<'_>) {
    checkout.write("v/BUILD.bazel", BUILD);
    FILES.iter().for_each(|(path, text)| checkout.write(&format!("v/{path}"), text));
    let for_gfx1100 =
        |suite| ["broken", "patterns"].map(|name| format!("//v:{suite}/gfx1100/{name}.mlir"));

    // The second run's results are cached.
    for executed in ["Executed 12 out of", "Executed 0 out of"] {
        let args =
            "//v:flag //v:listed //v:group --//bazel:targets=gfx94X-dcgpu --test_summary=detailed";
        let run = checkout.run(&format!("test {args}")).passes().says(executed);
        assert_eq!(skipped(&run), [for_gfx1100("flag"), for_gfx1100("listed")].concat());
        run.says("PASSED  ukembed.lit.gfx942/a.mlir")
            .says("ukembed.lit.unchecked.mlir (partly unchecked)")
            .never_says("ukembed.lit.gfx1100/");
    }
    let report = |test: &str| checkout.read(&format!("bazel-testlogs/v/flag/{test}/test.xml"));
    assert!(report("follows.mlir").contains(r#"name="follows.mlir"></testcase>"#));
    assert!(!report("catalog").contains("follows.mlir"));

    // A test that runs does its work, so it cannot pass for an invalid file.
    checkout.write("v/follows.mlir", INVALID);
    let run = checkout.run("test //v:flag //v:denied //v:required --//bazel:targets=").exits(3);
    let failed = [
        "//v:denied/catalog",
        "//v:denied/unchecked.mlir",
        "//v:flag/follows.mlir",
        "//v:required/catalog",
    ];
    assert_eq!(tests(&run, "FAILED"), failed);
    run.says("the list from the flag --@ukembed//bazel:targets is empty");

    checkout.write("v/follows.mlir", VALID);
    let run = checkout.run("test //v:flag").exits(3);
    assert_eq!(tests(&run, "FAILED"), ["//v:flag/catalog", "//v:flag/gfx1100/broken.mlir"]);
    assert!(skipped(&run).is_empty(), "{}", run.stdout);
    checkout.write("v/own/ukembed.toml", "target.mine.fallback = 'gfx942'");
    checkout.write("v/own/a_gfx942.mlir", VALID);
    checkout.run("test //v:listed/gfx942/a.mlir //v:own/own/a_gfx942.mlir").passes();
    checkout
        .run("test //v:listed/gfx1100/broken.mlir")
        .exits(1)
        .says("left_out_by_the_target_list");
}
