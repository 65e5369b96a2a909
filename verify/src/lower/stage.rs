//! From each subject that `check` left to its rows: one for each probe, or one that says why it has none.

use super::attempts::attempt_all;
use super::job::Job;
use super::plan::{Work, plan};
use super::programs::{self, Shown};
use super::tested::Tested;
use super::{budget, rows};
use crate::check::{Checked, Fit, Subject};
use crate::coverage::Outcome;
use crate::program::Program;
use crate::reach;
use crate::record::Record;
use crate::session::Session;
use std::collections::HashMap;
use ukembed_diagnostics::{Result, Rule};

/// A pattern's id and a kernel's, where a subject has them.
type Ids = (Option<usize>, Option<usize>);

pub(crate) fn lower(
    session: &Session<'_>,
    program: &Program<'_>,
    checked: &Checked<'_, '_>,
    record: &mut Record,
) -> Result<()> {
    let reach = reach::ask(session, checked, record)?;
    let is_wanted = Vec::from_iter(checked.subjects.iter().map(|it| record.scope.concerns(it)));
    // A subject with an error would fail again here, for the same reason.
    let (mut work, mut examples) = (HashMap::<Ids, Work<'_, '_>>::new(), Vec::new());
    for subject in checked.subjects.iter().filter(|it| !it.has_fault && record.scope.concerns(it)) {
        let reach = subject.pattern.and_then(|placed| reach.get(&placed.id));
        work.entry(subject.ids()).or_insert_with(|| plan(subject, program, reach, session.level));
    }
    for (position, subject) in checked.subjects.iter().enumerate() {
        if let Some(Work::Examples(its_own)) = work.get(&subject.ids()) {
            examples.push((position, its_own));
        }
    }
    let jobs: Vec<_> =
        checked.subjects.iter().map(|subject| job(subject, &work, checked)).collect();
    let ready: Vec<_> = jobs.iter().flatten().collect();
    record.announce(session.options);
    let attempts = attempt_all(session, &ready, &record.policy)?;
    let lacks_figures = |at: &usize| {
        is_wanted[*at] && jobs[*at].is_none() && checked.subjects[*at].kernel.is_some()
    };
    let lacks_figures = Vec::from_iter((0..jobs.len()).filter(lacks_figures));
    let mut shown =
        programs::try_all(session, program, checked, &examples, &lacks_figures, record)?;
    let manifest = &program.selection.catalog.manifest;

    let (mut attempts, mut told) = (attempts.into_iter(), HashMap::new());
    for (position, (subject, job)) in checked.subjects.iter().zip(&jobs).enumerate() {
        let (mut row, shown) = (subject.row(), shown.remove(&position).unwrap_or_default());
        let mut its_attempts = Vec::new();
        if let Some(job) = job {
            its_attempts = attempts.next().unwrap_or_default();
            rows::record_job(job, &row, &its_attempts, manifest, record);
        }
        let has_no_probe = is_wanted[position] && job.is_none();
        let measured = Tested::of(subject).filter(|_| has_no_probe);
        rows::record_programs(&shown.probes, &row, measured.as_ref(), manifest, record);
        if has_no_probe
            && let Some(outcome) =
                without_probe(subject, work.get(&subject.ids()), &shown, &mut told, record)
        {
            row.outcome.worsen(&outcome);
            record.rows.push(row);
        }
        its_attempts.extend(shown.probes.into_iter().map(|probed| probed.attempt));
        rows::tell(its_attempts, record);
    }
    let catalog = program.selection.catalog;
    record.add_all(budget::unchecked(&record.figures, catalog, session.level));
    Ok(())
}

/// What it makes of a subject that it lacks a probe of its own. `None` if a program makes up for that.
/// `told` has the lacks that were recorded, each of which holds for all of a pattern's targets.
fn without_probe(
    subject: &Subject<'_, '_>,
    work: Option<&Work<'_, '_>>,
    shown: &Shown,
    told: &mut HashMap<Ids, Outcome>,
    record: &mut Record,
) -> Option<Outcome> {
    match (work, &shown.lack_of_example) {
        (_, Some(lack)) if shown.probes.is_empty() || lack.rule == Rule::Lowering => {
            Some(record.add(lack.clone()))
        }
        _ if !shown.probes.is_empty() => None,
        // `check` has said that nothing can be compiled for its target.
        (Some(Work::Lack(lack)), _) if subject.fit == Fit::Unchecked && !lack.is_error() => {
            Some(Outcome::Passed)
        }
        (Some(Work::Lack(lack)), _) => {
            Some(told.entry(subject.ids()).or_insert_with(|| record.add((**lack).clone())).clone())
        }
        (Some(Work::None(outcome)), _) => Some(outcome.clone()),
        // `check` has left its row failed or unchecked.
        _ => Some(Outcome::Passed),
    }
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
