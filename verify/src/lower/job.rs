//! One pattern's probes for one processor, and what became of each.

use super::tested::Tested;
use crate::cache::Key;
use crate::cost::Cost;
use crate::program::Pair;
use crate::session::Session;
use std::sync::OnceLock;
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Target};
use ukembed_iree::{Compilable, Facts, Usage};
use ukembed_probes::probe::{Dropped, Probe};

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
#[derive(Clone)]
pub(super) struct Attempt {
    pub reached: Level,
    /// Known if it compiled with the kernel in it.
    pub usage: Option<Usage>,
    pub cost: Cost,
    /// Whether counting its cost, or that of IREE's ordinary code, failed. It may not next time.
    pub has_failed_count: bool,
    pub findings: Vec<Diagnostic>,
    /// The probe, if the first finding is that it did not compile as it should.
    pub failed_program: Option<Compilable>,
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

    /// Only one that went all the way with no finding is cached.
    pub(super) fn cache_if_clean(&self, session: &Session<'_>, key: &Key) {
        if let Some(usage) = &self.usage
            && self.reached == session.level
            && self.findings.is_empty()
            && !self.has_failed_count
        {
            session.cache.put(key, &(usage.clone(), self.cost.clone()));
        }
    }

    pub(super) fn cached(session: &Session<'_>, key: &Key) -> Option<Self> {
        let (usage, cost) = session.cache.get(key)?;
        Some(Self { cost, ..Self::with_no_finding(session.level, usage) })
    }

    fn new(reached: Level, usage: Option<Usage>, findings: Vec<Diagnostic>) -> Self {
        Self {
            reached,
            usage,
            cost: Cost::default(),
            has_failed_count: false,
            findings,
            failed_program: None,
            ran_out_of_time: false,
        }
    }
}

impl Job<'_, '_, '_> {
    pub(super) fn tested(&self) -> Tested<'_> {
        let Pair { placed, kernel } = self.plan.pair;
        Tested { placed, kernel: Some(kernel), processor: self.processor }
    }

    pub(super) fn kernel_name(&self) -> &str {
        self.plan.pair.kernel.name()
    }
}
