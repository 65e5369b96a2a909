//! Taking each probe of a job as far as the level asks.

use super::announcer::Announcer;
use super::compile::{Compiled, compile_probe};
use super::job::{Attempt, Job};
use super::kept_probes::keep_failed;
use super::run::Executable;
use super::tested::Tested;
use crate::session::Session;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use ukembed_catalog::{Level, Policy};
use ukembed_diagnostics::{Diagnostic, Result, Rule, join};
use ukembed_host::jobs;
use ukembed_probes::probe::{Probe, ProbeKind};

/// For each job, one attempt for each of its probes, as far as they were tried.
///
/// Every job's smallest probe comes first, since it gives a verdict on its kernel soonest.
pub(super) fn attempt_all(
    session: &Session<'_>,
    jobs: &[&Job<'_, '_, '_>],
    policy: &Policy,
) -> Result<Vec<Vec<Attempt>>> {
    let mut attempts = vec![Vec::new(); jobs.len()];
    for (stage, end) in [("Trying each kernel", 1), ("Trying more probes", usize::MAX)] {
        let announcer = Announcer::new(session.options, policy, jobs.len());
        let left =
            |(job, done): (&&Job<'_, '_, '_>, &Vec<_>)| job.plan.probes.len().min(end) - done.len();
        let total = jobs.iter().zip(&attempts).map(left).sum();
        let done = AtomicUsize::new(0);
        session.options.update(stage, 0, total);
        attempts = jobs::map(&Vec::from_iter(0..jobs.len()), |position| {
            let (job, attempts) = (jobs[*position], attempts[*position].clone());
            let prober = Prober { session, job, policy, attempts, dynamic: None };
            let attempts = prober.go_on(end, &|findings| {
                announcer.add(*position, findings);
                session.options.update(stage, done.fetch_add(1, Ordering::Relaxed) + 1, total);
            });
            announcer.end(*position);
            attempts
        })?;
    }
    Ok(attempts)
}

/// After these, each further probe would take long to say the same. Where IREE has dropped the
/// kernel, its own code for a large probe can even take all memory.
fn ends_the_job(attempt: &Attempt, policy: &Policy) -> bool {
    let is_costly = |finding: &Diagnostic| {
        [Rule::KernelDropped, Rule::StepLimit].contains(&finding.rule) && policy.is_fault(finding)
    };
    attempt.ran_out_of_time || attempt.findings.iter().any(is_costly)
}

struct Prober<'a> {
    session: &'a Session<'a>,
    job: &'a Job<'a, 'a, 'a>,
    policy: &'a Policy,
    attempts: Vec<Attempt>,
    /// The job's one program with dynamic sizes and no consumer, once it has been run.
    dynamic: Option<Executable>,
}

impl Prober<'_> {
    /// Tries the probes before `end` that are left. `tell` gets the new findings of each.
    fn go_on(mut self, end: usize, tell: &dyn Fn(&[Diagnostic])) -> Result<Vec<Attempt>> {
        let Self { session, job, policy, .. } = self;
        for probe in job.plan.probes.iter().take(end).skip(self.attempts.len()) {
            if self.attempts.last().is_some_and(|last| ends_the_job(last, policy)) {
                break;
            }
            let mut attempt = match probe {
                Ok(probe) if !probe.kind.is_basic() && !self.has_compiled_any() => break,
                Ok(probe) => {
                    let mut attempt = self.attempt(&self.on_shared_program(probe))?;
                    let name = probe.kind.to_string();
                    let described = format!("the `{name}` probe");
                    keep_failed(
                        session,
                        &job.tested(),
                        &name,
                        &described,
                        &probe.types(),
                        &mut attempt,
                    )?;
                    attempt
                }
                Err(dropped) => {
                    let why =
                        format!("the `{}` probe was dropped: {}", dropped.kind, dropped.reason);
                    Attempt::stopped_by(job.tested().not_done(Level::Lower, &why))
                }
            };
            if !attempt.findings.iter().any(|finding| policy.is_fault(finding)) {
                attempt.findings.extend(hidden_by_allowance(
                    &job.tested(),
                    &attempt,
                    session.level,
                ));
            }
            tell(&Vec::from_iter(attempt.findings.iter().filter(|it| self.is_new(it)).cloned()));
            self.attempts.push(attempt);
        }
        Ok(self.attempts)
    }

    fn is_new(&self, finding: &Diagnostic) -> bool {
        let mut earlier = self.attempts.iter().flat_map(|attempt| &attempt.findings);
        !earlier.any(|told| repeats(finding, told))
    }

    fn has_compiled_any(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.usage.is_some())
    }

    /// A further probe needs no compile of its own if the dynamic one compiled, and can take its sizes.
    fn on_shared_program(&self, probe: &Probe) -> Probe {
        for (earlier, attempt) in self.job.plan.probes.iter().zip(&self.attempts) {
            if let Ok(earlier) = earlier
                && !earlier.dynamic.is_empty()
                && attempt.usage.is_some()
                && let Some(shared) = probe.on_program_of(earlier)
            {
                return shared;
            }
        }
        probe.clone()
    }

    fn attempt(&mut self, probe: &Probe) -> Result<Attempt> {
        let Self { session, job, .. } = *self;
        let (pair, level) = (job.plan.pair, session.level);
        let outline = probe.program(pair.placed.pattern, job.kernel_name(), job.facts);
        let is_explained = session.options.explain_cost && probe.kind == ProbeKind::Typical;
        let objects = session.objects_in(&[&outline, &pair.kernel.source.text()])?;
        let question =
            format!("{outline} {} {:?} {level} {is_explained} {objects}", probe.kind, probe.sizes);
        let key = session.cache.key("probe", &[pair.kernel.source.sha256(), question.as_bytes()]);
        if let Some(attempt) = Attempt::cached(session, &key) {
            return Ok(attempt);
        }
        let attempt = self.compile_and_run(probe)?;
        attempt.cache_if_clean(session, &key);
        Ok(attempt)
    }

    fn compile_and_run(&mut self, probe: &Probe) -> Result<Attempt> {
        let is_dynamic = !probe.dynamic.is_empty() && !probe.kind.is_fused();
        if let Some(executable) = self.dynamic.as_ref().filter(|_| is_dynamic) {
            return self.run(executable, probe);
        }
        let executable = match compile_probe(self.session, self.job, probe)? {
            Compiled::No(attempt) => return Ok(attempt),
            Compiled::Yes { usage, .. } if self.session.level == Level::Lower => {
                return Ok(Attempt::with_no_finding(Level::Lower, usage));
            }
            Compiled::Yes { program, code, usage } => Executable::new(program, code, usage),
        };
        let attempt = self.run(&executable, probe);
        if is_dynamic {
            self.dynamic = Some(executable);
        }
        attempt
    }

    fn run(&self, executable: &Executable, probe: &Probe) -> Result<Attempt> {
        let will_be_shown =
            |finding: &Diagnostic| !self.policy.allows(finding) && self.is_new(finding);
        executable.run(self.session, self.job, probe, &will_be_shown)
    }
}

/// Each row has its own reason, and the messages tell each kind of finding once for a job.
pub(super) fn repeats(finding: &Diagnostic, told: &Diagnostic) -> bool {
    (finding.rule, finding.severity) == (told.rule, told.severity)
        && (finding.rule != Rule::Unchecked || finding.message == told.message)
}

/// Allowing an error accepts it, and not the lack of the work that it stopped.
pub(super) fn hidden_by_allowance(
    tested: &Tested<'_>,
    attempt: &Attempt,
    level: Level,
) -> Option<Diagnostic> {
    if attempt.reached == level
        || attempt.findings.iter().any(|finding| finding.rule == Rule::Unchecked)
    {
        return None;
    }
    let mut rules = BTreeSet::new();
    for finding in &attempt.findings {
        rules.insert(format!("`{}`", finding.rule));
    }
    Some(tested.not_done(level, &format!("a probe ended at {}, which is allowed", join(rules))))
}
