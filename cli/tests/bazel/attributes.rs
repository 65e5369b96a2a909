//! Each attribute and flag, on a catalog of a user's.

use crate::checkout::{Bazel, Checkout, skipped, tests};
use crate::digests;
use crate::support::{INVALID, VALID};

const ODD: &str = "it's \"a\" $(false) {{paths}}.mlir";

const MANIFEST: &str = r#"
[component.new]
files = ["new/**"]
conflicts = ["old"]
default-when = { rocm = ">=6" }

[component.old]
files = ["old/**"]
default-when = { rocm = "<6" }
"#;

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_embed", "ukembed_test_suite", "ukembed_toolchain")

ALL = glob(["k/**/*.mlir", "k/ukembed.toml"])
ukembed_embed(name = "flag", outs = ["flag.json"], sdk = {"rocm": "6.3"}, srcs = ALL, data = ["k/words.txt"], strip_prefix = "k")
ukembed_embed(name = "none", outs = ["none.json"], sdk = {"rocm": "6.3"}, targets = [], srcs = ALL, data = ["k/words.txt"], strip_prefix = "k")
ukembed_test_suite(name = "verify", level = "lit", srcs = ALL, data = ["k/words.txt"], strip_prefix = "k")

genrule(name = "generate", outs = ["gfx942/made.mlir"], cmd = "echo 'module {}' >$@")
ukembed_embed(name = "mixed", srcs = ["gfx942/made.mlir", "k/new/a.mlir"], outs = ["tables/mixed.json"])
ukembed_test_suite(name = "verify_mixed", srcs = ["gfx942/made.mlir", "k/new/a.mlir"])

ONE = ["k/new/a.mlir"]
ukembed_embed(name = "flat", outs = ["flat.c", "flat.h", "flat.json"], flatten = True, encoding = "bytecode", compress = True, srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "allowed", outs = ["allowed.json"], deny_warnings = True, allow = ["unserved-target"], srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "denied", outs = ["denied.json"], deny_warnings = True, srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "required", outs = ["required.json"], require_targets = True, srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "level", outs = ["level.json"], level = "no-such-level", srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "half", outs = ["half.h"], srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "outside", outs = ["outside.json"], strip_prefix = "k/old", srcs = ONE, targets = ["gfx950"])
ukembed_embed(name = "no_sdk", outs = ["no_sdk.json"], targets = ["gfx942"], srcs = ALL, data = ["k/words.txt"], strip_prefix = "k")

ukembed_toolchain(name = "own_tools", iree = ["@ukembed_iree//:iree"], ukembed = "//bazel:cargo_binary")
toolchain(name = "own", toolchain = ":own_tools", toolchain_type = "//bazel:toolchain_type")
"#;

fn paths(checkout: &Checkout<'_>, table: &str) -> Vec<String> {
    let lines = digests(&checkout.read(&format!("bazel-bin/user/{table}.json")));
    lines.lines().map(|line| line.split_once("  ").unwrap().1.into()).collect()
}

pub fn attributes_and_flags(bazel: &Bazel) {
    let checkout = bazel.checkout();
    checkout.write("user/BUILD.bazel", BUILD);
    let checks = "// RUN: iree-opt %S/Inputs/in.mlir | FileCheck %s\n// CHECK: module\n";
    for (path, text) in [
        (ODD, "// RUN: iree-opt %s | grep module\nmodule {}\n"),
        ("gfx1100/broken.mlir", INVALID),
        ("gfx942/patterns.mlir", "module attributes {a.b = \"follows.mlir\"} {}\n"),
        ("follows.mlir", VALID),
        ("new/a.mlir", VALID),
        ("old/a.mlir", VALID),
        ("reads.mlir", "// RUN: grep word %S/words.txt\nmodule {}\n"),
        ("words.txt", "word\n"),
        ("test/checks.mlir", checks),
        ("test/Inputs/in.mlir", VALID),
        ("ukembed.toml", MANIFEST),
    ] {
        checkout.write(&format!("user/k/{path}"), text);
    }
    let report = |path| checkout.read(&format!("bazel-testlogs/user/verify/{path}/test.xml"));

    let good = "//user:verify //user:verify_mixed //user:flag //user:none //user:mixed //user:flat //user:allowed";
    let run = checkout.run(&format!("test {good} --//bazel:targets=gfx942,gfx950")).passes();
    assert!(tests(&run, "PASSED").contains(&&*format!("//user:verify/k/{ODD}")), "{}", run.stdout);
    assert_eq!(skipped(&run), ["//user:verify/k/gfx1100/broken.mlir"]);
    let shared = [ODD, "new/a.mlir", "old/a.mlir", "reads.mlir"];
    assert_eq!(paths(&checkout, "none"), shared);
    assert_eq!(
        paths(&checkout, "flag"),
        [&["follows.mlir", "gfx942/patterns.mlir"], &shared[..]].concat()
    );
    assert_eq!(paths(&checkout, "tables/mixed"), ["gfx942/made.mlir", "k/new/a.mlir"]);
    assert!(checkout.read("bazel-bin/user/flat.c").contains("\"a.mlir\""));
    assert!(checkout.read("bazel-bin/user/flat.c").contains("flat_inflate"));
    assert!(checkout.read("bazel-bin/user/flat.json").contains(r#""encoding": "bytecode""#));
    assert!(!report("catalog").contains("broken.mlir"));
    assert!(report("catalog").contains(r#"name="follows.mlir"></testcase>"#));

    // A shared file is left out with the patterns that name it.
    checkout.run("test //user:verify //user:flag --//bazel:targets=").passes();
    assert_eq!(paths(&checkout, "flag"), shared);
    assert!(!report("catalog").contains("follows.mlir"));

    let run = checkout.run("test //user:verify").exits(3);
    let failed = ["//user:verify/catalog", "//user:verify/k/gfx1100/broken.mlir"];
    assert_eq!(tests(&run, "FAILED"), failed);
    assert!(report("k/test/checks.mlir").contains(r#"name="test/checks.mlir"></testcase>"#));
    assert!(report("k/follows.mlir").contains(r#"name="follows.mlir"></testcase>"#));

    for (args, message) in [
        ("//user:denied", "warnings are denied"),
        ("//user:required", "has no file of its own for gfx950"),
        ("//user:level", "no-such-level"),
        ("//user:half", "N.h with N.c"),
        ("//user:outside", "outside the catalog's folder"),
        ("//user:no_sdk", "rocm"),
        ("//user:flag --//bazel:targets=native", "Name the targets instead"),
        ("//user:none --extra_toolchains=//user:own", "no FileCheck in the Bazel toolchain"),
        ("//user:none --repo_env=UKEMBED_IREE_DIR=user", "there is no iree-opt in it"),
    ] {
        checkout.run(&format!("build {args}")).exits(1).says(message);
    }
}
