//! Getting Bazel and buildifier, and running buildifier.

use crate::shell::{Result, command, run};
use std::path::PathBuf;
use ukembed_host::env;

/// `cli/tests/bazel` looks for these in the same places.
const RELEASES: [&str; 2] = ["7.7.1", "9.0.0"];
const BUILDIFIER: &str = "8.5.1";

/// Installs each release that is not on `PATH`. If one cannot be had, its tests say so.
pub fn for_tests() -> Result {
    for release in RELEASES {
        // The variable is how Bazelisk is asked for a release.
        let on_path = command("bazel").arg("--version").env("USE_BAZEL_VERSION", release).output();
        if !on_path.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(release)) {
            from_conda("bazel", release)?;
        }
    }
    Ok(())
}

pub fn lint() -> Result {
    let Some(buildifier) = from_conda("buildifier", BUILDIFIER)?.or(env::program("buildifier"))
    else {
        let why = "buildifier is not on PATH, nor is micromamba, mamba or conda to install it";
        if env::text("CI").is_some_and(|ci| ci == "true") {
            return Err(why.into());
        }
        eprintln!("NOT RUN: {why}");
        return Ok(());
    };
    let patterns = ["*.bazel", "*.bzl", "WORKSPACE", "*/WORKSPACE"];
    let listed = command("git")
        .args(["ls-files", "-z", "-co", "--exclude-standard"])
        .args(patterns)
        .output();
    let listed = String::from_utf8(listed?.stdout)?;
    if listed.is_empty() {
        return Err("`git ls-files` lists no Bazel file".into());
    }
    run(command(buildifier).args(["-mode=check", "-lint=warn"]).args(listed.split_terminator('\0')))
}

/// The program from conda-forge, in ukembed's cache. `None` when nothing here can install it.
fn from_conda(name: &str, release: &str) -> Result<Option<PathBuf>> {
    let home = env::cache_home().ok_or("set HOME or XDG_CACHE_HOME")?;
    let prefix = home.join(name).join(release);
    // An environment cannot be moved into place, so a file marks a complete one.
    let complete = prefix.join("complete");
    if !complete.exists() {
        let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find_map(env::program)
        else {
            return Ok(None);
        };
        if prefix.exists() {
            std::fs::remove_dir_all(&prefix)?;
        }
        run(command(conda)
            .args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p"])
            .arg(&prefix)
            .arg(format!("{name}=={release}")))?;
        std::fs::write(complete, "")?;
    }
    Ok(Some(prefix.join("bin").join(name)))
}
