//! A catalog's own programs, whose reference needs IREE's CPU runner.

use crate::checkout::{Checkout, tests};
use crate::rows::{Rows, SUM};

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_test_suite")

ukembed_test_suite(name = "verify", srcs = glob(["**/*.mlir"]), deny_warnings = True)
"#;

pub fn are_run_in_the_sandbox(checkout: &Checkout<'_>) {
    let rows = Rows { element: "f32", length: 32, step: SUM };
    checkout.write("k/BUILD.bazel", BUILD);
    rows.files(SUM).iter().for_each(|(path, text)| checkout.write(path, text));
    checkout.run("test //k:verify").passes();

    let wrong = rows.files(&SUM.replace("addf", "subf"));
    wrong.iter().for_each(|(path, text)| checkout.write(path, text));
    let run = checkout.run("test //k:verify").exits(3);
    assert_eq!(tests(&run, "FAILED"), ["//k:verify/catalog"]);
    assert!(checkout.read("bazel-testlogs/k/verify/catalog/test.log").contains("[wrong-result]"));
}
