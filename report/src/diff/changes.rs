//! The result of a comparison.

use std::collections::HashMap;
use std::fmt::Display;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Section {
    Setting,
    NewErrors,
    LostCoverage,
    LostKernels,
    NewFindings,
    GoneFindings,
    GainedCoverage,
    GainedKernels,
    OtherOps,
    Shapes,
    Figures,
    Files,
    /// What one of the reports cannot show.
    Limits,
}

impl Section {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Setting => "Setting",
            Self::NewErrors => "New errors",
            Self::LostCoverage => "Lost coverage",
            Self::LostKernels => "Ops that lost their kernel",
            Self::NewFindings => "New findings",
            Self::GoneFindings => "Findings that are gone",
            Self::GainedCoverage => "Gained coverage",
            Self::GainedKernels => "Ops that gained a kernel",
            Self::OtherOps => "Other ops",
            Self::Shapes => "Patterns",
            Self::Figures => "Figures",
            Self::Files => "Files",
            Self::Limits => "Not compared",
        }
    }

    pub(super) fn is_regression(self) -> bool {
        matches!(self, Self::NewErrors | Self::LostCoverage | Self::LostKernels)
    }
}

/// One line, of the form "about on targets: what".
pub(super) struct Change {
    pub section: Section,
    pub about: String,
    pub targets: Vec<String>,
    pub what: String,
}

#[derive(Default)]
pub struct Diff {
    pub(super) changes: Vec<Change>,
    positions: HashMap<(Section, String, String), usize>,
}

impl Diff {
    /// Whether there is no new error, no lost coverage and no op that lost its kernel.
    pub fn passed(&self) -> bool {
        !self.changes.iter().any(|change| change.section.is_regression())
    }

    pub(super) fn add(&mut self, section: Section, what: String) {
        self.changes.push(Change { section, about: String::new(), targets: Vec::new(), what });
    }

    pub(super) fn add_if_changed<T: Display + Eq>(
        &mut self,
        to: Section,
        what: &str,
        old: T,
        new: T,
    ) {
        if old != new {
            self.add(to, format!("{what}: {old} -> {new}"));
        }
    }

    /// The same change on several targets is one line.
    pub(super) fn add_on(&mut self, section: Section, about: String, target: &str, what: String) {
        let key = (section, about.clone(), what.clone());
        let position = *self.positions.entry(key).or_insert(self.changes.len());
        if position == self.changes.len() {
            self.changes.push(Change { section, about, targets: Vec::new(), what });
        }
        let targets = &mut self.changes[position].targets;
        if !target.is_empty() && !targets.iter().any(|known| known == target) {
            targets.push(target.into());
        }
    }
}
