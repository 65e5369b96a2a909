//! What a rule can look at.

use super::answers::Answers;
use super::gpu_code::GpuCode;
use crate::linked::{Linked, targets};
use ukembed_catalog::Manifest;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Target, join};
use ukembed_iree::Facts;
use ukembed_model::ir::Loc;

pub(super) struct Context<'a> {
    pub linked: &'a Linked<'a>,
    pub answers: &'a Answers,
}

impl<'a> Context<'a> {
    pub(super) fn manifest(&self) -> &'a Manifest {
        &self.linked.selection.catalog.manifest
    }

    /// One error for each complaint that `test` has about some of the code's processors. The
    /// message is those processors and then the complaint.
    pub(super) fn errors_by_processor(
        &self,
        code: &GpuCode<'_, '_>,
        rule: Rule,
        at: Loc,
        test: &dyn Fn(&Target, &Facts) -> Option<String>,
    ) -> Vec<Diagnostic> {
        let mut complaints: Vec<(String, Vec<Target>)> = Vec::new();
        for processor in code.processors() {
            let Some(facts) = self.answers.facts(&processor) else { continue };
            let Some(complaint) = test(&processor, facts) else { continue };
            match complaints.binary_search_by(|(known, _)| known.cmp(&complaint)) {
                Ok(position) => complaints[position].1.push(processor),
                Err(position) => complaints.insert(position, (complaint, vec![processor])),
            }
        }
        let mut errors = Vec::new();
        for (complaint, processors) in complaints {
            let mut served = targets(code.views());
            served.retain(|target| target.processors().iter().any(|p| processors.contains(p)));
            let message = format!("on {}, {complaint}", join(&processors));
            let error = code.finding(Severity::Error, rule, at, message);
            errors.push(error.targets(served).caused_by(complaint));
        }
        errors
    }
}

pub(super) fn with_help(mut findings: Vec<Diagnostic>, help: &str) -> Vec<Diagnostic> {
    for finding in &mut findings {
        finding.help = Some(help.into());
    }
    findings
}
