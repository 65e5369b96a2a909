//! The Bazel rules, run by real Bazel releases with `--config=offline`.

mod attributes;
mod caching;
mod checkout;
mod crates;
mod defaults;
mod own_tools;
mod programs;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../it/rows.rs"]
mod rows;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../it/support.rs"]
mod support;
mod tools;
mod verdicts;
#[path = "../it/wrong_starters.rs"]
mod wrong_starters;

use checkout::{Bazel, Checkout, tests};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::sync::Arc;
use support::{CommandExt, INVALID, Project, repository};
use ukembed_host::env;
use ukembed_iree::spelling;

/// The binary of these tests is optimised where that matters, and takes no time to build.
const PREBUILT: &[&str] = &[
    "--extra_toolchains=@ukembed//bazel:prebuilt_toolchain",
    concat!("--repo_env=UKEMBED_EXECUTABLE=", env!("CARGO_BIN_EXE_ukembed")),
];

fn main() {
    libtest_mimic::run(&Arguments::from_args(), trials()).exit();
}

fn trials() -> Vec<Trial> {
    let place = Arc::new(Project::empty());
    let with_bazel = |name, release, config, test: fn(&Bazel)| {
        let place = place.clone();
        Trial::ignorable_test(name, move || {
            let Some(bazel) = Bazel::find(release, config, place) else { return missing(release) };
            test(&bazel);
            Ok(Completion::Completed)
        })
    };
    vec![
        with_bazel("bazel_7_with_modules", "7.7.1", &[], bazel_7_with_modules),
        with_bazel(
            "bazel_7_with_workspace",
            "7.7.1",
            &["--config=workspace"],
            bazel_7_with_workspace,
        ),
        with_bazel("bazel_9", "9.0.0", &[], bazel_9),
        with_bazel("attributes_and_flags", "7.7.1", &[], attributes::attributes_and_flags),
        with_bazel(
            "only_what_changed_runs_again",
            "7.7.1",
            PREBUILT,
            caching::only_what_changed_runs_again,
        ),
        with_bazel(
            "a_compiler_links_its_own_table",
            "7.7.1",
            PREBUILT,
            own_tools::verify_the_table_that_they_link,
        ),
        // It empties the shared target folder, so it comes last.
        with_bazel(
            "cargo_builds_a_changed_binary",
            "7.7.1",
            &[],
            caching::cargo_builds_a_changed_binary,
        ),
        without_bazel("a_missing_bazel_is_no_success", a_missing_bazel_is_no_success),
        without_bazel("versions_agree_with_cargo", versions_agree_with_cargo),
    ]
}

/// A test that lacks its Bazel is ignored, and fails in CI.
fn missing(release: &str) -> Result<Completion, Failed> {
    let why = format!(
        "Bazel {release} is missing. `cargo xtask test` installs it with micromamba, mamba or conda"
    );
    let is_ci = env::text("CI").is_some_and(|ci| ci == "true");
    if is_ci { Err(why.into()) } else { Ok(Completion::ignored_with(why)) }
}

fn without_bazel(name: &str, test: fn()) -> Trial {
    Trial::test(name, move || {
        test();
        Ok(())
    })
}

/// The paths of our kernels.
fn kernels(checkout: &Checkout<'_>) -> Vec<String> {
    checkout.project.run("list repo/ukernels").passes().stdout.lines().map(String::from).collect()
}

/// For a test of Bazel's part alone. Compiling and running each kernel would take most of its time.
fn at_the_level_check(checkout: Checkout<'_>) -> Checkout<'_> {
    checkout.write("ukernels/ukembed.toml", "level = \"check\"\n");
    std::fs::remove_file(checkout.project.path("repo/ukernels/ukembed.lock")).unwrap();
    checkout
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

fn bazel_7_with_modules(bazel: &Bazel) {
    let checkout = bazel.checkout();
    defaults::run_our_kernels(&checkout);
    let checkout = at_the_level_check(checkout);
    passes_then_fails(&checkout);
    example_prints_our_digests(&checkout);
    crates::are_those_that_cargo_builds(&checkout, "repo/examples/bazel");
    crates::of_the_runtime_suit_any_platform(&checkout);
    verdicts::never_flatter_a_file(&checkout);
    defaults::fail_a_wrong_kernel(&checkout);
    defaults::find_the_manifest(&checkout);
    programs::are_run_in_the_sandbox(&checkout);
    tools::work_from_below_tmp(&checkout);
    // The stand-in for rules_rust builds nothing, and does not pretend to.
    checkout.run("build //cli:ukembed").exits(1).says("needs_the_real_rules_rust");
    checkout.run("test //runtime:unit_test").exits(1).says("needs_the_real_rules_rust");
}

fn bazel_7_with_workspace(bazel: &Bazel) {
    let checkout = at_the_level_check(bazel.checkout());
    passes_then_fails(&checkout);
    example_prints_our_digests(&checkout);
    crates::are_those_that_cargo_builds(&checkout, "repo/examples/bazel");
}

fn bazel_9(bazel: &Bazel) {
    let checkout = at_the_level_check(bazel.checkout());
    passes_then_fails(&checkout);
    verdicts::never_flatter_a_file(&checkout);
    defaults::find_the_manifest(&checkout);
    crates::are_those_that_cargo_builds(&checkout, "repo");
}

fn a_missing_bazel_is_no_success() {
    let project = Project::empty();
    let run = |ci| {
        let mut command = project.command(std::env::current_exe().unwrap());
        command.args(["--exact", "bazel_9", "--color=never"]).env("CI", ci);
        command.env("PATH", project.path("")).env("XDG_CACHE_HOME", project.path("")).run()
    };
    run("").passes().says("bazel_9 ... ignored").says("Bazel 9.0.0 is missing").says(" 0 passed");
    run("true").exits(101).says("bazel_9 ... FAILED").says("Bazel 9.0.0 is missing");
}

fn versions_agree_with_cargo() {
    let read = |path| std::fs::read_to_string(repository().join(path)).unwrap();
    for (name, value) in [
        ("VERSION", env!("CARGO_PKG_VERSION")),
        ("IREE_RELEASE", spelling::PINNED_RELEASE),
        ("WHEEL_PYTHON", spelling::WHEEL_PYTHON),
        ("WHEEL_PLATFORM", spelling::WHEEL_PLATFORM),
    ] {
        assert!(
            read("bazel/private/versions.bzl").contains(&format!("\n{name} = {value:?}\n")),
            "{name}"
        );
    }
    let version = format!("    version = {:?},", env!("CARGO_PKG_VERSION"));
    assert!(read("MODULE.bazel").contains(&version));
}
