//! What runs again after a change, and what a second checkout gets from the disk cache.

use crate::at_the_level_check;
use crate::checkout::{Bazel, Checkout, tests};
use crate::support::{CommandExt, Run};

const BUILD: &str = r#"
load("//bazel:defs.bzl", "ukembed_embed", "ukembed_test_suite")

ukembed_embed(name = "table", srcs = glob(["**/*.mlir"]), outs = ["table.json"])
ukembed_test_suite(name = "verify", srcs = glob(["**/*.mlir"]))
"#;

/// A catalog `k` with a starter for each of two targets, each in files whose paths name it.
fn with_two_targets(checkout: Checkout<'_>) -> Checkout<'_> {
    for target in ["gfx942", "gfx1201"] {
        checkout.project.run(&format!("init {target} --device {target}")).passes();
        for file in ["matmul_f16.mlir".into(), format!("{target}/ukernel_patterns.mlir")] {
            let name = file.rsplit('/').next().unwrap();
            checkout.write(
                &format!("k/{target}/{name}"),
                &checkout.project.read(&format!("{target}/{file}")),
            );
        }
    }
    checkout.write("k/BUILD.bazel", BUILD);
    checkout
}

/// From a line such as `17 processes: 8 disk cache hit, 9 internal.` Internal ones run no program.
fn runners(run: &Run) -> Vec<&str> {
    let counts = run.stderr.lines().find_map(|line| line.split_once(" processes: ")).unwrap().1;
    let names = counts.trim_end_matches('.').split(", ").filter_map(|it| it.split_once(' '));
    names.map(|(_, name)| name).filter(|name| *name != "internal").collect()
}

pub fn only_what_changed_runs_again(bazel: &Bazel) {
    let [first, second] = [bazel.checkout(), bazel.checkout_elsewhere()].map(with_two_targets);
    let all = format!("test //k:all --disk_cache={}", first.project.path("disk-cache").display());
    let cold = first.run(&all).passes().says("2 of 2 kernels proved");
    assert!(!runners(&cold).contains(&"disk cache hit"), "{}", cold.stderr);
    assert!(first.read("bazel-bin/k/table.json").contains(r#""level": "run""#));
    assert_eq!(runners(&second.run(&all).passes().says("Executed 0 out of")), ["disk cache hit"]);

    let path = "k/gfx942/matmul_f16.mlir";
    let before = second.read("bazel-bin/k/table.json");
    second.write(path, &(second.read(path) + "// An edit.\n"));
    let run = second.run(&format!("{all} --subcommands")).passes().says("(cached)");
    assert_eq!(tests(&run, "PASSED"), ["//k:verify/catalog", "//k:verify/gfx942/matmul_f16.mlir"]);
    run.says("//k:table.prepare for gfx942").never_says(".prepare for gfx1201");
    assert_ne!(second.read("bazel-bin/k/table.json"), before);

    // The verdict takes what was prepared, and compiles nothing itself.
    let script = second.read("bazel-bin/k/verify/catalog.sh").replace("'verify'", "'-v' 'verify'");
    let mut test = second.project.command("sh");
    test.args(["-c", &script])
        .current_dir(second.project.path("repo/bazel-bin/k/verify/catalog.sh.runfiles/_main"));
    test.run().passes().says("2 of 2 kernels proved").never_says("iree-compile");

    let inputs = second.run("aquery mnemonic(UkembedEmbed,//k:table)").passes();
    for tool in ["/libIREECompiler.so", "/iree-opt", "/iree-lld", "/iree_platform_libs/"] {
        assert!(inputs.stdout.contains(tool), "{tool} is no input:\n{}", inputs.stdout);
    }
    inputs.never_says(&format!("={}", second.project.path("").display()));
}

pub fn cargo_builds_a_changed_binary(bazel: &Bazel) {
    let [first, second] = [bazel.checkout(), bazel.checkout_elsewhere()].map(at_the_level_check);
    for checkout in [&first, &second] {
        checkout.write(
            "Cargo.toml",
            &checkout.read("Cargo.toml").replace("opt-level = 3", "opt-level = 0"),
        );
    }
    second.write("cli/src/main.rs", "fn main() { panic!(\"built again\") }\n");
    second.run("build //ukernels").exits(1).says("built again");
    // Its sources are older than what is now in the shared target folder.
    first.run("build //ukernels").passes();
    first.write("cli/src/main.rs", "fn main() { panic!(\"and again\") }\n");
    first.run("build //ukernels").exits(1).says("and again");
}
