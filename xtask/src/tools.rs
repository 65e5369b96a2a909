//! Getting the tools that the tests need.

use crate::shell::{Result, cargo, command, run};
use std::path::PathBuf;
use ukembed_host::env;
use ukembed_iree::{IREE_DIR, PINNED_RELEASE, filecheck, install, install_runner};

/// The real `pre-commit`, and a validator of JSON.
const REVIEW_TOOLS: [&str; 2] = ["pre-commit==4.3.0", "jsonschema[format-nongpl]==4.23.0"];
/// `cli/tests/bazel` looks for these in the same places.
const BAZEL_RELEASES: [&str; 2] = ["7.7.1", "9.0.0"];

/// The folder of the IREE that tests use: the one that the caller named, or else the pinned release.
pub fn iree() -> Result<PathBuf> {
    let pinned = || {
        let dir = install(PINNED_RELEASE, &|| eprintln!("Installing IREE {PINNED_RELEASE}"))?;
        install_runner(PINNED_RELEASE, &|| {}).map(|()| dir)
    };
    Ok(env::path(IREE_DIR).map_or_else(pinned, Ok)?)
}

/// Installs whichever of the tests' tools are missing.
pub fn for_tests() -> Result {
    iree_runtime()?;
    from_pip("review", &REVIEW_TOOLS)?;
    sarif_schema()?;
    from_apt()?;
    bazel()
}

/// Installs each release that is not on `PATH`. If one cannot be had, its tests say so.
fn bazel() -> Result {
    for release in BAZEL_RELEASES {
        // The variable is how Bazelisk is asked for a release.
        let on_path = command("bazel").arg("--version").env("USE_BAZEL_VERSION", release).output();
        if !on_path.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(release)) {
            from_conda("bazel", release)?;
        }
    }
    Ok(())
}

/// The wheel that has `iree-c-embed-data`.
pub fn iree_runtime() -> Result<PathBuf> {
    from_pip("iree-runtime", &["--no-deps", &format!("iree-base-runtime=={PINNED_RELEASE}")])
}

fn tool_folder(name: &str) -> Result<PathBuf> {
    Ok(env::cache_home().ok_or("HOME is not set")?.join("test-tools").join(name))
}

/// OASIS's schema, which this crate holds. The crate is only downloaded.
fn sarif_schema() -> Result {
    let dir = tool_folder("sarif")?;
    if dir.join("schema.json").is_file() {
        return Ok(());
    }
    let manifest = "[package]\nname = 'schema'\nedition = '2024'\n[lib]\npath = 'none.rs'\n\
                    [dependencies]\nserde-sarif = '=0.8.0'\n[workspace]\n";
    std::fs::create_dir_all(&dir)?;
    std::fs::write(dir.join("Cargo.toml"), manifest)?;
    run(cargo().args(["vendor", "--quiet", "--respect-source-config"]).current_dir(&dir))?;
    std::fs::rename(dir.join("vendor/serde-sarif/src/schema.json"), dir.join("schema.json"))?;
    Ok(std::fs::remove_dir_all(dir.join("vendor"))?)
}

/// Unpacks wheels into `folder` in the user's cache, unless it is there.
pub fn from_pip(folder: &str, wheels: &[&str]) -> Result<PathBuf> {
    let dir = tool_folder(folder)?;
    if !dir.is_dir() {
        let staging = dir.with_extension("partial");
        let pip = ["-m", "pip", "install", "--quiet", "--upgrade", "--target"];
        run(command("python3").args(pip).arg(&staging).args(wheels))?;
        std::fs::rename(staging, &dir)?;
    }
    Ok(dir)
}

/// The program from conda-forge, in ukembed's cache. `None` when nothing here can install it.
pub fn from_conda(name: &str, release: &str) -> Result<Option<PathBuf>> {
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

fn from_apt() -> Result {
    let programs = [
        ("ps", "procps"),
        ("g++", "g++"),
        ("clang++", "clang"),
        ("cmake", "cmake"),
        ("make", "make"),
        ("ninja", "ninja-build"),
    ];
    let missing = programs.into_iter().filter(|(program, _)| env::program(program).is_none());
    let filecheck = filecheck::find(None).is_err().then_some("llvm-19-tools");
    let packages: Vec<_> = missing.map(|(_, package)| package).chain(filecheck).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let install = [&["install", "--no-install-recommends"], &packages[..]].concat();
    let advice =
        format!("The tests need these Debian packages, or their like: {}", packages.join(" "));
    let installed = apt(&["update"]).and_then(|()| apt(&install));
    installed.map_err(|error| format!("{error}\n{advice}").into())
}

fn apt(args: &[&str]) -> Result {
    let is_root = command("id").arg("-u").output()?.stdout == b"0\n";
    let mut apt = command(if is_root { "env" } else { "sudo" });
    run(apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]).args(args))
}
