//! Which IREE to use.

use crate::process::{self, Output};
use crate::{PINNED_RELEASE, Result, host, install, launcher};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub const IREE_DIR: &str = "UKEMBED_IREE_DIR";

pub const HOW_TO_GET_IREE: &str = "\
Get IREE in one of these ways:
- run `ukembed toolchain install`, or give a ukembed command `--install-iree`
- `pip install iree-base-compiler` into an environment that is on PATH
- set UKEMBED_IREE_DIR to the folder that holds iree-opt and iree-compile";

#[derive(Clone, Debug)]
pub struct Toolchain {
    dir: PathBuf,
    origin: &'static str,
    /// How long one run of a tool may take.
    pub limit: Duration,
}

impl Toolchain {
    /// `UKEMBED_IREE_DIR`, else the installed release, else `PATH`.
    pub fn find(limit: Duration) -> Result<Option<Self>> {
        let at = |opt: PathBuf, origin| {
            // A link on PATH may be the only one of IREE's tools there.
            let beside = opt.with_file_name("iree-compile").is_file();
            let opt = opt
                .canonicalize()
                .ok()
                .filter(|real| !beside && real.ends_with("iree-opt"))
                .unwrap_or(opt);
            let dir = launcher::native_dir(&opt).or(opt.parent().map(Path::to_owned))?;
            Some(Self { dir, origin, limit })
        };
        if let Some(dir) = host::path(IREE_DIR) {
            let opt = dir.join("iree-opt");
            if !opt.is_file() {
                let dir = dir.display();
                return Err(format!(
                    "{IREE_DIR} is {dir}, and there is no iree-opt in it\n{HOW_TO_GET_IREE}"
                ));
            }
            return Ok(at(opt, IREE_DIR));
        }
        Ok(match install::installed(PINNED_RELEASE) {
            Some(dir) => Some(Self { dir, origin: "ukembed toolchain install", limit }),
            None => host::program("iree-opt").and_then(|opt| at(opt, "PATH")),
        })
    }

    pub(crate) fn at(dir: PathBuf, limit: Duration) -> Self {
        Self { dir, origin: "pip", limit }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// How it was found.
    pub fn origin(&self) -> &'static str {
        self.origin
    }

    /// Changes whenever the tools do. They are thin programs over one library.
    pub fn identity(&self) -> String {
        let opt = self.dir.join("iree-opt");
        let real = opt.canonicalize().unwrap_or_else(|_| opt.clone());
        let libraries = ["libIREECompiler.so", "libIREECompiler.dylib"].into_iter();
        let libraries = libraries.flat_map(|name| {
            [".", "../lib", "../lib64"].map(|folder| real.with_file_name(folder).join(name))
        });
        let files = [opt.clone(), self.dir.join("iree-compile")].into_iter().chain(libraries);
        files.map(|file| host::stamp(&file)).collect()
    }

    /// The release, as `iree-compile` states it (`iree-opt` states only LLVM's). A build from
    /// source often has none.
    pub fn release(&self) -> Result<String> {
        if !self.dir.join("iree-compile").is_file() {
            return Ok("unknown".into());
        }
        let output = self.run("iree-compile", ["--version"], Vec::new())?;
        if !output.succeeded() {
            return Err(self.broken("iree-compile", &output));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let release = text
            .split_once("IREE compiler version ")
            .and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(release
            .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
            .unwrap_or("unknown")
            .into())
    }

    /// Fails when `iree-opt` cannot even read an empty module, so that no file gets the blame.
    pub fn check_health(&self) -> Result<()> {
        let quick = Self { limit: self.limit.min(Duration::from_secs(20)), ..self.clone() };
        let output = quick.run("iree-opt", ["-"], b"module {}\n".into())?;
        let works = output.succeeded() && output.stdout.starts_with(b"module");
        if works { Ok(()) } else { Err(self.broken("iree-opt", &output)) }
    }

    pub(crate) fn run(
        &self,
        tool: &str,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: Vec<u8>,
    ) -> Result<Output> {
        let mut command = Command::new(self.dir.join(tool));
        // Symbolising a stack trace through 330 MB takes longer than the time limit.
        command
            .args(args)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .env("LLVM_DISABLE_CRASH_REPORT", "1");
        process::run(&mut command, input, self.limit)
    }

    pub(crate) fn broken(&self, tool: &str, output: &Output) -> String {
        let end = if output.succeeded() {
            "printed nothing of use".into()
        } else {
            output.end.to_string()
        };
        let (tool, origin) = (self.dir.join(tool), self.origin);
        let said = output.excerpt();
        let said = if said.is_empty() { said } else { said + "\n" };
        format!(
            "{} does not work: given no real input, it {end}\n{said}It was found through {origin}.",
            tool.display()
        )
    }
}
