//! The tools in one folder, which a build system can declare as inputs and put in a sandbox.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use ukembed_host::{Error, Result, env, output, process};
use ukembed_iree::spelling::{PINNED_RELEASE, RUNNER, VERSION_FLAG};
use ukembed_iree::{IREE_DIR, Toolchain, filecheck, install, install_runner};

const LIMIT: Duration = Duration::from_secs(60);
const LIBRARY: &str = "libIREECompiler";

/// Writes `iree/bin`, the libraries that it needs and `FileCheck`, if there is one, into `out`.
/// Returns the files and folders that they came from.
pub fn export(out: &Path) -> Result<Vec<PathBuf>> {
    let dir = pinned_or_named()?;
    let opt = dir.join("iree-opt");
    let opt = opt.canonicalize().map_err(Error::io("read", &opt))?;
    if is_script(&opt) {
        return Err(Error(format!(
            "{} is a script, so a build system cannot know what it runs\n\
             Set {IREE_DIR} to the native tools: a wheel has them in iree/compiler/_mlir_libs.",
            opt.display()
        )));
    }
    // These are copies because a link would lead a tool out of the sandbox to its library. A build
    // from source keeps the library in `../lib`.
    let mut originals = vec![dir.join("iree-opt")];
    for (from, to, prefixes) in [
        (".", "iree/bin", &["iree", LIBRARY][..]),
        ("../../_runtime_libs", "iree/bin", &[RUNNER]),
        ("../lib", "iree/lib", &[LIBRARY]),
        ("../lib64", "iree/lib64", &[LIBRARY]),
    ] {
        if let Ok(from) = opt.with_file_name(from).canonicalize() {
            let copied = copy_entries(&from, &out.join(to), prefixes);
            originals.extend(copied.map_err(Error::io("copy the tools in", &from))?);
        }
    }
    match filecheck::find(Some(&dir)) {
        Ok(program) => {
            place(&program, &out.join("FileCheck")).map_err(Error::io("export", &program))?;
            originals.push(program);
        }
        Err(error) if env::path(filecheck::VARIABLE).is_some() => return Err(error),
        // Only some RUN lines need it.
        Err(_) => {}
    }
    Ok(originals)
}

/// Never the IREE on `PATH`, which would make a build depend on the shell that started it.
fn pinned_or_named() -> Result<PathBuf> {
    if env::path(IREE_DIR).is_some()
        && let Some(named) = Toolchain::find(LIMIT)?
    {
        return Ok(named.dir().into());
    }
    let dir = install(PINNED_RELEASE, &|| {})?;
    // Few catalogs need it, and each probe that does says so if it is missing.
    let _ = install_runner(PINNED_RELEASE, &|| {});
    Ok(dir)
}

fn is_script(program: &Path) -> bool {
    let mut head = [0; 2];
    File::open(program).and_then(|mut file| file.read_exact(&mut head)).is_ok() && head == *b"#!"
}

/// Copies what `from` holds under a name with one of the prefixes, and returns the originals.
fn copy_entries(from: &Path, to: &Path, prefixes: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut originals = Vec::new();
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if !prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            continue;
        }
        let original = from.join(&name);
        let copy = to.join(&name);
        fs::create_dir_all(to)?;
        if original.is_dir() {
            copy_entries(&original, &copy, &[""])?;
        } else {
            copy_file(&original, &copy)?;
        }
        originals.push(original);
    }
    Ok(originals)
}

/// Copying a file onto itself would empty it.
fn copy_file(original: &Path, copy: &Path) -> io::Result<()> {
    if output::is_same_file(original, copy) {
        return Err(io::Error::other(output::because_of_input(original)));
    }
    fs::copy(original, copy).map(drop)
}

/// Links to FileCheck, so that it finds its libraries. A sandbox has a `/tmp` of its own, so one
/// from there is copied, if the copy works. A script may need more from there than itself.
fn place(program: &Path, to: &Path) -> io::Result<()> {
    let program = program.canonicalize()?;
    if program.starts_with("/tmp") && !is_script(&program) {
        copy_file(&program, to)?;
        let output = process::run(Command::new(to).arg(VERSION_FLAG), Vec::new(), LIMIT);
        if output.is_ok_and(|output| output.succeeded()) {
            return Ok(());
        }
        fs::remove_file(to)?;
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(program, to);
    #[cfg(not(unix))]
    return copy_file(&program, to);
}
