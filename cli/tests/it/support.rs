//! A scratch folder, and running programs in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use ukembed_host::env;
use ukembed_host::process::{self, End};
use ukembed_iree::Toolchain;

pub const VALID: &str = "// RUN: iree-opt %s\nmodule {}\n";
/// Its fault is on line 3.
pub const INVALID: &str =
    "// RUN: iree-opt %s\nfunc.func @f() {\n  %0 = arith.constant 0 index\n  return\n}\n";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn iree_dir() -> PathBuf {
    let found = Toolchain::find(Duration::from_secs(60)).unwrap();
    found.expect("these tests need IREE; `cargo xtask test` installs it").dir().into()
}

/// A folder that `cargo xtask test` has filled.
pub fn test_tool(name: &str) -> PathBuf {
    env::cache_home().unwrap().join("test-tools").join(name)
}

/// A page of `docs/`.
pub fn manual(page: &str) -> String {
    fs::read_to_string(repository().join("docs").join(page)).unwrap()
}

pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "{what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let project = Self::empty();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of a folder, as `k`.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        let project = Self::empty();
        project.command("cp").arg("-RL").arg(repository().join(folder)).arg("k").run().passes();
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn script(&self, path: &str, body: &str) {
        // Written by a child: a file that we held open while another test forked could not be run.
        self.write("script.tmp", format!("#!/bin/sh\n{body}\n"));
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        self.command("cp").args(["script.tmp", path]).run().passes();
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Puts a shell line before the real tools in this project, to watch them or to stage a failure.
    pub fn wrap_iree(&self, line: &str) {
        for tool in ["iree-opt", "iree-compile"] {
            let (here, real) = (self.path(""), iree_dir().join(tool));
            let setup = format!("here='{}' tool={tool} real='{}'", here.display(), real.display());
            self.script(
                &format!("iree/{tool}"),
                &format!("{setup}\n{line}\nexec \"$real\" \"$@\""),
            );
        }
    }

    /// Logs each run of the real tools, for [`Self::runs`].
    pub fn count_runs(&self) {
        self.wrap_iree("echo $tool >>\"$here/runs\"");
    }

    /// How many tools ran since the last call.
    pub fn runs(&self) -> usize {
        let count = fs::read_to_string(self.path("runs")).unwrap_or_default().lines().count();
        self.write("runs", "");
        count
    }

    /// A command in this folder, with its own cache and none of the caller's settings.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for name in
            ["UKEMBED_TARGETS", "GPU_TARGETS", "UKEMBED_DISABLE", "CARGO_MAKEFLAGS", "MAKEFLAGS"]
        {
            command.env_remove(name);
        }
        let wrapped = Some(self.path("iree")).filter(|dir| dir.exists());
        command.env("UKEMBED_IREE_DIR", wrapped.unwrap_or_else(iree_dir));
        command.env("UKEMBED_CACHE_DIR", self.path("cache")).current_dir(self.0.path());
        command
    }

    /// A script that stops at its first failure, with `ukembed` on `PATH`.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("bash");
        let binary = Path::new(env!("CARGO_BIN_EXE_ukembed"));
        command.args(["-ec", script]).path_first(binary.parent().unwrap().into());
        command
    }

    /// With `pre_commit` and `jsonschema`.
    pub fn python(&self) -> Command {
        let mut command = self.command("python3");
        command.env("PYTHONPATH", test_tool("review"));
        command
    }

    /// `args` is split at spaces.
    pub fn ukembed(&self, args: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_ukembed"));
        command.args(args.split_whitespace());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        self.ukembed(args).run()
    }
}

/// Cargo, Bazel and pre-commit compile ukembed itself, and may first wait for another test that does.
fn time_limit(command: &Command) -> Duration {
    let program = Path::new(command.get_program());
    let is_build = program.ends_with("cargo")
        || program.ends_with("bazel")
        || command.get_args().any(|it| it == "pre_commit");
    Duration::from_secs(if is_build { 900 } else { 600 })
}

pub trait CommandExt {
    /// Runs it to its end, and fails the test if that takes too long.
    fn run(&mut self) -> Run;
    fn without_iree(&mut self) -> &mut Self;
    fn path_first(&mut self, dir: PathBuf) -> &mut Self;
}

impl CommandExt for Command {
    fn run(&mut self) -> Run {
        let limit = time_limit(self);
        let output = process::run(self, Vec::new(), limit)
            .unwrap_or_else(|error| panic!("{error}; `cargo xtask test` installs the tools"));
        // File times have ticks of up to 10 ms, and Ninja misses an edit in the tick in which a build ended.
        if ["cmake", "ninja", "bash"].iter().any(|it| self.get_program() == *it) {
            std::thread::sleep(Duration::from_millis(20));
        }
        let code = match output.end {
            End::Exited(code) => Some(code),
            End::Crashed(_) => None,
            End::TimedOut(_) => panic!("{self:?} {}:\n{}", output.end, output.stderr),
        };
        Run { code, stdout: String::from_utf8_lossy(&output.stdout).into(), stderr: output.stderr }
    }

    fn without_iree(&mut self) -> &mut Self {
        let path = env::var("PATH").unwrap();
        let path = std::env::split_paths(&path).filter(|dir| !dir.join("iree-opt").exists());
        let cache = self.get_current_dir().unwrap().join("home");
        self.env_remove("UKEMBED_IREE_DIR")
            .env("XDG_CACHE_HOME", cache)
            .env("PATH", std::env::join_paths(path).unwrap())
    }

    fn path_first(&mut self, dir: PathBuf) -> &mut Self {
        let path = env::var("PATH").unwrap();
        self.env(
            "PATH",
            std::env::join_paths([dir].into_iter().chain(std::env::split_paths(&path))).unwrap(),
        )
    }
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text) || self.stdout.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stderr.contains(text) && !self.stdout.contains(text),
            "{text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// It exited with `code` after one error, which holds `text`.
    #[track_caller]
    pub fn fails_once(self, code: i32, text: &str) -> Self {
        assert_eq!(
            self.stderr.lines().filter(|line| line.starts_with("error")).count(),
            1,
            "{}",
            self.stderr
        );
        self.exits(code).says(text)
    }

    /// It passed, and its lines of output are these words.
    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        let run = self.passes();
        assert_eq!(run.stdout.lines().collect::<Vec<_>>().join(" "), words);
        run
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

/// Compares `actual` with a file, given from `cli/tests/snapshots`. `SNAPSHOTS=overwrite` rewrites it.
#[track_caller]
pub fn assert_snapshot(file: impl AsRef<Path>, actual: &str) {
    let path = repository().join("cli/tests/snapshots").join(file);
    snapbox::assert_data_eq!(actual, snapbox::Data::read_from(&path, None).raw());
}
