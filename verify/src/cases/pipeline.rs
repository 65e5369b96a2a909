//! The one way of every case. Cases are attempted in parallel and concluded in order, so that each
//! run says the same, and says it as soon as it can.

use super::attempt::{Attempt, attempt};
use super::case::{Case, Origin};
use super::dump::Dump;
use super::kept_probes::keep_failed;
use super::runner::Runner;
use crate::cost::Cost;
use crate::coverage::{Evidence, Workgroups};
use crate::session::Session;
use std::sync::{Mutex, MutexGuard, PoisonError};
use ukembed_catalog::{Level, Manifest, Policy};
use ukembed_diagnostics::{Diagnostic, Result, Rule, join};
use ukembed_iree::Usage;

const MEND_THE_RACE: &str = "mend the race first, which may be the cause";

/// What became of a case.
pub(super) struct Concluded<'a> {
    pub case: Case<'a>,
    pub was_skipped: bool,
    pub reached: Level,
    /// Known if it compiled with its kernel in it.
    pub usage: Option<Usage>,
    pub cost: Cost,
    pub workgroups: Option<Workgroups>,
    pub evidence: Option<Evidence>,
    /// Those of a kind that an earlier case of the subject has are here too, and not among its messages.
    pub findings: Vec<Diagnostic>,
    ran_out_of_time: bool,
}

/// The cases of one subject so far.
#[derive(Default)]
pub(super) struct History<'a> {
    pub cases: Vec<Concluded<'a>>,
    /// Their findings, with each kind once.
    pub messages: Vec<Diagnostic>,
}

pub(super) struct Pipeline<'a> {
    session: &'a Session<'a>,
    runner: Option<&'a dyn Runner>,
    manifest: &'a Manifest,
    dump: Dump,
    /// By the subjects' positions.
    pub history: Vec<History<'a>>,
}

/// Cases that were attempted while an earlier one was still at work.
struct Queue<'p, 'a> {
    pipeline: &'p mut Pipeline<'a>,
    waiting: Vec<Option<(Case<'a>, Attempt)>>,
    next: usize,
}

impl<'a> Pipeline<'a> {
    pub(super) fn new(
        session: &'a Session<'a>,
        runner: Option<&'a dyn Runner>,
        manifest: &'a Manifest,
        subjects: usize,
    ) -> Self {
        Self {
            session,
            runner,
            manifest,
            dump: Dump::default(),
            history: (0..subjects).map(|_| History::default()).collect(),
        }
    }

    /// `stage` is what the progress bar says.
    pub(super) fn take(
        &mut self,
        stage: &str,
        cases: Vec<Case<'a>>,
        policy: &Policy,
    ) -> Result<()> {
        let Self { session, runner, manifest, .. } = *self;
        let waiting = cases.iter().map(|_| None).collect();
        let queue = Mutex::new(Queue { pipeline: self, waiting, next: 0 });
        let cases = Vec::from_iter(cases.into_iter().enumerate().map(|it| Mutex::new(Some(it))));
        session.map(stage, &cases, |slot| {
            let Some((position, case)) = lock(slot).take() else { return Ok(()) };
            let is_useless = lock(&queue).pipeline.is_useless(&case, policy);
            let attempt = if is_useless {
                Attempt::Skipped
            } else {
                attempt(session, runner, &case, manifest)?
            };
            let Queue { pipeline, waiting, next } = &mut *lock(&queue);
            waiting[position] = Some((case, attempt));
            while let Some((case, attempt)) = waiting.get_mut(*next).and_then(Option::take) {
                *next += 1;
                pipeline.conclude(case, attempt, policy)?;
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Whether it would only take long to say what an earlier case has. Where IREE has dropped the
    /// kernel, its own code for a large case can even take all memory.
    fn is_useless(&self, case: &Case<'_>, policy: &Policy) -> bool {
        let earlier = &self.history[case.subject.position].cases;
        let is_costly = |finding: &Diagnostic| {
            [Rule::KernelDropped, Rule::StepLimit].contains(&finding.rule)
                && policy.is_fault(finding)
        };
        if earlier.iter().flat_map(|it| &it.findings).any(is_costly) {
            return true;
        }
        if let Origin::Resized(_) = case.origin {
            return earlier.iter().all(|it| it.usage.is_none()) && !earlier.is_empty()
                || earlier.iter().any(|it| it.ran_out_of_time);
        }
        // A program has sizes of its own, and may well do what no probe did.
        let Origin::Probe(kind) = case.origin else { return false };
        let has_compiled_any = earlier.iter().any(|it| it.usage.is_some());
        earlier.iter().any(|it| it.ran_out_of_time) || !kind.is_tried_first() && !has_compiled_any
    }

    fn conclude(&mut self, case: Case<'a>, attempt: Attempt, policy: &Policy) -> Result<()> {
        // It may have started before an earlier case ended.
        let attempt = if self.is_useless(&case, policy) { Attempt::Skipped } else { attempt };
        match &attempt {
            Attempt::Compiled { compiled, .. } => {
                self.dump.write(self.session, &case, Some(&compiled.code.assembly))?
            }
            Attempt::Rejected(_) => self.dump.write(self.session, &case, None)?,
            Attempt::Skipped | Attempt::NotCompiled(_) => {}
        }
        let mut concluded = self.outcome(case, attempt, policy)?;
        concluded.findings.extend(hidden_by_allowance(&concluded, self.session.level, policy));
        if let Origin::Dispatch { place: Some(place), .. } = &concluded.case.origin {
            for finding in &mut concluded.findings {
                finding.related.push((place.clone(), "the op in the program".into()));
            }
        }
        let history = &mut self.history[concluded.case.subject.position];
        let known = history.messages.len();
        for finding in &concluded.findings {
            if history.is_new(finding) {
                history.messages.push(finding.clone());
            }
        }
        self.session.options.announce(&history.messages[known..], policy);
        history.cases.push(concluded);
        Ok(())
    }

    fn outcome(&self, case: Case<'a>, attempt: Attempt, policy: &Policy) -> Result<Concluded<'a>> {
        let mut concluded = Concluded {
            case,
            was_skipped: false,
            reached: Level::Check,
            usage: None,
            cost: Cost::default(),
            workgroups: None,
            evidence: None,
            findings: Vec::new(),
            ran_out_of_time: false,
        };
        let case = &concluded.case;
        match attempt {
            Attempt::Skipped => concluded.was_skipped = true,
            Attempt::NotCompiled(warning) => concluded.findings.push(warning),
            Attempt::Rejected(mut fault) => {
                fault.notes.extend(keep_failed(self.session, case)?);
                concluded.findings.push(fault);
            }
            Attempt::Compiled { compiled, run } => {
                let run = run.unwrap_or_default();
                let history = &self.history[case.subject.position];
                let has_race = run.findings.iter().any(|it| it.diagnostic.rule == Rule::Race);
                for mut finding in run.findings {
                    // Tracing it would blame a load that only took what the race left.
                    if has_race && finding.wrong.take().is_some() {
                        finding.diagnostic.help = Some(MEND_THE_RACE.into());
                    }
                    let is_shown =
                        !policy.allows(&finding.diagnostic) && history.is_new(&finding.diagnostic);
                    if let Some(runner) = self.runner.filter(|_| is_shown) {
                        let range = case.subject.input_range(self.manifest);
                        runner.explain(self.session, case, &compiled, range, &mut finding)?;
                    }
                    concluded.findings.push(finding.diagnostic);
                }
                concluded.reached = if run.is_finished { Level::Run } else { Level::Lower };
                concluded.usage = Some(compiled.usage);
                concluded.cost = run.cost;
                concluded.workgroups = run.workgroups;
                concluded.evidence = run.evidence;
                concluded.ran_out_of_time = run.ran_out_of_time;
            }
        }
        Ok(concluded)
    }
}

impl History<'_> {
    /// Work can be left undone for several causes, and each gets a message.
    fn is_new(&self, finding: &Diagnostic) -> bool {
        !self.messages.iter().any(|known| {
            (known.rule, known.severity) == (finding.rule, finding.severity)
                && (finding.rule != Rule::Unchecked || known.cause == finding.cause)
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Allowing an error accepts it, and not the lack of the work that it stopped.
fn hidden_by_allowance(
    concluded: &Concluded<'_>,
    level: Level,
    policy: &Policy,
) -> Option<Diagnostic> {
    let says_so =
        |finding: &Diagnostic| finding.rule == Rule::Unchecked || policy.is_fault(finding);
    if concluded.was_skipped || concluded.reached == level || concluded.findings.iter().any(says_so)
    {
        return None;
    }
    let rules = join(concluded.findings.iter().map(|finding| format!("`{}`", finding.rule)));
    let why = format!("a probe ended at {rules}, which is allowed");
    Some(concluded.case.subject.not_done(level, &why))
}
