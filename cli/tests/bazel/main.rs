//! The Bazel rules, run by real Bazel releases with `--config=offline`.

mod attributes;
mod checkout;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../it/support.rs"]
mod support;

use checkout::{Bazel, Checkout, tests};
use support::{INVALID, repository};

/// The paths of our kernels.
fn kernels(checkout: &Checkout<'_>) -> Vec<String> {
    checkout.project.run("list repo/ukernels").passes().stdout.lines().map(String::from).collect()
}

/// What holds on every release: our catalog passes, and one invalid file fails its test and the build.
fn passes_then_fails(checkout: &Checkout<'_>) {
    let run = checkout.run("test //verify //ukernels").passes();
    for path in kernels(checkout) {
        assert!(tests(&run, "PASSED").contains(&&*format!("//ukernels:verify/{path}")), "{path}");
        let report = checkout.read(&format!("bazel-testlogs/ukernels/verify/{path}/test.xml"));
        assert!(report.contains(&format!(r#"classname="ukembed.lit" name="{path}""#)), "{report}");
    }
    checkout
        .project
        .run("embed repo/ukernels --out out --name ukernels --emit rust,c,json")
        .passes();
    for name in ["ukernels.rs", "ukernels.h", "ukernels.c", "ukernels.json"] {
        let ours = checkout.read(&format!("bazel-bin/ukernels/{name}"));
        assert!(ours == checkout.project.read(&format!("out/{name}")), "{name} differs");
    }

    checkout.write("ukernels/gfx942/broken.mlir", INVALID);
    let run = checkout.run("test //verify").exits(3);
    let failed = ["//ukernels:verify/catalog", "//ukernels:verify/gfx942/broken.mlir"];
    assert_eq!(tests(&run, "FAILED"), failed);
    let report = checkout.read("bazel-testlogs/ukernels/verify/gfx942/broken.mlir/test.xml");
    assert!(report.contains("<failure type="), "{report}");
    checkout.run("build //ukernels").exits(1).says("ukernels/gfx942/broken.mlir:3:");
    std::fs::remove_file(checkout.project.path("repo/ukernels/gfx942/broken.mlir")).unwrap();
}

/// The digests and paths in an `N.json`, as the examples print them.
fn digests(json: &str) -> String {
    let table: serde_json::Value = serde_json::from_str(json).unwrap();
    let line = |file: &serde_json::Value| {
        format!("{}  {}\n", file["sha256"].as_str().unwrap(), file["path"].as_str().unwrap())
    };
    table["files"].as_array().unwrap().iter().map(line).collect()
}

fn example_prints_our_digests(checkout: &Checkout<'_>) {
    checkout.project.run("embed repo/ukernels --targets gfx942 --emit json --out out").passes();
    let expected = digests(&checkout.project.read("out/kernels.json"));
    assert!(expected.contains("gfx942"), "{expected}");
    assert_eq!(checkout.run_in("repo/examples/bazel", "run //:digests").passes().stdout, expected);
}

#[test]
fn bazel_7_with_modules() {
    let Some(bazel) = Bazel::find("7.7.1", &[]) else { return };
    let checkout = bazel.checkout();
    passes_then_fails(&checkout);
    example_prints_our_digests(&checkout);
    // The stand-in for rules_rust builds nothing, and does not pretend to.
    checkout.run("build //cli:ukembed").exits(1).says("needs_the_real_rules_rust");
    checkout.run("test //runtime:unit_test").exits(1).says("needs_the_real_rules_rust");
}

#[test]
fn bazel_7_with_workspace() {
    let Some(bazel) = Bazel::find("7.7.1", &["--config=workspace"]) else { return };
    let checkout = bazel.checkout();
    passes_then_fails(&checkout);
    example_prints_our_digests(&checkout);
}

#[test]
fn bazel_9() {
    let Some(bazel) = Bazel::find("9.0.0", &[]) else { return };
    passes_then_fails(&bazel.checkout());
}

#[test]
fn only_what_changed_runs_again() {
    let Some(bazel) = Bazel::find("7.7.1", &[]) else { return };
    let (first, second) = (bazel.checkout(), bazel.checkout());
    let cache = first.project.path("disk-cache");
    let all = format!("test //verify //ukernels --disk_cache={}", cache.display());
    // Such as `17 processes: 8 disk cache hit, 9 internal.` Internal ones run no program.
    let runners = |run: &support::Run| -> Vec<String> {
        let counts = run.stderr.lines().find_map(|line| line.split_once(" processes: ")).unwrap().1;
        let names = counts.trim_end_matches('.').split(", ").filter_map(|n| n.split_once(' '));
        names.map(|(_, name)| name.to_owned()).filter(|name| name != "internal").collect()
    };
    let cold = runners(&first.run(&all).passes());
    assert!(!cold.is_empty() && !cold.contains(&"disk cache hit".into()), "{cold:?}");
    assert_eq!(runners(&second.run(&all).passes().says("Executed 0 out of")), ["disk cache hit"]);

    let path = kernels(&second).remove(0);
    let table = || digests(&second.read("bazel-bin/ukernels/ukernels.json"));
    let (source, before) = (format!("ukernels/{path}"), table());
    second.write(&source, &(second.read(&source) + "// An edit.\n"));
    let mut expected = ["//ukernels:verify/catalog".into(), format!("//ukernels:verify/{path}")];
    expected.sort();
    assert_eq!(tests(&second.run(&all).passes().says("(cached)"), "PASSED"), expected);
    assert_ne!(table(), before);

    let inputs = second.run("aquery mnemonic(UkembedEmbed,//ukernels)").passes();
    for tool in ["/libIREECompiler.so", "/iree-opt", "/iree-lld", "/iree_platform_libs/"] {
        assert!(inputs.stdout.contains(tool), "{tool} is no input:\n{}", inputs.stdout);
    }
    inputs.never_says(&format!("={}", second.project.path("").display()));

    second.write("cli/src/main.rs", "fn main() { panic!(\"built again\") }\n");
    second.run("build //ukernels").exits(1).says("built again");
    // Its sources are older than what is now in the shared target folder.
    first.run("clean --expunge").passes();
    first.run("build //ukernels").passes();
}

#[test]
fn versions_agree_with_cargo() {
    let read = |path| std::fs::read_to_string(repository().join(path)).unwrap();
    let (versions, version) = (read("bazel/private/versions.bzl"), env!("CARGO_PKG_VERSION"));
    assert!(versions.contains(&format!("IREE_RELEASE = {:?}", ukembed_iree::PINNED_RELEASE)));
    assert!(versions.contains(&format!("UKEMBED_VERSION = {version:?}")));
    assert!(read("MODULE.bazel").contains(&format!("    version = {version:?},")));
    let edition = versions.lines().find_map(|line| line.strip_prefix("RUST_EDITION")).unwrap();
    assert!(read("Cargo.toml").contains(&format!("\nedition{edition}")));
}
