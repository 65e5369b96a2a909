//! The `run` level: a probe's machine code computes the right numbers, emulated on the CPU.

mod findings;
mod lines;
mod matmul;
mod trial;

pub(super) use ukembed_iree::probe::further as further_probes;

use super::job::{Attempt, Job};
use crate::options::RAISE_TIMEOUT;
use crate::session::Session;
use findings::Reporter;
use std::cell::OnceCell;
use trial::{Trial, Verdict};
use ukembed_catalog::{Diagnostic, Level, Result};
use ukembed_emulate::{Kernel, Stop, Unmodelled};
use ukembed_iree::probe::{ENTRY_POINT, Probe};
use ukembed_iree::{Code, Usage};

/// A compiled probe. One with dynamic sizes is run many times.
pub(super) struct Executable {
    program: String,
    kernel: std::result::Result<Kernel, Unmodelled>,
    grid: [Option<u32>; 3],
    usage: Usage,
    /// The same code with source lines, which only a finding needs.
    with_lines: OnceCell<Option<Kernel>>,
}

impl Executable {
    pub(super) fn new(program: String, code: Code, usage: Usage) -> Self {
        let kernel = Kernel::read(&code.assembly, ENTRY_POINT);
        Self { program, kernel, grid: code.grid, usage, with_lines: OnceCell::new() }
    }

    /// Only a finding that `will_be_shown` gets its lines in the kernel.
    pub(super) fn run(
        &self,
        session: &Session<'_>,
        job: &Job<'_, '_, '_>,
        probe: &Probe,
        will_be_shown: &dyn Fn(&Diagnostic) -> bool,
    ) -> Result<Attempt> {
        let limit = session.options.timeout;
        let trial = Trial::new(self, probe, job.plan.pair.ignores_accumulator(), limit);
        let verdict = trial.and_then(|trial| trial.run()).unwrap_or_else(Verdict::unmodelled);
        let reporter = Reporter { session, job, probe, executable: self, will_be_shown };
        let mut attempt = Attempt::with_no_finding(Level::Lower, self.usage.clone());
        attempt.findings = reporter.findings(&verdict)?;
        match verdict.stop {
            None => attempt.reached = Level::Run,
            Some(Stop::Fault) => {}
            Some(Stop::Unmodelled(Unmodelled(what))) => {
                let why = format!("the emulator does not model {what}");
                attempt.findings.push(job.not_done(Level::Run, &why));
            }
            Some(Stop::Asked) => {
                let why = format!("the `{}` probe took more than {limit:?}", probe.kind);
                attempt.findings.push(job.not_done(Level::Run, &why).help(RAISE_TIMEOUT));
                attempt.ran_out_of_time = true;
            }
        }
        Ok(attempt)
    }
}
