//! How IREE and FileCheck get into the sandbox.

use crate::checkout::Checkout;
use crate::support::{CommandExt, iree_dir};
use std::path::Path;

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_test_suite")

ukembed_test_suite(name = "verify", srcs = ["checks.mlir"], level = "lit")
"#;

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

    let test = |filecheck: &Path| {
        checkout.run(&format!(
            "test //tools:verify/catalog --repo_env=UKEMBED_IREE_DIR={} --repo_env=UKEMBED_FILECHECK={}",
            iree.display(),
            filecheck.display()
        ))
    };
    // With the variable empty, it is found beside IREE.
    test(Path::new("")).passes();
    let run = test(&script);
    // Where Bazel has no such sandbox, nothing is hidden.
    if run.code != Some(0) || run.stderr.contains("linux-sandbox") {
        run.exits(3).says("a sandbox hides /tmp");
    }
    test(&tmp.path().join("gone")).exits(1).says("gone, which is not a file");
}
