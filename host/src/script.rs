//! Running a user's shell script, which may start anything and print without end.

use crate::background::Background;
use crate::error::{Error, Result};
use crate::process::{Capture, Output, lead_group};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// How much of each stream is kept. Messages quote only the start.
const KEPT_BYTES: u64 = 1 << 20;
/// How long the supervisor may take to end what the script started.
const GRACE: Duration = Duration::from_secs(10);

/// Runs its arguments, and then kills all that they left behind. It kills them early when its input
/// closes, which happens at the time limit and also when ukembed dies, even of SIGKILL.
///
/// A process group would not do, since `timeout` and `setsid` leave theirs. On Linux, every orphan
/// among the supervisor's descendants becomes its child, so killing its children until there are
/// none reaches them all. A child that is gone before its kill counts too, since it may have left
/// orphans. Elsewhere the supervisor has only its group.
///
/// Bash can miss the signal of an orphan's death, and the zombie then stays in the list. Waiting for
/// the subshell `(:)` reaps it.
const SUPERVISOR: &str = r#"exec 3<&0 4>&2 </dev/null 2>/dev/null
list=/proc/$$/task/$$/children
kill_children() {
  local child children=() none=1
  read -r -a children <"$list"
  for child in "${children[@]}"; do
    [ "$child" != "$BASHPID" ] && { none=0; kill -s KILL "$child"; }
  done
  return $none
}
{
  read -r _ <&3
  [ -e "$list" ] || kill -s KILL 0
  while :; do kill_children; kill -0 $$ || exit; sleep 0.05; done
} >/dev/null 4>&- &
"$@" 2>&4 3<&- 4>&-
status=$?
while kill_children; do (:); done
exit $status"#;

/// A script for bash.
pub struct Script(Command);

impl Script {
    pub fn new(bash: &Path, file: &Path) -> Self {
        let mut supervisor = Command::new(bash);
        supervisor.args(["-c", SUPERVISOR, "ukembed"]).arg(bash).arg(file);
        lead_group(&mut supervisor);
        adopt_orphans(&mut supervisor);
        Self(supervisor)
    }

    /// For setting its folder and its variables.
    pub fn command(&mut self) -> &mut Command {
        &mut self.0
    }

    /// When this returns, the script and all that it started are gone.
    pub fn run(mut self, limit: Duration) -> Result<Output> {
        self.try_run(limit).map_err(Error::io("run", Path::new(self.0.get_program())))
    }

    fn try_run(&mut self, limit: Duration) -> io::Result<Output> {
        let (mut supervisor, capture) = Capture::spawn(&mut self.0, KEPT_BYTES)?;
        let (lifeline, group) = (supervisor.stdin.take(), supervisor.id());
        let exit = Background::start(move || supervisor.wait())?;
        let status = exit.wait_unless_interrupted(limit);
        drop(lifeline);
        if status.is_none() {
            exit.wait(GRACE);
        }
        kill_group(group);
        capture.finish(status.transpose()?, limit)
    }
}

#[cfg(target_os = "linux")]
fn adopt_orphans(command: &mut Command) {
    let become_subreaper = || {
        // SAFETY: this form of `prctl` takes no pointer. If it fails, the group is still killed.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes one system call. It takes no lock and
    // allocates nothing.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, become_subreaper) };
}

#[cfg(not(target_os = "linux"))]
fn adopt_orphans(_: &mut Command) {}

#[cfg(unix)]
fn kill_group(group: u32) {
    // SAFETY: `killpg` takes no pointer. A group's id is not reused while it has a member.
    unsafe { libc::killpg(group.cast_signed(), libc::SIGKILL) };
}

#[cfg(not(unix))]
fn kill_group(_: u32) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::process::End;
    use std::time::Instant;

    /// Runs `text` in a folder of its own, and says whether the process in its file `pid` lives on.
    fn run(text: &str, millis: u64) -> (Output, bool) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("script"), text).unwrap();
        let mut script = Script::new(Path::new("bash"), Path::new("script"));
        script.command().current_dir(&folder);
        let start = Instant::now();
        let output = script.run(Duration::from_millis(millis)).unwrap();
        assert!(start.elapsed() < Duration::from_millis(millis) + GRACE, "{text}");
        let pid = std::fs::read_to_string(folder.path().join("pid")).unwrap();
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
        (output, stat.is_ok_and(|stat| !stat.contains(") Z ")))
    }

    const SLEEPER: &str = "sh -c 'echo $$ >pid; exec sleep 600'";

    #[test]
    fn nothing_escapes_the_time_limit() {
        for wrapper in ["", "timeout 700", "setsid -w", "env -i setsid -w nohup timeout 700"] {
            let (output, survives) = run(&format!("{wrapper} {SLEEPER}; true"), 1000);
            assert!(matches!(output.end, End::TimedOut(_)) && !survives, "{wrapper}: {output:?}");
        }
    }

    /// Each layer dies while the supervisor is looking for the next.
    #[test]
    fn nothing_at_the_end_of_a_chain_survives() {
        for _ in 0..10 {
            let chain = "setsid -fw ".repeat(8);
            let text = format!("{chain} {SLEEPER} & until [ -s pid ]; do :; done");
            assert!(!run(&text, 60_000).1);
        }
    }

    #[test]
    fn a_daemon_does_not_outlive_its_script() {
        let text = format!("(setsid {SLEEPER} &); until [ -s pid ]; do :; done; echo a; exit 3");
        let (output, survives) = run(&text, 60_000);
        assert_eq!((output.end, &*output.stdout, survives), (End::Exited(3), &b"a\n"[..], false));
    }

    #[test]
    fn endless_output_takes_bounded_memory() {
        let (output, survives) = run("yes >&2 & echo $! >pid; yes", 1000);
        assert!(matches!(output.end, End::TimedOut(_)) && !survives);
        assert_eq!([output.stdout.len(), output.stderr.len()], [KEPT_BYTES as usize; 2]);
    }
}
