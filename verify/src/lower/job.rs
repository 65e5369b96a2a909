//! One pattern's probes for one processor, and findings about them.

use crate::program::Pair;
use std::sync::OnceLock;
use ukembed_catalog::{Diagnostic, Level, Severity, Target, rule};
use ukembed_iree::probe::{Dropped, Probe};
use ukembed_iree::{Facts, Usage};
use ukembed_model::ir::Loc;

/// A pattern with one of its kernels, and their probes.
pub(super) struct Plan<'p, 'a> {
    pub pair: Pair<'p, 'a>,
    /// The basic ones come first.
    pub probes: Vec<Result<Probe, Dropped>>,
    /// The kernel's text, which is needed only when a probe is not in the cache.
    pub kernel_text: OnceLock<String>,
}

pub(super) struct Job<'j, 'p, 'a> {
    pub plan: &'j Plan<'p, 'a>,
    pub processor: &'j Target,
    pub facts: &'j Facts,
}

/// What became of one probe.
pub(super) struct Attempt {
    pub reached: Level,
    /// Known if it compiled with the kernel in it.
    pub usage: Option<Usage>,
    pub findings: Vec<Diagnostic>,
    /// The probe's text, if the first finding is that it did not compile as it should.
    pub failed_program: Option<String>,
    /// Whether the emulator was stopped by the time limit.
    pub ran_out_of_time: bool,
}

impl Attempt {
    /// It got no further than `check` had.
    pub(super) fn stopped_by(finding: Diagnostic) -> Self {
        Self::new(Level::Check, None, vec![finding])
    }

    pub(super) fn with_no_finding(reached: Level, usage: Usage) -> Self {
        Self::new(reached, Some(usage), Vec::new())
    }

    fn new(reached: Level, usage: Option<Usage>, findings: Vec<Diagnostic>) -> Self {
        Self { reached, usage, findings, failed_program: None, ran_out_of_time: false }
    }
}

impl Job<'_, '_, '_> {
    pub(super) fn kernel_name(&self) -> &str {
        self.plan.pair.kernel.name()
    }

    pub(super) fn finding(
        &self,
        severity: Severity,
        rule: &'static str,
        message: String,
    ) -> Diagnostic {
        self.finding_at(severity, rule, message, None)
    }

    /// `inside` is the line of the kernel that is to blame, if one is.
    pub(super) fn finding_at(
        &self,
        severity: Severity,
        rule: &'static str,
        message: String,
        inside: Option<Loc>,
    ) -> Diagnostic {
        let pair @ Pair { placed, kernel } = self.plan.pair;
        let (at, label) =
            inside.map_or((kernel.function.at, "the kernel"), |at| (at, "here, in the kernel"));
        let finding = placed.finding(severity, rule, pair.selected_at(), message);
        kernel.against(finding, at, label).targets([self.processor.clone()])
    }

    /// Says that the work of `level` was not done, or not all of it.
    pub(super) fn not_done(&self, level: Level, why: &str) -> Diagnostic {
        let done = if level == Level::Run { "run" } else { "lowered" };
        let message =
            format!("`{}` was not {done} for {}: {why}", self.kernel_name(), self.processor);
        self.finding(Severity::Warning, rule::UNCHECKED, message)
    }
}
