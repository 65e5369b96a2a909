//! How IREE and FileCheck get into the sandbox, through the binary and through Starlark.

use crate::checkout::Checkout;
use crate::support::{CommandExt, iree_dir};
use std::path::Path;

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_test_suite", "ukembed_toolchain")

ukembed_test_suite(name = "verify", srcs = ["checks.mlir"], level = "lit")

# The default toolchain, but for its binary.
ukembed_toolchain(name = "tools", iree = ["@ukembed_iree//:iree"], filecheck = "@ukembed_iree//:filecheck", ukembed = "//bazel:cargo_binary")
toolchain(name = "starlark", toolchain = ":tools", toolchain_type = "//bazel:toolchain_type")
"#;

const TOOLCHAINS: [&str; 2] = ["//bazel:cargo_toolchain", "//tools:starlark"];

pub fn work_from_below_tmp(checkout: &Checkout<'_>) {
    checkout.write("tools/BUILD.bazel", BUILD);
    checkout.write("tools/checks.mlir", "// RUN: iree-opt %s | FileCheck %s\n// CHECK: module\n");
    // Not the project's folder: Bazel lets the sandbox see that one.
    let tmp = tempfile::tempdir_in("/tmp").unwrap();
    let (iree, script) = (tmp.path().join("iree"), tmp.path().join("script"));
    let copy = |from: &Path, to: &Path| {
        checkout.project.command("cp").arg("-RL").args([from, to]).run().passes()
    };
    copy(&iree_dir(), &iree);
    copy(&ukembed_iree::filecheck::find(None).unwrap(), &iree.join("FileCheck"));
    checkout.project.script("script", "exit 0");
    copy(&checkout.project.path("script"), &script);

    let test = |toolchain: &str, filecheck: &Path| {
        checkout.run(&format!(
            "test //tools:verify/catalog --extra_toolchains={toolchain} \
             --repo_env=UKEMBED_IREE_DIR={} --repo_env=UKEMBED_FILECHECK={}",
            iree.display(),
            filecheck.display()
        ))
    };
    for toolchain in TOOLCHAINS {
        // With the variable empty, it is found beside IREE.
        test(toolchain, Path::new("")).passes();
    }
    for toolchain in TOOLCHAINS {
        let run = test(toolchain, &script);
        // Where Bazel has no such sandbox, nothing is hidden.
        if run.code != Some(0) || run.stderr.contains("linux-sandbox") {
            run.exits(3).says("a sandbox hides /tmp");
        }
    }
    for toolchain in TOOLCHAINS {
        test(toolchain, &tmp.path().join("gone")).exits(1).says("gone, which is not a file");
    }
}

pub fn are_the_same_both_ways(checkout: &Checkout<'_>) {
    let files = |repository: &str| -> Vec<String> {
        let run = checkout.run(&format!("query labels(srcs,@{repository}//:all)")).passes();
        run.stdout.lines().map(|label| label.split_once("//:").unwrap().1.into()).collect()
    };
    let exported = files("ukembed_cargo_iree");
    assert!(exported.contains(&"iree/bin/iree-opt".into()), "{exported:?}");
    assert_eq!(exported, files("ukembed_iree"));
}
