//! What the rules do when they are given nothing but `srcs`.

use crate::checkout::{Checkout, tests};
use crate::support::VALID;
use crate::wrong_starters::{STARTER_KERNEL, wrong_forms};

const STARTER_BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_cc_library", "ukembed_test_suite")

ukembed_cc_library(name = "kernels", srcs = glob(["**/*.mlir"]))
ukembed_test_suite(name = "verify", srcs = glob(["**/*.mlir"]))
"#;

const MANIFEST_BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_embed", "ukembed_test_suite")

filegroup(name = "group", srcs = ["k/a.mlir"])
genrule(name = "generate", outs = ["k/made.mlir"], cmd = "echo 'module {}' >$@")

ukembed_embed(name = "plain", srcs = ["k/a.mlir"], strip_prefix = "./k/", outs = ["plain.json"])
ukembed_embed(name = "grouped", srcs = [":group"], strip_prefix = "k", outs = ["grouped.json"])
ukembed_embed(name = "chosen", srcs = select({"//conditions:default": ["k/a.mlir"]}), strip_prefix = "k", outs = ["chosen.json"])
ukembed_embed(name = "made", srcs = ["k/made.mlir"], strip_prefix = "k", outs = ["made.json"])
ukembed_embed(name = "asked", srcs = ["k/a.mlir"], strip_prefix = "k", level = "check", outs = ["asked.json"])
ukembed_embed(name = "above", srcs = ["k/a.mlir"], outs = ["above.json"])
ukembed_test_suite(name = "verify", srcs = ["k/a.mlir"], strip_prefix = "k")
"#;

/// One target stands for all, which the tests of the command line run.
pub fn run_our_kernels(checkout: &Checkout<'_>) {
    checkout.run("test //ukernels:verify/catalog --//bazel:targets=gfx1201").passes();
    let report = checkout.read("bazel-testlogs/ukernels/verify/catalog/test.xml");
    assert!(report.contains("ukembed.run") && report.contains(r#"skipped="0""#), "{report}");
}

pub fn fail_a_wrong_kernel(checkout: &Checkout<'_>) {
    checkout.project.run("init repo/starter").passes();
    checkout.write("starter/BUILD.bazel", STARTER_BUILD);
    checkout.run("test //starter:verify").passes();
    let report = checkout.read("bazel-testlogs/starter/verify/catalog/test.xml");
    assert!(report.contains("ukembed.run") && report.contains(r#"skipped="0""#), "{report}");

    let path = format!("starter/{STARTER_KERNEL}");
    let right = checkout.read(&path);
    for (kernel, rule) in wrong_forms(&right) {
        checkout.write(&path, &kernel);
        let run = checkout.run("test //starter:verify").exits(3);
        assert_eq!(tests(&run, "FAILED"), ["//starter:verify/catalog"]);
        assert!(checkout.read("bazel-testlogs/starter/verify/catalog/test.log").contains(rule));
    }

    checkout.write(&path, &right);
    checkout.write("starter/ukembed.toml", "budget.vector-registers = 1\n");
    checkout.run("build //starter:kernels").exits(1).says("budget]");
}

pub fn find_the_manifest(checkout: &Checkout<'_>) {
    checkout.write("m/BUILD.bazel", MANIFEST_BUILD);
    checkout.write("m/k/a.mlir", VALID);
    checkout.write("m/k/ukembed.toml", "level = 'lit'\n");
    let levels = [
        ("plain", "lit"),
        ("grouped", "lit"),
        ("chosen", "lit"),
        ("made", "lit"),
        ("asked", "check"),
        ("above", "run"),
    ];
    let tables = levels.map(|(name, _)| format!("//m:{name}")).join(" ");
    let run = checkout.run(&format!("test //m:verify {tables}")).passes();
    assert_eq!(run.stderr.matches(" ignores ").count(), 1, "{}", run.stderr);
    run.says("//m:above ignores m/k/ukembed.toml").says(r#"strip_prefix = "k""#);
    for (name, level) in levels {
        let table = checkout.read(&format!("bazel-bin/m/{name}.json"));
        assert!(table.contains(&format!(r#""level": "{level}""#)), "{name}: {table}");
    }
    assert!(checkout.read("bazel-testlogs/m/verify/catalog/test.xml").contains("ukembed.lit"));
}
