//! The outcome of a verification.

use crate::Level;
use std::collections::BTreeSet;
use ukembed_catalog::{Diagnostic, Severity, Target, join, plural};
use ukembed_iree::Usage;

/// The rule of every warning that something could not be checked.
pub(crate) const UNCHECKED: &str = "unchecked";

#[derive(Debug)]
pub struct Report {
    pub level: Level,
    /// `None` when there was nothing to verify, or the catalog could not be read.
    pub iree_release: Option<String>,
    /// Whether `ukembed.lock` stood in for the tools.
    pub locked: bool,
    /// The paths of the files and tests that it covers, sorted.
    pub files: Vec<String>,
    /// In the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// Findings of rules that were allowed.
    pub allowed: Vec<Diagnostic>,
    /// From the `lower` level up.
    pub kernels: Vec<KernelUsage>,
}

/// The most that one pattern's kernel used on one processor, over its probes.
#[derive(Debug)]
pub struct KernelUsage {
    pub kernel: String,
    pub file: String,
    pub pattern: Option<String>,
    pub target: Target,
    pub usage: Usage,
}

/// What a report says of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    Failed,
    Unchecked,
}

impl Report {
    /// The report of a catalog that failed before any file was verified.
    pub fn of_faults(level: Level, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            level,
            iree_release: None,
            locked: false,
            files: Vec::new(),
            diagnostics,
            allowed: Vec::new(),
            kernels: Vec::new(),
        }
    }

    pub fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// Each file with its verdict. Allowing `unchecked` quiets the warning, and passes nothing.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = (&str, Verdict)> {
        let failed: BTreeSet<_> =
            self.diagnostics.iter().filter(|d| d.is_error()).filter_map(path_of).collect();
        let findings = self.diagnostics.iter().chain(&self.allowed);
        let unchecked: BTreeSet<_> =
            findings.filter(|d| d.rule == UNCHECKED).filter_map(path_of).collect();
        self.files.iter().map(move |path| match path.as_str() {
            path if failed.contains(path) => (path, Verdict::Failed),
            path if unchecked.contains(path) => (path, Verdict::Unchecked),
            path => (path, Verdict::Passed),
        })
    }

    /// What the kernels use, in columns. Empty below the `lower` level.
    pub fn table(&self) -> String {
        let heading = [
            "kernel",
            "target",
            "VGPRs",
            "SGPRs",
            "spills",
            "scratch",
            "LDS",
            "matrix instructions",
        ]
        .map(String::from);
        let row = |KernelUsage { kernel, target, usage, .. }: &KernelUsage| {
            let matrix = join(
                usage.matrix_instructions.iter().map(|(name, count)| format!("{count} {name}")),
            );
            let [a, b, c, d, e] = [
                usage.vector_registers,
                usage.scalar_registers,
                usage.spills,
                usage.scratch,
                usage.workgroup_memory,
            ]
            .map(|n| n.to_string());
            [kernel.clone(), target.to_string(), a, b, c, d, e, matrix]
        };
        let rows: Vec<_> = [heading]
            .into_iter()
            .filter(|_| !self.kernels.is_empty())
            .chain(self.kernels.iter().map(row))
            .collect();
        let cell = |(column, text): (usize, &String)| {
            let width = rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
            if (2..7).contains(&column) {
                format!("{text:>width$}  ")
            } else {
                format!("{text:width$}  ")
            }
        };
        rows.iter()
            .map(|row| {
                row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned() + "\n"
            })
            .collect()
    }

    /// One line, such as "13 files passed `lit` with IREE 3.14.0; 1 warning".
    pub fn summary(&self) -> String {
        let tally = |wanted| self.verdicts().filter(|(_, verdict)| *verdict == wanted).count();
        let (level, total) = (self.level, plural(self.files.len(), "file"));
        let mut text = match (tally(Verdict::Failed), tally(Verdict::Passed)) {
            _ if self.files.is_empty() => "no file was verified".into(),
            (0, passed) if passed == self.files.len() => format!("{total} passed `{level}`"),
            (0, passed) => format!("{passed} of {total} passed `{level}`"),
            (failed, _) => format!("{failed} of {total} failed `{level}`"),
        };
        text.extend(self.iree_release.iter().map(|release| format!(" with IREE {release}")));
        text.extend(self.locked.then_some(", according to ukembed.lock"));
        let counts = [
            (tally(Verdict::Unchecked), "partly unchecked file"),
            (self.count(Severity::Error), "error"),
            (self.count(Severity::Warning), "warning"),
            (self.allowed.len(), "allowed finding"),
        ];
        text.extend(
            counts
                .iter()
                .filter(|(n, _)| *n > 0)
                .map(|(n, noun)| format!("; {}", plural(*n, noun))),
        );
        text
    }
}

pub(crate) fn path_of(diagnostic: &Diagnostic) -> Option<&str> {
    diagnostic.place.as_ref().map(|place| place.source.path.as_str())
}
