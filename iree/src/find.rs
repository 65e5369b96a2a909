//! Which IREE to use.

use crate::install;
use crate::spelling::{PINNED_RELEASE, RUNNER};
use crate::toolchain::Toolchain;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use ukembed_host::{Error, Result, env, process};

pub const IREE_DIR: &str = "UKEMBED_IREE_DIR";

pub const HOW_TO_GET_IREE: &str = "\
Get IREE in one of these ways:
- run `ukembed toolchain install`, or give a ukembed command `--install-iree`
- `pip install iree-base-compiler` into ukembed's environment, or one that is on PATH
- set UKEMBED_IREE_DIR to the folder that holds iree-opt and iree-compile";

impl Toolchain {
    /// Just these programs, each known by its file name.
    pub fn of_programs(programs: &[PathBuf], limit: Duration) -> Result<Self> {
        let mut named: Vec<PathBuf> = Vec::new();
        for program in programs {
            let whole = std::path::absolute(program).ok().filter(|it| it.is_file());
            let whole = whole
                .ok_or_else(|| Error(format!("the tool {} is not a file", program.display())))?;
            let is_namesake = |it: &&PathBuf| it.file_name() == whole.file_name() && **it != whole;
            if let Some(other) = named.iter().find(is_namesake) {
                let [other, whole] = [other, &whole].map(|it| it.display());
                return Err(Error(format!("two tools have one name: {other} and {whole}")));
            }
            if !named.contains(&whole) {
                named.push(whole);
            }
        }
        let dir = named.iter().find(|it| it.ends_with("iree-opt")).and_then(|it| it.parent());
        let why = "none of the tools that were named is iree-opt\nName iree-opt, and iree-compile unless the level is `lit`.";
        let mut tools = Self::at(dir.ok_or(Error(why.into()))?.into(), "--tool", limit);
        tools.named = named;
        Ok(tools)
    }

    /// The release that `install` put in this folder.
    pub fn installed_in(dir: PathBuf, limit: Duration) -> Self {
        Self::at(dir, "ukembed toolchain install", limit)
    }

    /// `UKEMBED_IREE_DIR`, else the wheel that pip put beside this program, else the installed
    /// release, else `PATH`.
    pub fn find(limit: Duration) -> Result<Option<Self>> {
        if let Some(dir) = env::path(IREE_DIR) {
            let opt = dir.join("iree-opt");
            if !opt.is_file() {
                let dir = dir.display();
                return Err(Error(format!(
                    "{IREE_DIR} is {dir}, and there is no iree-opt in it\n{HOW_TO_GET_IREE}"
                )));
            }
            return Ok(native_folder(opt).map(|dir| Self::at(dir, IREE_DIR, limit)));
        }
        let beside = std::env::current_exe().ok().map(|it| it.with_file_name("iree-opt"));
        if let Some(dir) = beside.and_then(|launcher| behind_launcher(&launcher)) {
            return Ok(Some(Self::at(dir, "the Python environment of ukembed", limit)));
        }
        if let Some(dir) = install::installed(PINNED_RELEASE) {
            return Ok(Some(Self::installed_in(dir, limit)));
        }
        Ok(env::program("iree-opt").and_then(native_folder).map(|dir| Self::at(dir, "PATH", limit)))
    }

    /// `iree-run-module`: beside the other tools, else where pip puts it beside them, else on `PATH`.
    /// Of tools that were named, it is one of those.
    pub fn runner(&self) -> Option<PathBuf> {
        if self.is_named() {
            return self.program(RUNNER);
        }
        let near = [".", "../../_runtime_libs"].map(|folder| self.dir().join(folder).join(RUNNER));
        let found =
            near.into_iter().find(|file| file.is_file()).or_else(|| env::program(RUNNER))?;
        std::path::absolute(found).ok()
    }
}

/// The folder of the tools behind `opt`, which may be a link or a launcher.
fn native_folder(mut opt: PathBuf) -> Option<PathBuf> {
    // A link on PATH may be the only one of IREE's tools there.
    if !opt.with_file_name("iree-compile").is_file()
        && let Ok(real) = opt.canonicalize()
        && real.ends_with("iree-opt")
    {
        opt = real;
    }
    behind_launcher(&opt).or(opt.parent().map(Path::to_owned))
}

/// `find_spec` locates the package without importing it, which is the slow part.
const FIND_PACKAGE: &str =
    "import importlib.util as u; print(u.find_spec('iree.compiler').submodule_search_locations[0])";

/// The folder of the native tools, if `tool` is pip's launcher for one of them or pyenv's shim.
/// They start several times faster.
fn behind_launcher(tool: &Path) -> Option<PathBuf> {
    let mut head = Vec::new();
    std::fs::File::open(tool).ok()?.take(4096).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    let interpreter = head.strip_prefix("#!")?.lines().next()?.trim();
    if !head.contains("iree.compiler.tools") && !head.contains("PYENV_ROOT") {
        return None;
    }
    // pip starts with `#!/bin/sh` when the interpreter's path is long or has spaces.
    let python = match Path::new(interpreter) {
        python if interpreter.contains("python") && python.is_file() => python.to_owned(),
        _ => tool.canonicalize().ok()?.with_file_name("python3"),
    };
    let mut find = Command::new(python);
    find.args(["-c", FIND_PACKAGE]);
    let output = process::run(&mut find, Vec::new(), Duration::from_secs(60)).ok()?;
    let dir = Path::new(str::from_utf8(&output.stdout).ok()?.trim_end()).join("_mlir_libs");
    (output.succeeded() && dir.join("iree-opt").is_file()).then_some(dir)
}
