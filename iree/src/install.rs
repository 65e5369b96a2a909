//! Installing IREE's wheels into the user's cache.

use crate::spelling::{PINNED_RELEASE, RUNNER, WHEEL_PLATFORM, WHEEL_PYTHON};
use crate::toolchain::Toolchain;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use ukembed_host::{Error, Result, env, process};

/// What is kept of the wheel. The rest is Python bindings.
const KEPT: [&str; 2] = ["iree", "libIREE"];
const STAGING: &str = ".staging";

/// The folder of an installed release.
pub(crate) fn installed(release: &str) -> Option<PathBuf> {
    Some(env::cache_home()?.join("iree").join(release)).filter(|dir| dir.join("iree-opt").is_file())
}

/// What to install for the tools that report this release, if it looks like that of a wheel.
pub fn wheel_of(release: &str) -> Option<&str> {
    let number = release.split("rc").next()?;
    let parts = Vec::from_iter(number.split('.'));
    (parts.len() == 3 && parts.iter().all(|part| part.parse::<u32>().is_ok())).then_some(number)
}

/// Installs `release` unless it is there, and returns its folder. `starting` is called before a download.
///
/// The folder appears by one rename, after its tools have run, so no run sees half a toolchain.
pub fn install(release: &str, starting: &dyn Fn()) -> Result<PathBuf> {
    let is_version = release.starts_with(|c: char| c.is_ascii_digit())
        && release.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    if !is_version {
        return Err(Error(format!("`{release}` is not an IREE release, such as {PINNED_RELEASE}")));
    }
    if let Some(dir) = installed(release) {
        return Ok(dir);
    }
    let (home, _turn) = take_turn()?;
    let failed = &Error::io("install IREE into", &home);
    if let Some(dir) = installed(release) {
        return Ok(dir);
    }

    starting();
    let (staging, dir) = (home.join(STAGING), home.join(release));
    let _ = fs::remove_dir_all(&dir);
    let tools = staging.join("wheel/iree/compiler/_mlir_libs");
    let result = download(&format!("iree-base-compiler=={release}"), &staging)
        .and_then(|()| prune(&tools).map_err(failed))
        .and_then(|()| Toolchain::at(tools.clone(), "pip", Duration::from_secs(60)).check_health())
        .and_then(|()| fs::rename(&tools, &dir).map_err(failed));
    let _ = fs::remove_dir_all(&staging);
    result.map(|()| dir)
}

/// Adds `iree-run-module` to a release that is installed, unless it is there.
pub fn install_runner(release: &str, starting: &dyn Fn()) -> Result<()> {
    let Some(runner) = installed(release).map(|dir| dir.join(RUNNER)) else { return Ok(()) };
    if runner.is_file() {
        return Ok(());
    }
    let (home, _turn) = take_turn()?;
    if runner.is_file() {
        return Ok(());
    }
    starting();
    let staging = home.join(STAGING);
    let new = staging.join("wheel/iree/_runtime_libs").join(RUNNER);
    let put_in_place = || File::open(&new)?.sync_all().and_then(|()| fs::rename(&new, &runner));
    let result = download(&format!("iree-base-runtime=={release}"), &staging)
        .and_then(|()| put_in_place().map_err(Error::io("install", &runner)));
    let _ = fs::remove_dir_all(&staging);
    result
}

/// The folder of all releases, and a lock on it.
fn take_turn() -> Result<(PathBuf, File)> {
    let homeless = || Error("cannot install IREE: set HOME or XDG_CACHE_HOME".into());
    let home = env::cache_home().ok_or_else(homeless)?.join("iree");
    let lock = || -> io::Result<File> {
        fs::create_dir_all(&home)?;
        let turn = File::create(home.join(".lock"))?;
        turn.lock()?;
        Ok(turn)
    };
    let turn = lock().map_err(Error::io("install IREE into", &home))?;
    Ok((home, turn))
}

fn download(wheel: &str, staging: &Path) -> Result<()> {
    // With the lock held, whatever is here was left by an install that was killed.
    let _ = fs::remove_dir_all(staging);
    fs::create_dir(staging).map_err(Error::io("make the folder", staging))?;
    let python = env::program("python3")
        .ok_or(Error("installing IREE needs python3 with pip, and PATH has none".into()))?;
    let mut pip = Command::new(python);
    pip.args(["-m", "pip", "install", "--quiet", "--no-input", "--no-deps", "--no-compile"]);
    // Only the wheel's native files are used, so it need not suit this Python.
    pip.args(["--no-user", "--only-binary=:all:", "--python-version", WHEEL_PYTHON]);
    if cfg!(target_os = "linux") {
        // A pip older than 20.3 does not know that it has this platform.
        pip.arg(format!("--platform={WHEEL_PLATFORM}_{}", std::env::consts::ARCH));
    }
    pip.arg("--target").arg(staging.join("wheel")).arg(wheel);
    // pip unpacks into its temporary folder, which may be small, and then moves the files.
    pip.env("TMPDIR", staging).env("PIP_REQUIRE_VIRTUALENV", "0");
    let output = process::run(&mut pip, Vec::new(), Duration::from_secs(3600))?;
    if output.succeeded() {
        return Ok(());
    }
    Err(Error(format!("pip could not install {wheel}: it {}\n{}", output.end, output.excerpt())))
}

/// Drops the Python bindings, and puts the rest on disk before it becomes visible.
fn prune(tools: &Path) -> io::Result<()> {
    for entry in fs::read_dir(tools)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match (KEPT.iter().any(|prefix| name.starts_with(prefix)), path.is_dir()) {
            (true, _) => File::open(&path)?.sync_all()?,
            (false, true) => fs::remove_dir_all(&path)?,
            (false, false) => fs::remove_file(&path)?,
        }
    }
    Ok(())
}
