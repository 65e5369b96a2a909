//! Timing a command, and printing a comparison.

use crate::shell::Result;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    /// The peak of its largest process.
    pub megabytes: f64,
}

impl Cost {
    /// The cost of this and then `next`.
    pub fn then(self, next: Self) -> Self {
        Self { seconds: self.seconds + next.seconds, megabytes: self.megabytes.max(next.megabytes) }
    }
}

pub fn once(command: &mut Command) -> Result<Cost> {
    with_status(command, 0)
}

/// It is an error if the command does not exit with `expected`.
#[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
pub fn with_status(command: &mut Command, expected: i32) -> Result<Cost> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let (mut errors, mut status) = (String::new(), -1);
    child.stderr.take().ok_or("no pipe")?.read_to_string(&mut errors)?;
    // SAFETY: `rusage` is plain numbers, so zeros are a value of it. Both pointers are to locals,
    // and nothing else waits for this child.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
        usage
    };
    let cost = Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
    };
    let is_expected = libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == expected;
    if is_expected { Ok(cost) } else { Err(format!("{command:?} failed:\n{errors}").into()) }
}

/// What a command prints. Its status does not count.
pub fn printed(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(command.output()?.stdout)?)
}

/// Takes turns between the two, so that both meet the same machine, and gives each one's median.
pub fn pair(
    rounds: usize,
    mut ours: impl FnMut() -> Result<Cost>,
    mut theirs: impl FnMut() -> Result<Cost>,
) -> Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        costs[0].push(ours()?);
        costs[1].push(theirs()?);
    }
    Ok(costs.map(|mut all| {
        all.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        all[all.len() / 2]
    }))
}

pub fn show(what: &str, [ours, theirs]: [f64; 2], unit: &str) {
    println!("| {what} | {ours:.3} {unit} | {theirs:.3} {unit} | {:.3} |", ours / theirs);
}

pub fn show_time(what: &str, costs: [Cost; 2]) {
    show(what, costs.map(|cost| cost.seconds), "s");
}

pub fn show_both(what: &str, costs: [Cost; 2]) {
    show_time(what, costs);
    show("The same, peak memory", costs.map(|cost| cost.megabytes), "MB");
}
