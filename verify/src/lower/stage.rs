//! From each subject that `check` left to its rows: one for each probe, or one that says why it has none.

use super::attempts::{attempt_all, repeats};
use super::job::{Attempt, Job, Plan};
use super::reach::{self, Reach};
use super::{budget, kept_probes, run};
use crate::check::{Checked, Idle, Subject};
use crate::coverage::{Figures, Outcome, Row};
use crate::program::Pair;
use crate::record::Record;
use crate::session::Session;
use std::collections::HashMap;
use std::sync::OnceLock;
use ukembed_catalog::{Diagnostic, Level, Manifest, Result, Severity, rule};
use ukembed_iree::probe::{self, Dropped, Probe};

/// A pattern's id and a kernel's, where a subject has them.
type Ids = (Option<usize>, Option<usize>);

/// What there is to do for a pattern and its kernel, on any target.
enum Work<'p, 'a> {
    Probes(Plan<'p, 'a>),
    /// There is no probe, and this is what that makes of the rows.
    None(Outcome),
}

pub(crate) fn lower(
    session: &Session<'_>,
    manifest: &Manifest,
    checked: &Checked<'_, '_>,
    record: &mut Record,
) -> Result<()> {
    let reach = reach::ask(session, checked, record)?;
    // A subject with an error would fail again here, for the same reason.
    let mut work: HashMap<Ids, Work<'_, '_>> = HashMap::new();
    for subject in checked.subjects.iter().filter(|subject| !subject.has_fault) {
        let reach = subject.pattern.and_then(|placed| reach.get(&placed.id));
        work.entry(subject.ids())
            .or_insert_with(|| plan(subject, reach, session.options.level, record));
    }
    let jobs: Vec<_> =
        checked.subjects.iter().map(|subject| job(subject, &work, checked)).collect();
    let ready: Vec<_> = jobs.iter().flatten().collect();
    let attempts =
        session.map("Compiling probes", &ready, |job| attempt_all(session, job, &record.policy))?;

    let mut attempts = attempts.into_iter();
    for (subject, job) in checked.subjects.iter().zip(&jobs) {
        match job {
            Some(job) => {
                let mut attempts = attempts.next().unwrap_or_default();
                // Only now, so that a run that is interrupted leaves no probe that it never told of.
                kept_probes::keep_failed(session, job, &mut attempts)?;
                record_job(job, &subject.row(), attempts, manifest, record);
            }
            None => {
                let mut row = subject.row();
                if let Some(Work::None(outcome)) = work.get(&subject.ids()) {
                    row.outcome.worsen(outcome);
                }
                record.rows.push(row);
            }
        }
    }
    Ok(())
}

fn plan<'p, 'a>(
    subject: &Subject<'p, 'a>,
    reach: Option<&Reach>,
    level: Level,
    record: &mut Record,
) -> Work<'p, 'a> {
    let form = match reach {
        Some(Reach::Never(outcome)) => return Work::None(outcome.clone()),
        Some(Reach::Reached(form)) => Some(form),
        None => None,
    };
    let warning = match (subject.pattern, subject.kernel) {
        (Some(placed), Some(kernel)) => {
            let pair = Pair { placed, kernel };
            match probe::plan_in_form(placed.pattern, kernel.function, form) {
                Ok(mut probes) => {
                    if level == Level::Run {
                        let further = run::further_probes(placed.pattern, kernel.function, form);
                        probes.extend(further.into_iter().map(Ok));
                    }
                    return Work::Probes(Plan { pair, probes, kernel_text: OnceLock::new() });
                }
                Err(why) => pair.unchecked(
                    placed.pattern.at,
                    format!("{} was not lowered: {why}", placed.label()),
                ),
            }
        }
        // `check` has said that its kernel was not found.
        (Some(placed), None) if subject.lacks_its_kernel => {
            return Work::None(Outcome::Unchecked(format!("{} was not lowered", placed.label())));
        }
        (Some(placed), None)
            if placed.pattern.config().is_some() || placed.pattern.kernel().is_some() =>
        {
            placed.unchecked(
                placed.pattern.at,
                format!("{} was not lowered: it selects no MLIR kernel", placed.label()),
            )
        }
        (None, Some(kernel)) => {
            let message = format!("`{}` was not lowered: no pattern selects it", kernel.name());
            let (severity, message) = match subject.idle {
                Some(Idle::Reported) => return Work::None(Outcome::Unchecked(message)),
                Some(Idle::ForOtherTargets) => (Severity::Note, message + " for these targets"),
                Some(Idle::Unexplained) | None => (Severity::Warning, message),
            };
            kernel.finding(severity, rule::UNCHECKED, kernel.function.at, message)
        }
        (Some(placed), None) if !placed.pattern.only_specializes() => {
            let message =
                format!("{} was not lowered: no probe tries what it does", placed.label());
            placed.finding(Severity::Note, rule::UNCHECKED, placed.pattern.at, message)
        }
        // It leaves the op's code to IREE, so there is nothing to compile.
        _ => return Work::None(Outcome::Passed),
    };
    Work::None(record.add(warning))
}

/// `None` also for a target that IREE does not know, which `check` has reported.
fn job<'j, 'p, 'a>(
    subject: &'j Subject<'p, 'a>,
    work: &'j HashMap<Ids, Work<'p, 'a>>,
    checked: &'j Checked<'p, 'a>,
) -> Option<Job<'j, 'p, 'a>> {
    let (Some(Work::Probes(plan)), false) = (work.get(&subject.ids()), subject.has_fault) else {
        return None;
    };
    let processor = subject.target.as_ref()?;
    Some(Job { plan, processor, facts: checked.answers.facts(processor)? })
}

/// `checked` is the subject's row as `check` left it.
fn record_job(
    job: &Job<'_, '_, '_>,
    checked: &Row,
    attempts: Vec<Attempt>,
    manifest: &Manifest,
    record: &mut Record,
) {
    for (position, probe) in job.plan.probes.iter().enumerate() {
        let (kind, shapes) = match probe {
            Ok(probe) => (probe.kind, probe.types()),
            Err(dropped) => (dropped.kind, dropped.shapes.clone()),
        };
        let mut row = Row { probe: Some(kind), shapes, ..checked.clone() };
        if let Some(attempt) = attempts.get(position) {
            row.reached = attempt.reached;
            let measured = attempt.usage.iter().filter(|_| kind.is_basic());
            let over_budget = measured.flat_map(|usage| budget::check(job, usage, manifest));
            for finding in attempt.findings.iter().cloned().chain(over_budget) {
                row.outcome.worsen(&Outcome::of(&finding, &record.policy));
            }
        } else {
            row.outcome.worsen(&Outcome::Unchecked(
                "it was not tried, since an earlier probe failed or did not end".into(),
            ));
        }
        record.rows.push(row);
    }
    record_figures(job, &attempts, manifest, record);

    let mut told: Vec<Diagnostic> = Vec::new();
    for finding in attempts.into_iter().flat_map(|attempt| attempt.findings) {
        if !told.iter().any(|told| repeats(&finding, told)) {
            told.push(finding);
        }
    }
    record.add_all(told);
}

/// They are of the probes that `lower` has, so that they and the budgets are the same at `run`.
fn record_figures(
    job: &Job<'_, '_, '_>,
    attempts: &[Attempt],
    manifest: &Manifest,
    record: &mut Record,
) {
    let is_basic = |probe: &&std::result::Result<Probe, Dropped>| {
        probe.as_ref().map_or(true, |probe| probe.kind.is_basic())
    };
    let probes = job.plan.probes.iter().filter(is_basic).count();
    let basic = attempts.iter().take(probes);
    let measured: Vec<_> = basic.filter_map(|attempt| attempt.usage.as_ref()).collect();
    let Some((first, rest)) = measured.split_first() else { return };
    let usage = rest.iter().fold((*first).clone(), |most, usage| most.max(usage));
    record.add_all(budget::check(job, &usage, manifest));
    let Pair { placed, kernel } = job.plan.pair;
    record.figures.push(Figures {
        kernel: kernel.item(),
        pattern: placed.pattern.name.clone(),
        target: job.processor.clone(),
        usage,
        measured_probes: measured.len(),
        probes,
    });
}
