//! `cargo xtask lint`: the linters for Rust, for Bazel and for the manual's GitHub workflow.

use crate::shell::{Result, cargo, command, root, run};
use crate::tools;
use std::path::PathBuf;
use ukembed_host::env;

const BUILDIFIER: &str = "8.5.1";
const ACTIONLINT: &str = "1.7.11";
const PAGE: &str = "docs/review.md";

pub fn lint() -> Result {
    tools::iree()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    bazel()?;
    workflow()?;
    // A build script compiles a crate with fewer features than the workspace does.
    let builders =
        [["--package", "ukembed-tables"], ["--package=ukembed-build", "--no-default-features"]];
    for scope in [["--workspace", "--all-targets"]].iter().chain(&builders) {
        run(cargo().arg("clippy").args(scope).args(["--locked", "--", "-D", "warnings"]))?;
    }
    run(cargo().args(["doc", "--no-deps", "--locked"]).env("RUSTDOCFLAGS", "-D warnings"))
}

fn bazel() -> Result {
    let Some(buildifier) = linter("buildifier", BUILDIFIER)? else { return Ok(()) };
    let patterns = ["*.bazel", "*.bzl", "WORKSPACE", "*/WORKSPACE"];
    let list = ["ls-files", "-z", "-co", "--exclude-standard"];
    let listed = String::from_utf8(command("git").args(list).args(patterns).output()?.stdout)?;
    if listed.is_empty() {
        return Err("`git ls-files` lists no Bazel file".into());
    }
    run(command(buildifier).args(["-mode=check", "-lint=warn"]).args(listed.split_terminator('\0')))
}

fn workflow() -> Result {
    let Some(actionlint) = linter("actionlint", ACTIONLINT)? else { return Ok(()) };
    let page = std::fs::read_to_string(root().join(PAGE))?;
    let mut blocks = page.split("```").filter_map(|block| block.strip_prefix("yaml\n"));
    let workflow = blocks.find(|block| block.contains("\njobs:"));
    let file = root().join("target/workflow.yml");
    std::fs::create_dir_all(root().join("target"))?;
    std::fs::write(&file, workflow.ok_or(format!("{PAGE} has no workflow"))?)?;
    run(command(actionlint).arg(file))
}

/// From conda-forge, or else on `PATH`. Only CI fails for want of it.
fn linter(name: &str, release: &str) -> Result<Option<PathBuf>> {
    let program = tools::from_conda(name, release)?.or(env::program(name));
    if program.is_none() {
        let why = format!("{name} is not on PATH, nor is micromamba, mamba or conda to install it");
        if env::text("CI").is_some_and(|ci| ci == "true") {
            return Err(why.into());
        }
        eprintln!("NOT RUN: {why}");
    }
    Ok(program)
}
