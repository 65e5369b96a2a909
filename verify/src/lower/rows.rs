//! From what became of probes to rows, figures and messages.

use super::attempts::repeats;
use super::budget::{self, Measures};
use super::job::{Attempt, Job};
use super::programs::Probed;
use super::tested::Tested;
use crate::cost::Cost;
use crate::coverage::{Figures, Outcome, Row};
use crate::record::Record;
use ukembed_catalog::Manifest;
use ukembed_diagnostics::Diagnostic;
use ukembed_probes::probe::{Dropped, Probe};

/// `checked` is the subject's row as `check` left it.
pub(super) fn record_job(
    job: &Job<'_, '_, '_>,
    checked: &Row,
    attempts: &[Attempt],
    manifest: &Manifest,
    record: &mut Record,
) {
    let tested = job.tested();
    for (position, probe) in job.plan.probes.iter().enumerate() {
        let (kind, shapes) = match probe {
            Ok(probe) => (probe.kind, probe.types()),
            Err(dropped) => (dropped.kind, dropped.shapes.clone()),
        };
        let mut row = Row { probe: Some(kind.to_string()), shapes, ..checked.clone() };
        if let Some(attempt) = attempts.get(position) {
            row.reached = attempt.reached;
            let usage = attempt.usage.as_ref().filter(|_| kind.is_basic());
            let mut findings = attempt.findings.clone();
            findings.extend(budget::check(
                &tested,
                Measures { usage, cost: &attempt.cost },
                manifest,
            ));
            findings.extend(usage.and_then(|it| budget::check_spills(&tested, it, manifest)));
            worsen(&mut row, &findings, record);
        } else {
            row.outcome.worsen(&Outcome::Unchecked(
                "it was not tried, since an earlier probe failed or did not end".into(),
            ));
        }
        record.rows.push(row);
    }

    // Registers and memory are of the probes that `lower` has, so that they are the same at `run`.
    let is_basic = |probe: &&std::result::Result<Probe, Dropped>| {
        probe.as_ref().map_or(true, |probe| probe.kind.is_basic())
    };
    let basic = job.plan.probes.iter().filter(is_basic).count();
    if let Some(figures) = figures(&tested, &Vec::from_iter(attempts), basic) {
        record.add_all(budget::check_spills(&tested, &figures.usage, manifest));
        record_figures(&tested, figures, manifest, record);
    }
}

/// `measured` is the subject, if it has no probes of its own and gets its figures from these.
pub(super) fn record_programs(
    programs: &[Probed],
    checked: &Row,
    measured: Option<&Tested<'_>>,
    manifest: &Manifest,
    record: &mut Record,
) {
    for Probed { name, shapes, attempt } in programs {
        let (probe, shapes) = (Some(name.clone()), shapes.clone());
        let mut row = Row { probe, shapes, reached: attempt.reached, ..checked.clone() };
        worsen(&mut row, &attempt.findings, record);
        if let Some(tested) = measured {
            let measures = Measures { usage: attempt.usage.as_ref(), cost: &attempt.cost };
            worsen(&mut row, &budget::check(tested, measures, manifest), record);
        }
        record.rows.push(row);
    }
    let attempts = Vec::from_iter(programs.iter().map(|probed| &probed.attempt));
    if let Some(tested) = measured
        && let Some(figures) = figures(tested, &attempts, attempts.len())
    {
        record_figures(tested, figures, manifest, record);
    }
}

fn worsen(row: &mut Row, findings: &[Diagnostic], record: &Record) {
    for finding in findings {
        row.outcome.worsen(&Outcome::of(finding, &record.policy));
    }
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

/// The worst of the first `probes` attempts, with the counts of the one that has any. `None` if
/// there is no kernel, or none of those compiled.
fn figures(tested: &Tested<'_>, attempts: &[&Attempt], probes: usize) -> Option<Figures> {
    let (kernel, basic) = (tested.kernel?, || attempts.iter().take(probes));
    let measured: Vec<_> = basic().filter_map(|attempt| attempt.usage.as_ref()).collect();
    let (first, rest) = measured.split_first()?;
    let occupancies = basic().filter_map(|attempt| attempt.cost.occupancy.as_ref());
    let counted = attempts.iter().find(|attempt| attempt.cost.counts.is_some());
    Some(Figures {
        kernel: kernel.item(),
        source: kernel.source.clone(),
        pattern: tested.placed.pattern.name.clone(),
        target: tested.processor.clone(),
        usage: rest.iter().fold((*first).clone(), |most, usage| most.max(usage)),
        cost: Cost {
            occupancy: occupancies.min_by_key(|occupancy| occupancy.waves).cloned(),
            ..counted.map(|attempt| attempt.cost.clone()).unwrap_or_default()
        },
        worst_cases: Vec::new(),
        measured_probes: measured.len(),
        probes,
    })
}

fn record_figures(tested: &Tested<'_>, figures: Figures, manifest: &Manifest, record: &mut Record) {
    let measures = Measures { usage: Some(&figures.usage), cost: &figures.cost };
    record.add_all(budget::check(tested, measures, manifest));
    record.figures.push(figures);
}
