//! A report, and its verdict in one line.

use crate::coverage::{Figures, Item, Outcome, Row, Status};
use std::collections::BTreeMap;
use ukembed_catalog::{Diagnostic, Level, Severity, plural};

#[derive(Debug)]
pub struct Report {
    pub level: Level,
    /// `None` when there was nothing to verify, or the catalog could not be read.
    pub iree_release: Option<String>,
    /// In the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// Findings of rules that were allowed.
    pub(crate) allowed: Vec<Diagnostic>,
    /// Whether `ukembed.lock` stood in for the tools.
    pub(crate) locked: bool,
    /// For each file and test, the worst of its own outcome and those of its rows.
    pub(crate) files: BTreeMap<String, Outcome>,
    pub(crate) rows: Vec<Row>,
    /// From the `lower` level up.
    #[cfg_attr(
        not(feature = "cli"),
        expect(dead_code, reason = "only the command line shows them")
    )]
    pub(crate) figures: Vec<Figures>,
}

impl Report {
    /// The report of a catalog that failed before any file was verified.
    pub fn of_faults(level: Level, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            level,
            iree_release: None,
            diagnostics,
            allowed: Vec::new(),
            locked: false,
            files: BTreeMap::new(),
            rows: Vec::new(),
            figures: Vec::new(),
        }
    }

    /// Whether the build may go on. Some work may still be unchecked.
    pub fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    pub(crate) fn files_that_are(&self, status: Status) -> impl Iterator<Item = &str> {
        let files = self.files.iter().filter(move |(_, outcome)| outcome.status() == status);
        files.map(|(path, _)| path.as_str())
    }

    /// One line, such as "13 files passed `lit` with IREE 3.14.0; 1 warning".
    pub fn summary(&self) -> String {
        let tally = |status| self.files_that_are(status).count();
        let (level, total) = (self.level, plural(self.files.len(), "file"));
        let mut text = match (tally(Status::Failed), tally(Status::Passed)) {
            _ if self.files.is_empty() => "no file was verified".into(),
            (0, passed) if passed == self.files.len() => format!("{total} passed `{level}`"),
            (0, passed) => format!("{passed} of {total} passed `{level}`"),
            (failed, _) => format!("{failed} of {total} failed `{level}`"),
        };
        if let Some(release) = &self.iree_release {
            text += &format!(" with IREE {release}");
        }
        if self.locked {
            text += ", according to ukembed.lock";
        }
        let (reached, kernels) = self.kernels_that_reached_the_level();
        if reached < kernels {
            text += &format!(
                "; {reached} of {} reached `{level}` on every probe",
                plural(kernels, "kernel")
            );
        }
        for (count, noun) in [
            (tally(Status::Unchecked), "partly unchecked file"),
            (self.count(Severity::Error), "error"),
            (self.count(Severity::Warning), "warning"),
            (self.allowed.len(), "allowed finding"),
        ] {
            if count > 0 {
                text += &format!("; {}", plural(count, noun));
            }
        }
        text
    }

    /// How many did so in all their rows, and how many there are.
    fn kernels_that_reached_the_level(&self) -> (usize, usize) {
        let mut kernels: BTreeMap<&Item, bool> = BTreeMap::new();
        for row in &self.rows {
            if let Some(kernel) = &row.kernel {
                *kernels.entry(kernel).or_insert(true) &= row.reached == self.level;
            }
        }
        (kernels.values().filter(|has_reached| **has_reached).count(), kernels.len())
    }
}
