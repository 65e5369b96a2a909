//! From the wheel's Python launcher to its native tools, which start several times faster.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use ukembed_host::process;

/// `find_spec` locates the package without importing it, which is the slow part.
const FIND: &str =
    "import importlib.util as u; print(u.find_spec('iree.compiler').submodule_search_locations[0])";

/// The folder of the native tools, if `tool` is pip's launcher for one of them or pyenv's shim.
pub(crate) fn native_dir(tool: &Path) -> Option<PathBuf> {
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
    let output =
        process::run(Command::new(python).args(["-c", FIND]), Vec::new(), Duration::from_secs(60))
            .ok()?;
    let dir = Path::new(str::from_utf8(&output.stdout).ok()?.trim_end()).join("_mlir_libs");
    (output.succeeded() && dir.join("iree-opt").is_file()).then_some(dir)
}
