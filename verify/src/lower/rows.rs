//! From what became of probes to rows, figures and messages.

use super::attempts::repeats;
use super::budget;
use super::job::{Attempt, Job};
use super::programs::Probed;
use crate::coverage::{Figures, Outcome, Row};
use crate::program::Pair;
use crate::record::Record;
use ukembed_catalog::{Diagnostic, Manifest};
use ukembed_iree::probe::{Dropped, Probe};

/// `checked` is the subject's row as `check` left it.
pub(super) fn record_job(
    job: &Job<'_, '_, '_>,
    checked: &Row,
    attempts: &[Attempt],
    manifest: &Manifest,
    record: &mut Record,
) {
    for (position, probe) in job.plan.probes.iter().enumerate() {
        let (kind, shapes) = match probe {
            Ok(probe) => (probe.kind, probe.types()),
            Err(dropped) => (dropped.kind, dropped.shapes.clone()),
        };
        let mut row = Row { probe: Some(kind.to_string()), shapes, ..checked.clone() };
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
    record_figures(job, attempts, manifest, record);
}

pub(super) fn record_program(probed: &Probed, checked: &Row, record: &mut Record) {
    let Probed { name, shapes, attempt } = probed;
    let (probe, shapes) = (Some(name.clone()), shapes.clone());
    let mut row = Row { probe, shapes, reached: attempt.reached, ..checked.clone() };
    for finding in &attempt.findings {
        row.outcome.worsen(&Outcome::of(finding, &record.policy));
    }
    record.rows.push(row);
}

/// The findings of one subject's attempts, with each kind once.
pub(super) fn tell(attempts: Vec<Attempt>, record: &mut Record) {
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
