//! A pattern and its kernel on one processor, and findings about them.

use crate::check::Checked;
use crate::linked::{PlacedFunction, PlacedPattern};
use ukembed_catalog::{InputRange, Level, Manifest};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Target};
use ukembed_iree::Facts;
use ukembed_model::ir::Loc;

/// A [`Subject`](crate::check::Subject) that can have cases: it has a pattern, and IREE knows its processor.
#[derive(Clone, Copy)]
pub struct CaseSubject<'a> {
    /// Among the subjects that `check` gave.
    pub position: usize,
    pub placed: &'a PlacedPattern<'a>,
    /// `None` for a pattern that only configures.
    pub kernel: Option<&'a PlacedFunction<'a>>,
    pub processor: &'a Target,
    pub facts: &'a Facts,
}

impl<'a> CaseSubject<'a> {
    pub(super) fn at(position: usize, checked: &'a Checked<'_, '_>) -> Option<Self> {
        let subject = &checked.subjects[position];
        let processor = subject.target.as_ref()?;
        let facts = checked.answers.facts(processor)?;
        Some(Self { position, placed: subject.pattern?, kernel: subject.kernel, processor, facts })
    }

    pub(super) fn input_range(&self, manifest: &Manifest) -> Option<InputRange> {
        manifest.input_range(self.kernel?.name())
    }

    /// The code that is tested, as the subject of a sentence.
    pub fn name(&self) -> String {
        match self.kernel {
            Some(kernel) => format!("`{}`", kernel.name()),
            None => format!("the configuration of {}", self.placed.label()),
        }
    }

    pub fn finding(&self, severity: Severity, rule: Rule, message: String) -> Diagnostic {
        self.finding_at(severity, rule, message, None)
    }

    /// It is placed in the kernel, if there is one. `inside` is the line that is to blame there, if one is.
    pub(super) fn finding_at(
        &self,
        severity: Severity,
        rule: Rule,
        message: String,
        inside: Option<Loc>,
    ) -> Diagnostic {
        let pattern = self.placed.pattern;
        let selected_at =
            pattern.kernel().map(|kernel| kernel.at).or(pattern.config().map(|it| it.at));
        let selected_at = selected_at.unwrap_or(pattern.at);
        let mut finding = self.placed.finding(severity, rule, selected_at, message);
        if let Some(kernel) = self.kernel {
            finding = kernel.as_first_place(finding, inside.unwrap_or(kernel.function.at));
        }
        finding.targets([self.processor.clone()])
    }

    /// Says that the work of `level` was not done, or not all of it.
    pub fn not_done(&self, level: Level, why: &str) -> Diagnostic {
        let done = if level == Level::Run { "run" } else { "lowered" };
        let message = format!("{} was not {done} for {}: {why}", self.name(), self.processor);
        self.finding(Severity::Warning, Rule::Unchecked, message).caused_by(format!("{done} {why}"))
    }

    /// Says that some of the work of `run` was left, since it would have taken too much.
    pub fn past_a_limit(&self, why: &str) -> Diagnostic {
        let message = format!("{} was not run in full for {}: {why}", self.name(), self.processor);
        self.finding(Severity::Note, Rule::Unchecked, message).caused_by(why.into())
    }

    pub(super) fn kernel_dropped(&self) -> Diagnostic {
        let message =
            format!("{} is not in the code that IREE made for {}", self.name(), self.processor);
        self.finding(Severity::Error, Rule::KernelDropped, message).caused_by(self.name()).help(
            "IREE ignored the descriptor, or nothing that the kernel computes reaches its result",
        )
    }
}
