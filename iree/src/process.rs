//! Running a tool under a time limit, leaving no process behind.

use crate::Result;
use std::fmt;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// More than any tool has to say about the largest file that a catalog may hold.
const OUTPUT_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    Crashed(ExitStatus),
    TimedOut(Duration),
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Crashed(status) => write!(f, "crashed ({status})"),
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
        }
    }
}

#[derive(Debug)]
pub struct Output {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }

    /// The start of standard error, for a message.
    pub fn excerpt(&self) -> String {
        excerpt(&self.stderr)
    }
}

/// The first lines of a tool's output, each cut to a readable width.
pub fn excerpt(text: &str) -> String {
    const LINES: usize = 12;
    let cut = |line: &str| match line.char_indices().nth(300) {
        Some((at, _)) => format!("{}...", &line[..at]),
        None => line.to_owned(),
    };
    let mut lines: Vec<_> = text.trim().lines().take(LINES + 1).map(cut).collect();
    if let Some(last) = lines.get_mut(LINES) {
        *last = "...".into();
    }
    lines.join("\n")
}

/// Runs `command` on `input`. When it returns, the command and all that it started are gone.
pub fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> Result<Output> {
    try_run(command, input, limit)
        .map_err(|cause| format!("cannot run {}: {cause}", command.get_program().display()))
}

fn try_run(command: &mut Command, input: Vec<u8>, limit: Duration) -> io::Result<Output> {
    let group = Group::new()?;
    join(command, group.0.id());
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    // A tool may exit without reading its input, and its status tells how that went.
    background(move || stdin.map(|mut pipe| pipe.write_all(&input)))?;
    let (stdout, stderr) = (drain(stdout)?, drain(stderr)?);
    let exit = background(move || child.wait())?;

    let status = exit.recv_timeout(limit);
    drop(group);
    let end = match status {
        Ok(status) => {
            status.map(|status| status.code().map_or(End::Crashed(status), End::Exited))?
        }
        Err(_) => End::TimedOut(limit),
    };
    // Only a daemon that left the group could still hold the pipes open.
    let collect =
        |pipe: Receiver<_>| pipe.recv_timeout(Duration::from_secs(30)).map_err(io::Error::other)?;
    let (stdout, stderr) = (collect(stdout)?, collect(stderr)?);
    Ok(Output { end, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

fn background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    Ok(receiver)
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    background(move || {
        let mut bytes = Vec::new();
        pipe.map(|pipe| pipe.take(OUTPUT_LIMIT).read_to_end(&mut bytes)).transpose()?;
        Ok(bytes)
    })
}

/// A process group whose leader kills it when its input closes. That happens when this is dropped,
/// and also when our own process dies, even of SIGKILL.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r _; kill -s KILL 0"]).env_clear();
        join(&mut leader, 0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // `wait` closes the input first.
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
fn join(command: &mut Command, group: u32) {
    std::os::unix::process::CommandExt::process_group(command, group.cast_signed());
}

/// Verification needs a POSIX system. Elsewhere this crate only has to compile, for locked builds.
#[cfg(not(unix))]
fn join(_: &mut Command, _: u32) {}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, input: Vec<u8>, millis: u64) -> Output {
        run(Command::new("sh").args(["-c", script]), input, Duration::from_millis(millis)).unwrap()
    }

    #[test]
    fn large_input_and_output_do_not_deadlock() {
        let output = shell("cat; echo done >&2; exit 3", vec![b'x'; 1 << 20], 30_000);
        assert_eq!(
            (output.end, output.stdout.len(), &*output.stderr),
            (End::Exited(3), 1 << 20, "done\n")
        );
    }

    #[test]
    fn a_background_child_does_not_outlive_the_run() {
        // It holds the pipe, so the run could not return if it lived.
        assert!(shell("sleep 600 & exit 0", Vec::new(), 30_000).succeeded());
    }

    #[test]
    fn hangs_and_crashes_are_told_apart() {
        assert!(matches!(shell("sleep 600 | cat", Vec::new(), 50).end, End::TimedOut(_)));
        assert!(matches!(shell("kill -s SEGV $$", Vec::new(), 30_000).end, End::Crashed(_)));
    }
}
