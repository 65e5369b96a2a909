//! Running one file's commands in bash, in a folder of their own.

use super::script::Line;
use super::substitute::Paths;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;
use ukembed_diagnostics::{Error, Result};
use ukembed_host::process::End;
use ukembed_host::script::Script;
use ukembed_host::{Scratch, env, output, trace};
use ukembed_iree::Toolchain;

/// `not` inverts an ordinary exit, and lets neither a crash nor a missing program pass for one.
const PRELUDE: &str = r#"set -o pipefail
not() {
  if [ "$1" = --crash ]; then shift; "$@"; [ $? -gt 128 ]; return; fi
  "$@"; local status=$?
  [ $status -ne 0 ] && [ $status -ne 126 ] && [ $status -ne 127 ] && { [ $status -le 128 ] || [ $status -gt 192 ]; }
}
export -f not
"#;

/// The variables that commands see besides `PATH`. As under lit, the rest cannot sway a verdict.
/// The last is how a tool finds its own files in a Bazel test.
const PASSED_ON: [&str; 3] = ["HOME", "LD_LIBRARY_PATH", "RUNFILES_DIR"];

pub(super) struct Run {
    pub end: End,
    /// The position of the last command that started.
    pub reached: usize,
    /// Standard error, or standard output if that is empty.
    pub output: String,
}

pub(super) fn run(
    tools: &Toolchain,
    filecheck: Option<&Path>,
    file: &Path,
    commands: &[Line],
) -> Result<Run> {
    let bash =
        env::program("bash").or(Some(PathBuf::from("/bin/bash")).filter(|bash| bash.is_file()));
    let bash = bash.ok_or(Error::Setup("RUN lines need bash, which was not found".into()))?;
    let parent =
        Some(std::env::temp_dir()).filter(|dir| plain(dir).is_some()).unwrap_or("/tmp".into());
    let failed = Error::io("prepare a test in", &parent);
    let scratch = Scratch::new_in(&parent).map_err(&failed)?;
    let root = scratch.path();
    let functions = offer_tools(root, tools, filecheck).map_err(&failed)?;
    let paths = prepare(root, &functions, file, commands).map_err(&failed)?;

    let inherited = env::var("PATH").unwrap_or_default();
    let search =
        [root.join("bin"), root.join("iree")].into_iter().chain(std::env::split_paths(&inherited));
    let mut script = Script::new(&bash, &root.join("script"));
    let command = script.command().current_dir(root.join("work")).env_clear();
    command
        .env("PATH", std::env::join_paths(search).unwrap_or_default())
        .env("TMPDIR", root.join("Output"));
    command.envs(Toolchain::QUIET_CRASHES);
    command.envs(PASSED_ON.into_iter().filter_map(|name| Some((name, env::inherited(name)?))));
    let start = Instant::now();
    let output = script.run(tools.limit)?;
    trace::ended(start, &|| {
        let lines = Vec::from_iter(commands.iter().map(|line| paths.substitute(&line.text)));
        format!("RUN: {}", lines.join(" && "))
    });
    // A test may be about such a message, so what counts is whether there is room.
    if matches!(output.end, End::Exited(1..)) {
        output::check_room_in(root)?;
    }

    let reached =
        fs::read_to_string(root.join("reached")).ok().and_then(|text| text.trim().parse().ok());
    let text = if output.stderr.is_empty() {
        String::from_utf8_lossy(&output.stdout).into_owned()
    } else {
        output.stderr
    };
    let text = text.replace(&paths.file, &file.display().to_string());
    let text = text.replace(&root.join("script").display().to_string(), "bash");
    Ok(Run { end: output.end, reached: reached.unwrap_or(0), output: text })
}

/// Links the tools into `bin` and `iree`, and returns shell functions for those that were named.
///
/// A tool that Bazel built finds its own files by the path that it is started with, which a function
/// gives it. The link serves `env` and `xargs`.
fn offer_tools(root: &Path, tools: &Toolchain, filecheck: Option<&Path>) -> io::Result<String> {
    fs::create_dir(root.join("bin"))?;
    if !tools.is_named() {
        link(tools.dir(), &root.join("iree"))?;
    }
    let mut functions = String::new();
    for (position, tool) in tools.named().iter().enumerate() {
        let (Some(folder), Some(name)) = (tool.parent(), tool.file_name()) else { continue };
        let alias = root.join(format!("tool{position}"));
        link(folder, &alias)?;
        link(tool, &root.join("bin").join(name))?;
        // Ours takes the place of LLVM's `not`.
        if let Some(name) = plain(name.as_ref()).filter(|name| name != "not") {
            functions += &format!("function {name} {{ {}/{name} \"$@\"; }}\n", alias.display());
        }
    }
    let in_bin = root.join("bin/FileCheck");
    filecheck.filter(|_| !in_bin.exists()).map(|program| link(program, &in_bin)).transpose()?;
    Ok(functions)
}

/// Lays out the rest of the scratch folder.
///
/// A path that a shell would interpret is replaced by a link with a plain name. Quoting could not
/// keep it text through the `sh -c "... %s"` and `eval` that a RUN line may hold.
fn prepare(root: &Path, functions: &str, file: &Path, commands: &[Line]) -> io::Result<Paths> {
    for folder in ["work", "Output", "file"] {
        fs::create_dir(root.join(folder))?;
    }
    let text = |path: PathBuf| path.display().to_string();
    let alias =
        |real: &Path, name: &str| link(real, &root.join(name)).map(|()| text(root.join(name)));
    let file = std::path::absolute(file)?;
    let (folder, name) = (file.parent().unwrap_or(root), file.file_name().unwrap_or_default());
    let folder = plain(folder).map_or_else(|| alias(folder, "folder"), Ok)?;
    let plain_name = name.to_string_lossy().replace(|c| !is_plain(c), "_");
    let file = match plain(name.as_ref()) {
        Some(name) => format!("{folder}/{name}"),
        None => alias(&file, &format!("file/{plain_name}"))?,
    };
    let paths = Paths { file, folder, temporary: text(root.join("Output").join(plain_name)) };

    let reached = text(root.join("reached"));
    let step = |(i, line): (usize, &Line)| {
        format!("{{ echo {i} >{reached}\n{}\n}}", paths.substitute(&line.text))
    };
    let steps: Vec<_> = commands.iter().enumerate().map(step).collect();
    fs::write(root.join("script"), format!("{PRELUDE}{functions}{}\n", steps.join(" &&\n")))?;
    Ok(paths)
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/._-+".contains(c)
}

fn plain(path: &Path) -> Option<String> {
    path.to_str().filter(|text| text.chars().all(is_plain)).map(String::from)
}

#[cfg(unix)]
fn link(real: &Path, alias: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(real, alias)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "RUN lines need a POSIX system"))
}
