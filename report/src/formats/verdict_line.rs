//! A report's verdict in one line.

use crate::Report;
use std::collections::BTreeMap;
use ukembed_diagnostics::{Severity, plural};
use ukembed_verify::coverage::{Item, Status};

impl Report {
    /// One line, such as "13 files passed `lit` with IREE 3.14.0; 1 warning".
    pub fn summary(&self) -> String {
        let tally = |status| self.files_that_are(status).count();
        let (level, total) = (self.level, plural(self.files.len(), "file"));
        let mut text = match (tally(Status::Failed), tally(Status::Passed)) {
            _ if self.files.is_empty() && !self.rows.is_empty() => {
                format!("only programs were verified, at `{level}`")
            }
            _ if self.files.is_empty() => "no file was verified".into(),
            (0, passed) if passed == self.files.len() => format!("{total} passed `{level}`"),
            (0, passed) => format!("{passed} of {total} passed `{level}`"),
            (failed, _) => format!("{failed} of {total} failed `{level}`"),
        };
        if let Some(release) = &self.iree_release {
            text += &format!(" with IREE {release}");
        }
        if self.locked.is_some() {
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
        if self.errors_elsewhere > 0 {
            text +=
                &format!("; not shown: {} in other files", plural(self.errors_elsewhere, "error"));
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
