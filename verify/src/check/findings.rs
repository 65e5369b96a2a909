//! What the rules have found, by the pattern or function that it is about.

use crate::coverage::Outcome;
use std::collections::HashMap;
use ukembed_catalog::{Policy, View};
use ukembed_diagnostics::{Diagnostic, Target};

/// The ids of what a finding is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum About {
    Pattern(usize),
    Function(usize),
    /// A pattern with one of its kernels.
    Pair(usize, usize),
}

pub(super) struct RuleFinding {
    /// Empty for one about a file.
    pub about: Vec<About>,
    pub diagnostic: Diagnostic,
}

impl RuleFinding {
    pub(super) fn on_file(diagnostic: Diagnostic) -> Self {
        Self { about: Vec::new(), diagnostic }
    }

    /// `diagnostics` has a place for each pattern, by its id.
    pub(super) fn on_patterns(diagnostics: Vec<Option<Diagnostic>>) -> Vec<Self> {
        let mut findings = Vec::new();
        for (id, diagnostic) in diagnostics.into_iter().enumerate() {
            if let Some(diagnostic) = diagnostic {
                findings.push(Self { about: vec![About::Pattern(id)], diagnostic });
            }
        }
        findings
    }
}

pub(super) struct Findings<'p> {
    pub policy: &'p Policy,
    pub all: Vec<RuleFinding>,
    /// Positions in `all`.
    index: HashMap<About, Vec<usize>>,
}

/// What the findings make of one pattern, kernel and target.
pub(super) struct Judgement {
    pub outcome: Outcome,
    pub has_fault: bool,
}

impl<'p> Findings<'p> {
    pub(super) fn new(policy: &'p Policy) -> Self {
        Self { policy, all: Vec::new(), index: HashMap::new() }
    }

    pub(super) fn push(&mut self, finding: RuleFinding) {
        for about in &finding.about {
            self.index.entry(*about).or_default().push(self.all.len());
        }
        self.all.push(finding);
    }

    pub(super) fn add(&mut self, about: About, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.push(RuleFinding { about: vec![about], diagnostic });
        }
    }

    /// Adds what `apply` finds with each of `rules`.
    pub(super) fn apply<R>(
        &mut self,
        about: About,
        rules: &[R],
        apply: impl Fn(&R) -> Vec<Diagnostic>,
    ) {
        for rule in rules {
            self.add(about, apply(rule));
        }
    }

    pub(super) fn about(&self, about: About) -> impl Iterator<Item = &Diagnostic> {
        self.index.get(&about).into_iter().flatten().map(|position| &self.all[*position].diagnostic)
    }

    /// Whether an error about just this stands.
    pub(super) fn has_fault(&self, about: About) -> bool {
        self.about(about).any(|finding| self.policy.is_fault(finding))
    }

    /// Whether errors about these stand, and leave none of the views without one.
    pub(super) fn has_fault_in_each(&self, parts: &[About], views: &[&View]) -> bool {
        let findings = parts.iter().flat_map(|part| self.about(*part));
        let faults: Vec<_> = findings.filter(|finding| self.policy.is_fault(finding)).collect();
        let has_one = |target: &Target| faults.iter().any(|fault| concerns(fault, target));
        !faults.is_empty() && views.iter().filter_map(|view| view.target.as_ref()).all(has_one)
    }

    /// A pair also takes what was found about either of its two.
    pub(super) fn judge(&self, about: About, target: Option<&Target>) -> Judgement {
        let parts = match about {
            About::Pair(pattern, kernel) => {
                vec![About::Pattern(pattern), About::Function(kernel), about]
            }
            alone => vec![alone],
        };
        let mut judgement = Judgement { outcome: Outcome::Passed, has_fault: false };
        for finding in parts.into_iter().flat_map(|part| self.about(part)) {
            if target.is_none_or(|target| concerns(finding, target)) {
                judgement.outcome.worsen(&Outcome::of(finding, self.policy));
                judgement.has_fault |= self.policy.is_fault(finding);
            }
        }
        judgement
    }
}

fn concerns(finding: &Diagnostic, target: &Target) -> bool {
    let covers = |named: &Target| named == target || named.members().contains(target);
    finding.targets.is_empty() || finding.targets.iter().any(covers)
}
