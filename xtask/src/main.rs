//! Tasks for working on ukembed: `cargo xtask test`, `quick`, `lint`, `package`, `bazel`, `kernels` and `bench`.

mod bazel_files;
mod bench;
mod crate_graph;
mod lint;
mod shell;
mod tools;

use shell::{Result, cargo, command, root, run};
use std::process::{Command, ExitCode};

/// IREE's wheels do not suit it.
const OLD_PYTHON: &str = "3.8.20";

const USAGE: &str = "\
usage: cargo xtask test [ARGS]   get the tools, and run `cargo test --workspace ARGS`
       cargo xtask quick [ARGS]  run the tests that need no IREE
       cargo xtask lint          check formatting and lints
       cargo xtask package       build the wheel and the crates' packages in target/dist, and try them
       cargo xtask bazel         renew Bazel's view of the crates and of the GPU targets
       cargo xtask kernels       write the files of ukernels/ from templates/, and renew its lock
       cargo xtask bench DIR [PART]...   time ukembed beside its peers, on the IREE builtin files in DIR";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let result = match args.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("test", args)) => test(args),
        Some(("quick", args)) => quick(args),
        Some(("bench", [builtins, parts @ ..])) => bench::bench(builtins.as_ref(), parts),
        Some(("lint", [])) => lint::lint(),
        Some(("package", [])) => package(),
        Some(("bazel", [])) => bazel_files::write(),
        Some(("kernels", [])) => kernels(),
        _ => Err(USAGE.into()),
    };
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn test(args: &[String]) -> Result {
    run(cargo_test()?.args(args))
}

/// It first gets what the tests need.
fn cargo_test() -> Result<Command> {
    tools::iree()?;
    tools::for_tests()?;
    // The tests build other crates offline.
    run(cargo().args(["fetch", "--locked"]))?;
    let mut test = cargo();
    test.args(["test", "--workspace", "--locked", "--no-fail-fast"]);
    Ok(test)
}

fn package() -> Result {
    let dist = root().join("target/dist");
    if dist.exists() {
        std::fs::remove_dir_all(&dist)?;
    }
    // Installing from the packages compiles them, so Cargo's own trial build of each is skipped.
    let pack =
        ["package", "--workspace", "--locked", "--allow-dirty", "--no-verify", "--target-dir"];
    run(cargo().args(pack).arg(&dist))?;
    run(command("python3").args(["-m", "pip", "wheel", ".", "--wheel-dir"]).arg(&dist))?;

    let mut test = cargo_test()?;
    test.envs(tools::from_conda("python", OLD_PYTHON)?.map(|it| ("UKEMBED_TEST_OLD_PYTHON", it)));
    run(test
        .args(["--test", "it", "--", "--ignored", "packages::"])
        .env("UKEMBED_TEST_PACKAGES", dist))
}

fn quick(args: &[String]) -> Result {
    let mut test = cargo();
    test.args(["test", "--workspace", "--tests", "--locked", "--features=ukembed-tables/cli"]);
    // The first has the end-to-end tests, and the others verify kernels in their build scripts.
    for package in ["ukembed-cli", "ukembed-consumer", "ukembed-example", "ukembed-ukernels"] {
        test.args(["--exclude", package]);
    }
    run(test.args(args))
}

fn kernels() -> Result {
    for file in ukembed_templates::ukernels() {
        std::fs::write(root().join("ukernels").join(file.path), file.text)?;
    }
    tools::iree()?;
    run(cargo().args(["run", "--locked", "--", "lock", "ukernels", "--deny-warnings"]))
}
