//! What was done for each pattern, target and probe, and how it ended.

use crate::cost::Cost;
use nanoserde::{DeBin, SerBin};
use std::collections::BTreeSet;
use std::sync::Arc;
use ukembed_catalog::{Figure, InputRange, Level, Policy};
use ukembed_diagnostics::{Diagnostic, Rule, Source, Target};
use ukembed_iree::Usage;
use ukembed_model::Shaped;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    Unchecked,
    Failed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Unchecked => "unchecked",
            Self::Failed => "failed",
        }
    }
}

/// How some work ended and, unless it passed, why.
#[derive(Clone, Debug)]
pub enum Outcome {
    Passed,
    Unchecked(String),
    Failed(String),
}

impl Outcome {
    /// What a finding makes of the work that it is about. Allowing `unchecked` passes nothing.
    pub fn of(finding: &Diagnostic, policy: &Policy) -> Self {
        if finding.rule == Rule::Unchecked {
            Self::Unchecked(finding.message.clone())
        } else if policy.fails(finding) {
            Self::Failed(format!("{}: {}", finding.rule, finding.message))
        } else {
            Self::Passed
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Passed => Status::Passed,
            Self::Unchecked(_) => Status::Unchecked,
            Self::Failed(_) => Status::Failed,
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Passed => None,
            Self::Unchecked(reason) | Self::Failed(reason) => Some(reason),
        }
    }

    /// Becomes `other`, if that is worse.
    pub fn worsen(&mut self, other: &Self) {
        if other.status() > self.status() {
            *self = other.clone();
        }
    }
}

/// A pattern or a kernel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub name: String,
    /// The path of its file.
    pub file: String,
}

/// How many of a case's were run to their end, and how many it has.
#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub struct Workgroups {
    pub run: u64,
    pub total: u64,
}

/// What the verdict on a case's values rests on.
#[derive(Clone, Debug)]
pub enum Evidence {
    /// It holds for all inputs, at the case's sizes.
    Proved,
    /// It holds for seeded inputs.
    Tested {
        /// Where and why, unless none was tried.
        proof_ended: Option<String>,
        /// Whether a program has fused an op with the kernel's that the proof does not cover.
        is_of_fused_op: bool,
    },
}

impl Evidence {
    pub fn proof_ended(&self) -> Option<&str> {
        match self {
            Self::Proved => None,
            Self::Tested { proof_ended, .. } => proof_ended.as_deref(),
        }
    }
}

/// Whether a kernel with these rows is proved: one is, none failed, and none is only tested for a
/// reason of the kernel's own.
pub fn is_proved<'r>(rows: impl IntoIterator<Item = &'r Row>) -> bool {
    let mut has_proof = false;
    for row in rows {
        match row.evidence {
            _ if row.outcome.status() == Status::Failed => return false,
            Some(Evidence::Tested { is_of_fused_op: false, .. }) => return false,
            Some(Evidence::Proved) => has_proof = true,
            _ => {}
        }
    }
    has_proof
}

#[derive(Clone, Debug)]
pub struct Row {
    /// `None` for a kernel that no pattern selects.
    pub pattern: Option<Item>,
    pub kernel: Option<Item>,
    /// `None` stands for every device that has no file of its own.
    pub target: Option<Target>,
    /// `None` where no probe was planned.
    pub probe: Option<String>,
    pub shapes: Vec<Shaped>,
    /// `None` unless it was run.
    pub workgroups: Option<Workgroups>,
    /// `None` unless its values were judged.
    pub evidence: Option<Evidence>,
    /// What its kernel assumes of its inputs.
    pub inputs: Option<InputRange>,
    /// The last level whose work was carried to its end, whatever that found.
    pub reached: Level,
    /// At the level that was asked for.
    pub outcome: Outcome,
    /// Whether `check` left nothing open about it.
    pub has_passed_check: bool,
}

impl Row {
    /// For a row that did not pass, the first level that it did not finish.
    pub fn first_undone(&self) -> Level {
        if self.has_passed_check { self.reached.next() } else { Level::Check }
    }
}

/// The most that one pattern's kernel used and cost on one processor.
#[derive(Debug)]
pub struct Figures {
    pub kernel: Item,
    /// The kernel's file.
    pub source: Arc<Source>,
    pub pattern: Option<String>,
    pub target: Target,
    pub usage: Usage,
    pub cost: Cost,
    /// For each figure that is not the same in all cases, the first that has its worst value, as rows name it.
    pub worst_cases: Vec<(Figure, String)>,
    /// How many probes the figures are from, and how many the pattern has.
    pub measured_probes: usize,
    pub probes: usize,
    /// `None` unless the values of some case were judged.
    pub is_proved: Option<bool>,
}

/// What one dispatch of a program cost with a pattern that took it, where the call asks for that.
#[derive(Debug)]
pub struct DispatchCost {
    /// As its row names it.
    pub dispatch: String,
    pub pattern: Item,
    /// The pattern's kernel and its file, unless it only configures.
    pub kernel: Option<(Item, Arc<Source>)>,
    pub target: Target,
    pub cost: Cost,
}

/// For which targets the work was done that depends on one.
#[derive(Debug, Default)]
pub struct TargetsVerified {
    pub processors: BTreeSet<String>,
    /// The files for which it could not be done, since they name none.
    pub untargeted_files: BTreeSet<String>,
}
