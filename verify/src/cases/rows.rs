//! From each subject's cases to its rows, figures and messages in the record.

use super::budget;
use super::figures::{dispatch_cost, figures};
use super::pipeline::{Concluded, History};
use super::plan::Plan;
use super::shared_trait::note_shared_traits;
use crate::check::{Fit, Subject};
use crate::coverage::{Outcome, Row};
use crate::record::Record;
use std::collections::HashMap;
use ukembed_catalog::Manifest;
use ukembed_diagnostics::{Diagnostic, Rule};

/// A pattern's id and a kernel's, where a subject has them.
pub(super) type Ids = (Option<usize>, Option<usize>);

pub(super) struct Recorder<'r> {
    pub manifest: &'r Manifest,
    pub plans: &'r HashMap<Ids, Plan>,
    /// By a subject's position, why it got no example, if it was to have one.
    pub missing_examples: HashMap<usize, Diagnostic>,
    pub record: &'r mut Record,
    /// What came of saying that a pattern needs a program, which holds for all its targets.
    pub needs_program: HashMap<Ids, Outcome>,
}

impl<'r> Recorder<'r> {
    /// A subject gets a row for each case, or one that says why it has none.
    pub(super) fn add(
        &mut self,
        position: usize,
        subject: &Subject<'_, '_>,
        mut history: History<'_>,
    ) {
        note_shared_traits(&mut history);
        let rows = Vec::from_iter(history.cases.iter().map(|it| self.row(subject, it)));
        self.record.verification.figures.extend(figures(&history.cases, &rows));
        self.record
            .verification
            .dispatch_costs
            .extend(history.cases.iter().filter_map(dispatch_cost));
        self.record.verification.rows.extend(rows);
        self.record.add_all(history.messages);
        self.record.add_all(budget::findings(&history.cases, self.manifest));

        // A program makes up for an example, unless that does not compile.
        let has_no_case = history.cases.is_empty();
        let stands = |why: &Diagnostic| has_no_case || why.rule == Rule::Lowering;
        let outcome = match self.missing_examples.remove(&position).filter(stands) {
            Some(why) => Some(self.record.add(why)),
            None if has_no_case && self.record.scope.concerns(subject) => {
                self.without_case(subject)
            }
            None => return,
        };
        let mut row = subject.row();
        outcome.inspect(|outcome| row.outcome.worsen(outcome));
        self.record.verification.rows.push(row);
    }

    fn row(&self, subject: &Subject<'_, '_>, concluded: &Concluded<'_>) -> Row {
        let mut row = Row {
            probe: Some(concluded.case.origin.name()),
            shapes: concluded.case.shapes.clone(),
            reached: concluded.reached,
            workgroups: concluded.workgroups,
            evidence: concluded.evidence.clone(),
            inputs: concluded.case.subject.input_range(self.manifest),
            ..subject.row()
        };
        if concluded.was_skipped {
            let why = "it was not tried, since an earlier probe failed or did not end";
            row.outcome.worsen(&Outcome::Unchecked(why.into()));
        }
        let over_budget = budget::findings(std::slice::from_ref(concluded), self.manifest);
        for finding in concluded.findings.iter().chain(&over_budget) {
            row.outcome.worsen(&Outcome::of(finding, &self.record.policy));
        }
        row
    }

    /// What having no case makes of its row. `None` leaves it as `check` did, which has then said why.
    fn without_case(&mut self, subject: &Subject<'_, '_>) -> Option<Outcome> {
        match self.plans.get(&subject.ids())? {
            Plan::NeedsProgram(why) if subject.fit != Fit::Unchecked || why.is_error() => {
                let outcome = self.needs_program.entry(subject.ids());
                Some(outcome.or_insert_with(|| self.record.add((**why).clone())).clone())
            }
            Plan::Nothing(outcome) => Some(outcome.clone()),
            _ => None,
        }
    }
}
