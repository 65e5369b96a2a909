//! Running IREE's tools, and telling their own failures from their verdicts.

use crate::spelling::{
    BEFORE_RELEASE, DEVICE_FLAG, NO_THREADS_FLAG, TARGET_FLAGS, UNKNOWN_FLAG, VERSION_FLAG,
};
use std::env::{join_paths, split_paths};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use ukembed_host::process::{self, Output};
use ukembed_host::{Error, Result, Scratch, env};

/// What a compile reads in the tools' folder, besides the compiler's library.
const USED_FILES: [&str; 5] = [
    "iree-opt",
    "iree-compile",
    "iree-lld",
    "iree_platform_libs/rocm/ocml.bc",
    "iree_platform_libs/rocm/ockl.bc",
];

#[derive(Clone, Debug)]
pub struct Toolchain {
    /// That of `iree-opt`.
    dir: PathBuf,
    /// If a build named its programs, no other in that folder is used, since it may be stale.
    pub(crate) named: Vec<PathBuf>,
    origin: &'static str,
    /// How long one run of a tool may take.
    pub limit: Duration,
}

/// Whether a tool says that it has no such flag.
pub(crate) fn rejects_flag(output: &Output, flag: &str) -> bool {
    output.stderr.contains(&format!("{UNKNOWN_FLAG} '{flag}"))
}

/// Each such flag adds a device, so a caller's own takes the place of ours.
fn names_device(flag: &str) -> bool {
    flag.split('=').next() == DEVICE_FLAG.split('=').next()
}

/// A run of `iree-compile`.
pub(crate) struct Compiled {
    pub output: Output,
    /// The flag that named the target.
    pub target_flag: String,
}

impl Toolchain {
    /// Symbolising a stack trace through 330 MB takes longer than the time limit.
    pub const QUIET_CRASHES: [(&str, &str); 2] =
        [("LLVM_DISABLE_SYMBOLIZATION", "1"), ("LLVM_DISABLE_CRASH_REPORT", "1")];

    pub(crate) fn at(dir: PathBuf, origin: &'static str, limit: Duration) -> Self {
        Self { dir, named: Vec::new(), origin, limit }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// How it was found.
    pub fn origin(&self) -> &'static str {
        self.origin
    }

    /// Whether a build named its programs.
    pub fn is_named(&self) -> bool {
        !self.named.is_empty()
    }

    /// Where a tool is, if there is one of this name.
    pub fn program(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        match self.named.is_empty() {
            true => Some(self.dir.join(name)).filter(|file| file.is_file()),
            false => self.named.iter().find(|file| file.ends_with(&name)).cloned(),
        }
    }

    /// The programs that a build named, each once.
    pub fn named(&self) -> &[PathBuf] {
        &self.named
    }

    /// Where the compiler's library may be. The tools are most often thin programs over it.
    pub(crate) fn libraries(&self) -> Vec<PathBuf> {
        let opt = self.dir.join("iree-opt");
        let real = opt.canonicalize().unwrap_or(opt);
        let mut all = Vec::new();
        for name in ["libIREECompiler.so", "libIREECompiler.dylib"] {
            all.extend([".", "../lib", "../lib64"].map(|it| real.with_file_name(it).join(name)));
        }
        all
    }

    /// Changes whenever the tools do.
    pub fn identity(&self) -> String {
        let used = USED_FILES.iter().filter_map(|name| self.program(name));
        let files = used.chain(self.named.iter().cloned()).chain(self.libraries());
        files.map(|file| env::stamp(&file)).collect()
    }

    /// The release, as `iree-compile` states it (`iree-opt` states only LLVM's). A build from
    /// source often has none.
    pub fn release(&self) -> Result<String> {
        if self.program("iree-compile").is_none() {
            return Ok("unknown".into());
        }
        let output = self.run("iree-compile", [VERSION_FLAG], Vec::new())?;
        if !output.succeeded() {
            return Err(self.broken("iree-compile", &output));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let release =
            text.split_once(BEFORE_RELEASE).and_then(|(_, rest)| rest.split_whitespace().next());
        let is_number = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
        Ok(release.filter(is_number).unwrap_or("unknown").into())
    }

    /// Fails when `iree-opt` cannot even read an empty module, so that no file gets the blame.
    pub fn check_health(&self) -> Result<()> {
        let quick = Self { limit: self.limit.min(Duration::from_secs(20)), ..self.clone() };
        let output = quick.run("iree-opt", ["-"], b"module {}\n".into())?;
        let works = output.succeeded() && output.stdout.starts_with(b"module");
        if works { Ok(()) } else { Err(self.broken("iree-opt", &output)) }
    }

    /// Runs a tool, by its name or its whole path. It is an error if the machine, and not the input,
    /// made it fail.
    pub fn run(
        &self,
        tool: impl AsRef<Path>,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: Vec<u8>,
    ) -> Result<Output> {
        let mut command = Command::new(self.path_of(tool.as_ref()));
        command.args(args);
        self.run_command(tool.as_ref(), command, input)
    }

    pub(crate) fn path_of(&self, tool: &Path) -> PathBuf {
        self.program(tool).unwrap_or_else(|| self.dir.join(tool))
    }

    /// Apart from [`run`](Self::run), which is compiled for each type of its arguments.
    fn run_command(&self, tool: &Path, mut command: Command, input: Vec<u8>) -> Result<Output> {
        command.envs(Self::QUIET_CRASHES);
        if self.is_named() {
            // A compiler that has no linker beside it looks there.
            let inherited = env::inherited("PATH").unwrap_or_default();
            let search = self
                .named
                .iter()
                .filter_map(|it| Some(it.parent()?.into()))
                .chain(split_paths(&inherited));
            command.env("PATH", join_paths(search).unwrap_or(inherited.clone()));
        }
        // A compile that is killed would leave the linker's files. Most runs need no folder at all.
        let scratch = Scratch::new_in(&std::env::temp_dir());
        if let Ok(scratch) = &scratch {
            command.env("TMPDIR", scratch.path());
        }
        let output = process::run(&mut command, input, self.limit)?;
        if output.was_killed() || output.ran_out_of_room() {
            return Err(self.failed_by_itself(&tool.to_string_lossy(), &output));
        }
        Ok(output)
    }

    /// Runs `iree-compile` on `input` for an AMD processor.
    pub(crate) fn compile(&self, processor: &str, input: &str, flags: &[&str]) -> Result<Compiled> {
        self.compile_file(processor, Path::new("-"), input.as_bytes(), flags)
    }

    /// Likewise for a file. The one called `-` holds `input`.
    pub(crate) fn compile_file(
        &self,
        processor: &str,
        file: &Path,
        input: &[u8],
        flags: &[&str],
    ) -> Result<Compiled> {
        if self.program("iree-compile").is_none() {
            let place = match self.named.is_empty() {
                true => format!("in {}", self.dir.display()),
                false => "among the tools that were named".into(),
            };
            return Err(Error(format!(
                "there is no iree-compile {place}\nOnly the level `lit` can do without it."
            )));
        }
        let attempt = |flag: &str| {
            let target_flag = format!("{flag}={processor}");
            let mut args = vec![file.as_os_str(), OsStr::new(&target_flag)];
            if !flags.iter().any(|flag| names_device(flag)) {
                args.push(OsStr::new(DEVICE_FLAG));
            }
            args.extend(flags.iter().map(OsStr::new));
            // The last word on threading counts.
            args.push(OsStr::new(NO_THREADS_FLAG));
            Ok(Compiled { output: self.run("iree-compile", args, input.into())?, target_flag })
        };
        let [newest, older] = TARGET_FLAGS;
        let compiled = attempt(newest)?;
        if rejects_flag(&compiled.output, newest) { attempt(older) } else { Ok(compiled) }
    }

    /// For a tool that failed on input of ukembed's own, which no working one would.
    pub(crate) fn broken(&self, tool: &str, output: &Output) -> Error {
        self.failure(tool, "does not work: given no real input, it", output)
    }

    pub(crate) fn failed_by_itself(&self, tool: &str, output: &Output) -> Error {
        self.failure(tool, "failed, and not because of its input: it", output)
    }

    fn failure(&self, tool: &str, what: &str, output: &Output) -> Error {
        let end = if output.succeeded() {
            "printed nothing of use".into()
        } else {
            output.end.to_string()
        };
        let title = format!("{} {what} {end}", self.path_of(tool.as_ref()).display());
        let lines = [title, output.excerpt(), format!("It was found through {}.", self.origin)];
        Error(lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
    }
}
