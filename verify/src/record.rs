//! What the stages have done and found so far.

use crate::check::{Fit, Subject};
use crate::coverage::{Outcome, Status};
use crate::options::Options;
use crate::scope::Scope;
use crate::verification::Verification;
use std::collections::HashSet;
use ukembed_catalog::{Level, Policy, Selection};
use ukembed_diagnostics::{Diagnostic, Result, Rule, Source};

pub struct Record {
    pub policy: Policy,
    pub scope: Scope,
    /// So far, its files say only how parsing them and running their RUN lines ended.
    pub verification: Verification,
    /// The files on which no work has ended yet.
    untouched: HashSet<String>,
    /// The policy is applied to these at the end.
    findings: Vec<Diagnostic>,
}

impl Record {
    /// It starts with what reading the catalog and selecting from it found.
    pub fn new(selection: &Selection<'_>, options: &Options) -> Result<Self> {
        let mut record = Self {
            policy: options.policy(&selection.catalog.manifest)?,
            scope: Scope::new(selection.catalog, &options.only)?,
            verification: Verification::default(),
            untouched: HashSet::new(),
            findings: Vec::new(),
        };
        for source in selection.sources().into_iter().filter(|it| record.scope.holds(it)) {
            let outcome = Outcome::Unchecked("it was not verified".into());
            record.verification.files.insert(source.path.clone(), outcome);
            record.untouched.insert(source.path.clone());
        }
        record.add_all(record.policy.findings_about(selection)?);
        Ok(record)
    }

    pub fn has_no_files(&self) -> bool {
        self.scope.paths().map_or(self.verification.files.is_empty(), <[String]>::is_empty)
    }

    /// Drops what was found so far about other files. `subjects` are those that the scope concerns.
    pub fn keep_to_scope(&mut self, subjects: &[&Subject<'_, '_>]) {
        if self.scope.paths().is_none() {
            return;
        }
        let patterns = Vec::from_iter(subjects.iter().filter_map(|it| Some(it.pattern?.start())));
        let outcomes = Vec::from_iter(subjects.iter().map(|subject| subject.row().outcome));
        for finding in std::mem::take(&mut self.findings) {
            let outcome = Outcome::of(&finding, &self.policy);
            let is_a_rows_reason = outcome.reason().is_some()
                && outcomes.iter().any(|it| it.reason() == outcome.reason());
            if is_a_rows_reason || self.scope.keeps(&finding, &patterns) {
                self.findings.push(finding);
            } else if self.policy.fails(&finding) {
                self.verification.errors_elsewhere += 1;
            }
        }
        for subject in subjects {
            if let Some(file) = self.scope.file_that_lacks_kernel(subject).cloned() {
                self.finish_file(&file, Level::Check, &subject.row().outcome);
            }
        }
    }

    /// Returns what the finding makes of the work that it is about. One about no place is kept once.
    pub fn add(&mut self, finding: Diagnostic) -> Outcome {
        let outcome = Outcome::of(&finding, &self.policy);
        let is_same = |it: &Diagnostic| {
            it.place.is_none() && (it.rule, &it.message) == (finding.rule, &finding.message)
        };
        if finding.place.is_some() || !self.findings.iter().any(is_same) {
            self.findings.push(finding);
        }
        outcome
    }

    /// Returns the worst that they make of it.
    pub fn add_all(&mut self, findings: impl IntoIterator<Item = Diagnostic>) -> Outcome {
        let mut worst = Outcome::Passed;
        for finding in findings {
            worst.worsen(&self.add(finding));
        }
        worst
    }

    pub fn add_target_of(&mut self, subject: &Subject<'_, '_>) {
        match (&subject.target, subject.fit) {
            (Some(processor), Fit::Checked) => {
                self.verification.targets.processors.insert(processor.to_string());
            }
            (None, Fit::Unchecked) => {
                let row = subject.row();
                let files = row.pattern.into_iter().chain(row.kernel).map(|item| item.file);
                self.verification.targets.untargeted_files.extend(files);
            }
            _ => {}
        }
    }

    /// Passes on what was found so far, before work that takes long.
    pub fn announce(&mut self, options: &Options) {
        self.sort_findings();
        options.announce(&self.findings, &self.policy);
    }

    /// The order in which rules ran shows nowhere.
    fn sort_findings(&mut self) {
        self.findings.sort_by_cached_key(|finding| {
            let place =
                finding.place.as_ref().map(|at| (at.source.path.clone(), at.line, at.column));
            (finding.rule != Rule::OtherRelease, place, finding.rule.id())
        });
    }

    /// Notes how some work of `level` on a file as a whole ended. A file with none is not passed.
    pub fn finish_file(&mut self, source: &Source, level: Level, outcome: &Outcome) {
        if outcome.status() == Status::Unchecked {
            self.verification.leave_undone(&source.path, level);
        }
        let Some(so_far) = self.verification.files.get_mut(&source.path) else { return };
        if self.untouched.remove(&source.path) {
            *so_far = Outcome::Passed;
        }
        so_far.worsen(outcome);
    }

    pub fn into_verification(mut self, iree_release: Option<String>) -> Verification {
        self.sort_findings();
        let Self { policy, scope, mut verification, untouched, findings } = self;
        let rows = std::mem::take(&mut verification.rows);
        for row in &rows {
            for item in row.pattern.iter().chain(&row.kernel) {
                verification.worsen(&item.file, &row.outcome);
                if row.outcome.status() == Status::Unchecked {
                    verification.leave_undone(&item.file, row.first_undone());
                }
            }
        }
        for path in untouched {
            verification.leave_undone(&path, Level::Lit);
        }
        for finding in findings {
            if policy.allows(&finding) {
                verification.allowed.push(finding);
                continue;
            }
            let finding = policy.as_shown(finding);
            if finding.is_error() {
                // Of a part of the catalog, a file can be just the other end of an error.
                let ends = if scope.paths().is_some() { &finding.related[..] } else { &[] };
                let failed = Outcome::Failed(finding.message.clone());
                for place in finding.place.iter().chain(ends.iter().map(|(place, _)| place)) {
                    verification.worsen(&place.source.path, &failed);
                }
            }
            verification.diagnostics.push(finding);
        }
        let only = scope.paths().map(Vec::from);
        Verification { level: policy.level, iree_release, rows, only, ..verification }
    }
}
