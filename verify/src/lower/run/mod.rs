//! The `run` level: a probe's machine code computes the right numbers, emulated on the CPU.

mod cost;
mod dispatch;
mod findings;
mod lines;
mod matmul;
mod trial;
mod verdict;

pub(super) use dispatch::DispatchRun;
pub(super) use ukembed_probes::probe::further as further_probes;

use super::job::{Attempt, Job};
use super::tested::Tested;
use crate::options::RAISE_TIMEOUT;
use crate::session::Session;
use cost::{Counted, Zeros};
use findings::{ProbeName, Reporter};
use std::cell::OnceCell;
use trial::Trial;
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Result};
use ukembed_emulate::{Buffer, Kernel, Stop, Unmodelled};
use ukembed_iree::{Code, Compilable, Usage};
use ukembed_probes::probe::{ENTRY_POINT, Probe, ProbeKind};
use verdict::Verdict;

/// A compiled probe. One with dynamic sizes is run many times.
pub(super) struct Executable {
    program: Compilable,
    kernel: std::result::Result<Kernel, Unmodelled>,
    code: Code,
    usage: Usage,
    /// The same code with source lines, which only a finding needs.
    with_lines: OnceCell<Option<Kernel>>,
}

impl Executable {
    pub(super) fn new(program: Compilable, code: Code, usage: Usage) -> Self {
        let kernel = Kernel::read(&code.assembly, ENTRY_POINT);
        Self { program, kernel, code, usage, with_lines: OnceCell::new() }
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
        let verdict = trial.as_ref().map_err(Clone::clone).and_then(Trial::run);
        let name = ProbeName {
            name: format!("the `{}` probe", probe.kind),
            shapes: probe.shapes(),
            buffers: probe.buffers(),
        };
        let (tested, verdict) = (job.tested(), verdict.unwrap_or_else(Verdict::unmodelled));
        let mut attempt = self.conclude(session, &tested, &name, verdict, will_be_shown)?;
        if probe.kind.is_basic() {
            attempt.cost.occupancy = self.occupancy();
        }
        if let (Ok(trial), ProbeKind::Typical, Level::Run) = (trial, probe.kind, attempt.reached) {
            let zeros =
                Vec::from_iter(name.buffers.iter().map(|it| Zeros(it.bytes().unwrap_or(0))));
            let buffers = Vec::from_iter(zeros.iter().map(|buffer| buffer as &dyn Buffer));
            let start = trial.start(&buffers);
            let ordinary = || cost::of_probe(session, job, probe, &start);
            let counted = Counted {
                name: &name.name,
                shapes: &name.shapes,
                start: &start,
                ordinary: &ordinary,
            };
            self.add_counts(session, &tested, &counted, &mut attempt)?;
        }
        Ok(attempt)
    }

    fn conclude(
        &self,
        session: &Session<'_>,
        tested: &Tested<'_>,
        probe: &ProbeName,
        verdict: Verdict,
        will_be_shown: &dyn Fn(&Diagnostic) -> bool,
    ) -> Result<Attempt> {
        let reporter = Reporter { session, tested, probe, executable: self, will_be_shown };
        let mut attempt = Attempt::with_no_finding(Level::Lower, self.usage.clone());
        attempt.findings = reporter.findings(&verdict)?;
        match verdict.stop {
            None => match &verdict.undecided {
                Some(why) => attempt.findings.push(tested.not_done(Level::Run, why)),
                None => attempt.reached = Level::Run,
            },
            Some(Stop::Fault) => {}
            Some(Stop::Unmodelled(Unmodelled(what))) => {
                let why = format!("the emulator does not model {what}");
                attempt.findings.push(tested.not_done(Level::Run, &why));
            }
            Some(Stop::Asked) => {
                let why = format!("{} took more than {:?}", probe.name, session.options.timeout);
                attempt.findings.push(tested.not_done(Level::Run, &why).help(RAISE_TIMEOUT));
                attempt.ran_out_of_time = true;
            }
        }
        Ok(attempt)
    }
}
