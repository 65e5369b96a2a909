//! From each subject that `check` left to its cases, and from those to the record.

use super::budget;
use super::case::{Case, Origin};
use super::pipeline::Pipeline;
use super::plan::{Plan, plan};
use super::probes::{Batch, Probes};
use super::programs::{examples, given};
use super::rows::{Ids, Recorder};
use super::runner::Runner;
use super::subject::CaseSubject;
use crate::check::Checked;
use crate::linked::Linked;
use crate::reach;
use crate::record::Record;
use crate::session::Session;
use std::collections::HashMap;
use ukembed_catalog::{Figure, Manifest};
use ukembed_diagnostics::Result;

pub(crate) fn verify_cases(
    session: &Session<'_>,
    runner: Option<&dyn Runner>,
    linked: &Linked<'_>,
    checked: &Checked<'_, '_>,
    record: &mut Record,
) -> Result<()> {
    let plans = plans(session, linked, checked, record)?;
    record.announce(session.options);
    let mut with_probes = Vec::new();
    let mut with_examples = Vec::new();
    for (position, subject) in checked.subjects.iter().enumerate().filter(|(_, it)| !it.has_fault) {
        let Some(on_processor) = CaseSubject::at(position, checked) else { continue };
        match plans.get(&subject.ids()) {
            Some(Plan::Probes(planned)) => with_probes.push((on_processor, planned)),
            Some(Plan::Examples(examples)) => with_examples.push((on_processor, examples)),
            _ => {}
        }
    }
    let probes = session.map("Reading kernels", &with_probes, |(subject, planned)| {
        Probes::new(session, *subject, planned)
    })?;

    let catalog = linked.selection.catalog;
    let manifest = &catalog.manifest;
    let mut pipeline = Pipeline::new(session, runner, manifest, checked.subjects.len());
    let smallest = probe_cases(&probes, Batch::Smallest, &pipeline);
    pipeline.take("Trying each kernel", smallest, &record.policy)?;
    let basic = probe_cases(&probes, Batch::OtherFirst, &pipeline);
    pipeline.take("Trying basic probes", basic, &record.policy)?;
    let mut cases = probe_cases(&probes, Batch::Further, &pipeline);
    cases.extend(given::cases(session, linked, checked, record)?);
    let mut missing_examples = HashMap::new();
    let examples = examples::cases(session, checked, &with_examples)?;
    for ((subject, _), found) in with_examples.iter().zip(examples) {
        match found {
            Some(Ok(case)) => cases.push(case),
            Some(Err(why)) => drop(missing_examples.insert(subject.position, why)),
            None => {}
        }
    }
    choose_counted(&mut cases, &pipeline, manifest, session.options.explain_cost);
    record.announce(session.options);
    pipeline.take("Trying further probes", cases, &record.policy)?;

    let needs_program = HashMap::new();
    let mut recorder =
        Recorder { manifest, plans: &plans, missing_examples, record, needs_program };
    for (position, history) in pipeline.history.into_iter().enumerate() {
        recorder.add(position, &checked.subjects[position], history);
    }
    record.add_all(budget::unchecked(&record.verification.figures, catalog, session.level));
    record.add_all(budget::unused_ranges(catalog));
    Ok(())
}

/// One for each pattern and kernel, whatever their targets. A subject with an error gets none: it
/// would fail again here, for the same reason.
fn plans(
    session: &Session<'_>,
    linked: &Linked<'_>,
    checked: &Checked<'_, '_>,
    record: &mut Record,
) -> Result<HashMap<Ids, Plan>> {
    let reach = reach::ask(session, checked, record)?;
    let mut plans = HashMap::new();
    for subject in checked.subjects.iter().filter(|it| !it.has_fault && record.scope.concerns(it)) {
        let reach = subject.pattern.and_then(|placed| reach.get(&placed.id));
        plans.entry(subject.ids()).or_insert_with(|| plan(subject, linked, reach, session.level));
    }
    Ok(plans)
}

fn probe_cases<'a>(
    all: &[Option<Probes<'a>>],
    batch: Batch,
    pipeline: &Pipeline<'_>,
) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    for probes in all.iter().flatten() {
        cases.extend(probes.cases(batch, &pipeline.history[probes.subject.position]));
    }
    cases
}

/// A kernel with no probes has its loads counted on its first case. They are also counted on each
/// dispatch, if the call `asks` for its cost or the kernel has a budget for them.
fn choose_counted(
    cases: &mut [Case<'_>],
    pipeline: &Pipeline<'_>,
    manifest: &Manifest,
    asks: bool,
) {
    let mut has_case = Vec::from_iter(pipeline.history.iter().map(|it| !it.cases.is_empty()));
    for case in cases {
        let kernel = case.subject.kernel;
        let has_budget =
            |figure| kernel.is_some_and(|it| manifest.budget(it.name(), figure).is_some());
        let is_wanted =
            asks || has_budget(Figure::BankConflicts) || has_budget(Figure::LoadEfficiency);
        let is_first = !std::mem::replace(&mut has_case[case.subject.position], true);
        case.is_counted |= is_first && kernel.is_some()
            || is_wanted && matches!(case.origin, Origin::Dispatch { .. });
    }
}
