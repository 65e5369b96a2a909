//! What a rule can look at.

use super::answers::Answers;
use super::launch::Launch;
use crate::program::{Program, targets};
use std::collections::BTreeMap;
use ukembed_catalog::Manifest;
use ukembed_diagnostics::Rule;
use ukembed_diagnostics::{Diagnostic, Severity, Target, join};
use ukembed_iree::Facts;
use ukembed_model::ir::Loc;

pub(super) struct Context<'p, 'a> {
    pub program: &'p Program<'a>,
    pub answers: &'p Answers,
}

impl<'a> Context<'_, 'a> {
    pub(super) fn manifest(&self) -> &'a Manifest {
        &self.program.selection.catalog.manifest
    }

    /// One error for each complaint that `test` has about some of the launch's processors. The
    /// message is those processors and then the complaint.
    pub(super) fn errors_by_processor(
        &self,
        launch: &Launch<'_, '_>,
        rule: Rule,
        at: Loc,
        test: impl Fn(&Target, &Facts) -> Option<String>,
    ) -> Vec<Diagnostic> {
        self.by_processor(launch, test, |message| {
            launch.finding(Severity::Error, rule, at, message)
        })
    }

    /// Likewise, for what could not be checked.
    pub(super) fn unchecked_by_processor(
        &self,
        launch: &Launch<'_, '_>,
        at: Loc,
        test: impl Fn(&Target, &Facts) -> Option<String>,
    ) -> Vec<Diagnostic> {
        let warning = |message| launch.finding(Severity::Warning, Rule::Unchecked, at, message);
        self.by_processor(launch, test, warning)
    }

    fn by_processor(
        &self,
        launch: &Launch<'_, '_>,
        test: impl Fn(&Target, &Facts) -> Option<String>,
        finding_with: impl Fn(String) -> Diagnostic,
    ) -> Vec<Diagnostic> {
        let mut complaints: BTreeMap<String, Vec<Target>> = BTreeMap::new();
        for processor in launch.processors() {
            let facts = self.answers.facts(&processor);
            if let Some(complaint) = facts.and_then(|facts| test(&processor, facts)) {
                complaints.entry(complaint).or_default().push(processor);
            }
        }
        let finding = |(complaint, processors): (String, Vec<Target>)| {
            let mut served = targets(launch.views());
            served.retain(|target| target.processors().iter().any(|p| processors.contains(p)));
            let message = format!("on {}, {complaint}", join(&processors));
            finding_with(message).targets(served).caused_by(complaint)
        };
        complaints.into_iter().map(finding).collect()
    }
}
