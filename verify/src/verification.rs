//! A report: the status of each file, and all that was found.

use crate::coverage::{DispatchCost, Figures, Outcome, Row, Status, TargetsVerified};
use std::collections::BTreeMap;
use ukembed_catalog::{Level, Selection};
use ukembed_diagnostics::{Diagnostic, Severity};

#[derive(Debug, Default)]
pub struct Verification {
    pub level: Level,
    /// `None` when there was nothing to verify, or the catalog could not be read.
    pub iree_release: Option<String>,
    /// In the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// Findings of rules that were allowed.
    pub allowed: Vec<Diagnostic>,
    /// If `ukembed.lock` stood in for the tools, the last level that it has every embedded file pass.
    pub locked: Option<Option<Level>>,
    /// For each file that is partly unchecked, the first level that it did not finish.
    pub undone: BTreeMap<String, Level>,
    pub targets: TargetsVerified,
    /// For each file and test, the worst of its own outcome and those of its rows.
    pub files: BTreeMap<String, Outcome>,
    pub rows: Vec<Row>,
    /// From the `lower` level up.
    pub figures: Vec<Figures>,
    pub dispatch_costs: Vec<DispatchCost>,
    /// The files that it is about, unless that is all of them.
    pub only: Option<Vec<String>>,
    /// How many errors were found that do not concern those.
    pub errors_elsewhere: usize,
}

impl Verification {
    /// The report of a catalog that failed before any file was verified.
    pub fn of_faults(level: Level, diagnostics: Vec<Diagnostic>) -> Self {
        Self { level, diagnostics, ..Self::default() }
    }

    pub(crate) fn leave_undone(&mut self, path: &str, level: Level) {
        let first = self.undone.entry(path.into()).or_insert(level);
        *first = level.min(*first);
    }

    pub(crate) fn worsen(&mut self, path: &str, outcome: &Outcome) {
        if let Some(so_far) = self.files.get_mut(path) {
            so_far.worsen(outcome);
        }
    }

    /// Whether the build may go on. Some work may still be unchecked.
    pub fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }

    /// The last level that every file of the table passed, if there is one.
    pub fn level_passed(&self, selection: &Selection<'_>) -> Option<Level> {
        let undone = selection.files().filter_map(|file| self.undone.get(file.path())).min();
        self.locked.unwrap_or(undone.map_or(Some(self.level), |level| level.previous()))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    pub fn files_that_are(&self, status: Status) -> impl Iterator<Item = &str> {
        let files = self.files.iter().filter(move |(_, outcome)| outcome.status() == status);
        files.map(|(path, _)| path.as_str())
    }
}
