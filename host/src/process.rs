//! Running a tool under a time limit, leaving no process behind.

use crate::background::{self, Background};
use crate::error::{Error, Result};
use crate::{interrupt, trace};
use std::fmt;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// More than any tool has to say about the largest file that a catalog may hold.
const KEPT_OUTPUT: u64 = 1 << 30;
/// Far more messages than anyone reads.
const KEPT_MESSAGES: u64 = 16 << 20;

/// What programs print when the machine has no room for their work.
const EXHAUSTION: [&str; 6] = [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
    "Cannot allocate memory",
    "Too many open files",
    "LLVM ERROR: out of memory",
];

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

    /// Whether it failed, and says that the machine ran out of something.
    pub fn ran_out_of_room(&self) -> bool {
        // A compiler quotes lines of its input, in which such words are a comment or a string.
        let says_so = |line: &str| {
            let mut places = EXHAUSTION.iter().filter_map(|words| line.find(words));
            places.any(|at| !line[..at].contains("//") && !line[..at].contains('"'))
        };
        !self.succeeded() && self.stderr.lines().any(says_so)
    }

    /// Whether it was ended from outside: by a person, or by the kernel for want of memory or disk.
    #[cfg(feature = "tools")]
    pub fn was_killed(&self) -> bool {
        #[cfg(unix)]
        if let End::Crashed(status) = self.end {
            let outside = [libc::SIGKILL, libc::SIGTERM, libc::SIGXFSZ, libc::SIGXCPU];
            let signal = std::os::unix::process::ExitStatusExt::signal(&status);
            return signal.is_some_and(|signal| outside.contains(&signal));
        }
        false
    }

    /// The start of standard error, for a message.
    pub fn excerpt(&self) -> String {
        excerpt(&self.stderr)
    }
}

/// A line of a tool's output, cut to what fits a screen.
pub fn cut_line(line: &str) -> String {
    const CHARACTERS: usize = 160;
    match line.char_indices().nth(CHARACTERS) {
        Some((at, _)) => format!("{}...", &line[..at]),
        None => line.to_owned(),
    }
}

/// The first lines of a tool's output, each cut to a readable width.
pub fn excerpt(text: &str) -> String {
    const LINES: usize = 12;
    let mut lines: Vec<_> = text.trim().lines().take(LINES + 1).map(cut_line).collect();
    if let Some(last) = lines.get_mut(LINES) {
        *last = "...".into();
    }
    lines.join("\n")
}

/// Runs `command` on `input`. When it returns, the command and all in its process group are gone.
pub fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> Result<Output> {
    let start = Instant::now();
    let output = try_run(command, input, limit);
    trace::ended(start, &|| trace::command_line(command));
    output.map_err(Error::io("run", Path::new(command.get_program())))
}

fn try_run(command: &mut Command, input: Vec<u8>, limit: Duration) -> io::Result<Output> {
    interrupt::check()?;
    let group = Group::new()?;
    join_group(command, group.0.id());
    let (mut child, capture) = Capture::spawn(command, KEPT_OUTPUT)?;
    let stdin = child.stdin.take();
    // A tool may exit without reading its input, and its status tells how that went.
    background::spawn(Box::new(move || drop(stdin.map(|mut pipe| pipe.write_all(&input)))))?;
    let exit = Background::start(move || child.wait())?;
    let status = exit.wait_unless_interrupted(limit);
    drop(group);
    capture.finish(status.transpose()?, limit)
}

/// The two output streams of a running child.
pub(crate) struct Capture {
    stdout: Background<io::Result<Vec<u8>>>,
    stderr: Background<io::Result<Vec<u8>>>,
}

impl Capture {
    /// Starts `command` with a pipe for its input. No more than `kept` bytes of a stream are held.
    pub(crate) fn spawn(command: &mut Command, kept: u64) -> io::Result<(Child, Self)> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdout = drain(child.stdout.take(), kept)?;
        let stderr = drain(child.stderr.take(), kept.min(KEPT_MESSAGES))?;
        Ok((child, Self { stdout, stderr }))
    }

    /// Call this once the child is gone. With no `status`, it ran into `limit` or an interrupt.
    pub(crate) fn finish(self, status: Option<ExitStatus>, limit: Duration) -> io::Result<Output> {
        let end = match status {
            Some(status) => status.code().map_or(End::Crashed(status), End::Exited),
            None => End::TimedOut(limit),
        };
        // Only a daemon that escaped could still hold the pipes open.
        let collect = |pipe: Background<_>| {
            pipe.wait(Duration::from_secs(30)).ok_or(io::ErrorKind::TimedOut)?
        };
        let stdout = collect(self.stdout)?;
        let stderr: Vec<u8> = collect(self.stderr)?;
        interrupt::check()?;
        Ok(Output { end, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
    }
}

/// Reads a pipe to its end, so that the writer never meets a closed one, and keeps the start.
fn drain(
    pipe: Option<impl Read + Send + 'static>,
    kept: u64,
) -> io::Result<Background<io::Result<Vec<u8>>>> {
    Background::start(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            pipe.by_ref().take(kept).read_to_end(&mut bytes)?;
            io::copy(&mut pipe, &mut io::sink())?;
        }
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
        lead_group(&mut leader);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // `wait` closes the input first.
        let _ = self.0.wait();
    }
}

pub(crate) fn lead_group(command: &mut Command) {
    join_group(command, 0);
}

#[cfg(unix)]
fn join_group(command: &mut Command, group: u32) {
    std::os::unix::process::CommandExt::process_group(command, group.cast_signed());
}

/// Verification needs a POSIX system. Elsewhere this crate only has to compile, for locked builds.
#[cfg(not(unix))]
fn join_group(_: &mut Command, _: u32) {}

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
