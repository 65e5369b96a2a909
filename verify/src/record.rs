//! What the stages have done and found so far.

use crate::coverage::{Figures, Outcome, Row};
use crate::options::Options;
use crate::policy::Policy;
use crate::report::Report;
use crate::rule;
use std::collections::BTreeMap;
use std::sync::Arc;
use ukembed_catalog::{Diagnostic, Level, Place, Result, Selection, Severity, Source};

pub(crate) struct Record {
    pub policy: Policy,
    level: Level,
    /// For each file that is to be verified, how parsing it and running its RUN lines ended.
    files: BTreeMap<String, Option<Outcome>>,
    pub rows: Vec<Row>,
    pub figures: Vec<Figures>,
    findings: Vec<Diagnostic>,
    allowed: Vec<Diagnostic>,
}

/// The selected tests, less the files that tests only read.
pub(crate) fn tests<'a>(selection: &Selection<'a>) -> impl Iterator<Item = &'a Arc<Source>> {
    selection.tests.iter().map(|test| &test.source).filter(|source| !is_input(&source.path))
}

/// Whether `path` is in an `Inputs` folder, where by LLVM's custom tests keep what they read.
pub(crate) fn is_input(path: &str) -> bool {
    path.split('/').any(|part| part == "Inputs")
}

/// Every file that a report on `selection` covers.
pub(crate) fn sources<'a>(selection: &Selection<'a>) -> impl Iterator<Item = &'a Arc<Source>> {
    selection.files().map(|file| &file.source).chain(tests(selection))
}

fn not_compiled(programs: &Place) -> Diagnostic {
    let message =
        "these programs were not compiled: this ukembed makes its probes from patterns only";
    Diagnostic::warning(rule::UNCHECKED, message).at(programs.clone())
}

impl Record {
    /// It starts with what reading the catalog and selecting from it found.
    pub(crate) fn new(selection: &Selection<'_>, options: &Options) -> Result<Self> {
        let mut record = Self {
            policy: Policy::new(options, &selection.catalog.manifest)?,
            level: options.level,
            files: sources(selection).map(|source| (source.path.clone(), None)).collect(),
            rows: Vec::new(),
            figures: Vec::new(),
            findings: Vec::new(),
            allowed: Vec::new(),
        };
        let severity = if options.require_targets { Severity::Error } else { Severity::Warning };
        record.add_all(
            selection.catalog.warnings.iter().cloned().chain(selection.unserved(severity)),
        );
        if options.level >= Level::Lower {
            record.add_all(selection.catalog.manifest.programs.iter().map(not_compiled));
        }
        Ok(record)
    }

    pub(crate) fn has_no_files(&self) -> bool {
        self.files.is_empty()
    }

    /// Returns what the finding makes of the work that it is about.
    pub(crate) fn add(&mut self, finding: Diagnostic) -> Outcome {
        let outcome = self.policy.judge(&finding);
        self.findings.push(finding);
        outcome
    }

    /// Returns the worst that they make of it.
    pub(crate) fn add_all(&mut self, findings: impl IntoIterator<Item = Diagnostic>) -> Outcome {
        let mut worst = Outcome::Passed;
        for finding in findings {
            worst.worsen(&self.add(finding));
        }
        worst
    }

    /// Adds a finding that was allowed when the lock was written.
    pub(crate) fn add_allowed(&mut self, finding: Diagnostic) {
        self.allowed.push(finding);
    }

    /// Notes how some work on a file as a whole ended. A file with none is not passed.
    pub(crate) fn finish_file(&mut self, source: &Source, outcome: &Outcome) {
        if let Some(so_far) = self.files.get_mut(&source.path) {
            so_far.get_or_insert(Outcome::Passed).worsen(outcome);
        }
    }

    pub(crate) fn into_report(self, iree_release: Option<String>) -> Report {
        let Self { policy, level, files, rows, figures, mut findings, mut allowed } = self;
        let not_verified = || Outcome::Unchecked("it was not verified".into());
        let mut files: BTreeMap<_, _> = files
            .into_iter()
            .map(|(path, done)| (path, done.unwrap_or_else(not_verified)))
            .collect();
        let mut worsen = |path: &str, outcome: &Outcome| {
            if let Some(so_far) = files.get_mut(path) {
                so_far.worsen(outcome);
            }
        };
        for row in &rows {
            row.pattern.iter().chain(&row.kernel).for_each(|item| worsen(&item.file, &row.outcome));
        }

        // The order in which rules ran shows nowhere.
        findings.sort_by_cached_key(|finding| {
            (
                finding.place.as_ref().map(|at| (at.source.path.clone(), at.line, at.column)),
                finding.rule,
            )
        });
        let mut diagnostics = Vec::new();
        for mut finding in findings {
            if policy.allows(&finding) {
                allowed.push(finding);
                continue;
            }
            if policy.deny_warnings && finding.severity == Severity::Warning {
                finding.severity = Severity::Error;
                finding.notes.push("this is a warning, and warnings are denied".into());
            }
            if finding.is_error()
                && let Some(place) = &finding.place
            {
                worsen(&place.source.path, &Outcome::Failed(finding.message.clone()));
            }
            diagnostics.push(finding);
        }
        Report { level, iree_release, locked: false, files, rows, figures, diagnostics, allowed }
    }
}
