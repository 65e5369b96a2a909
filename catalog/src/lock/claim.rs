//! What a lock that matches a catalog says of one selection: only the work that it records.

use super::format::{LOCK, Lock};
use super::standing::{RENEW, note, path_of_lock};
use crate::named_files::objects;
use crate::{Level, Policy, Selection};
use std::path::Path;
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Place, Rule, Severity, Source, Target, join};

/// The rules whose error ends the work on a kernel, each with the level that it belongs to.
const STOPS_WORK: [(Rule, Level); 5] = [
    (Rule::MissingFile, Level::Check),
    (Rule::MissingFunction, Level::Check),
    (Rule::Lowering, Level::Lower),
    (Rule::KernelDropped, Level::Lower),
    (Rule::StepLimit, Level::Run),
];

pub struct Claim<'a> {
    pub lock: Lock,
    /// The build's level, or as much of it as the lock records.
    pub level: Level,
    /// Every other selected file passed `level`.
    pub unchecked: Vec<Unchecked<'a>>,
    /// The build's targets that get a pattern which was never verified for them.
    pub(super) unverified_targets: Vec<Target>,
    /// What lies beyond `level`.
    pub remarks: Vec<Diagnostic>,
    /// The last level that every embedded file passed.
    pub passed: Option<Level>,
    /// Whether IREE could add nothing to it.
    pub is_whole: bool,
}

/// Files of which a lock does not say that they passed.
pub struct Unchecked<'a> {
    pub files: Vec<&'a Arc<Source>>,
    /// The first level that they did not finish.
    pub undone: Level,
    pub finding: Diagnostic,
    /// Whether the finding was allowed when the lock was written.
    pub was_allowed: bool,
}

impl<'a> Unchecked<'a> {
    fn new(files: Vec<&'a Arc<Source>>, undone: Level, finding: Diagnostic) -> Self {
        Self { files, undone, finding, was_allowed: false }
    }
}

impl<'a> Claim<'a> {
    pub(super) fn new(lock: Lock, selection: &Selection<'a>, policy: &mut Policy) -> Self {
        let locked = Level::named(&lock.level).unwrap_or(Level::Lit);
        let mut claim = Self {
            lock,
            level: policy.level.min(locked),
            unchecked: Vec::new(),
            unverified_targets: Vec::new(),
            remarks: selection.catalog.manifest.budgets_beyond(locked),
            passed: None,
            is_whole: false,
        };
        if locked < policy.level {
            claim.remarks.insert(0, weaker_level(selection, locked));
        }
        claim.add_targets(selection);
        claim.add_recorded_files(selection);
        claim.add_what_earlier_formats_omit(selection, policy);
        claim.unchecked.retain(|unchecked| unchecked.undone <= claim.level);

        // A test that was skipped would be skipped again, and is in no table.
        let is_test =
            |source: &&Arc<Source>| selection.tests.iter().any(|it| it.source.path == source.path);
        claim.passed = Some(claim.level);
        for unchecked in &claim.unchecked {
            if unchecked.files.is_empty() || !unchecked.files.iter().all(is_test) {
                claim.passed = claim.passed.min(unchecked.undone.previous());
            }
        }
        claim.is_whole = claim.passed == Some(policy.level);
        claim
    }

    /// A lock is made for the catalog's own targets. A build can ask for others.
    fn add_targets(&mut self, selection: &Selection<'a>) {
        let own = selection.catalog.own_targets();
        // The earlier formats were made only for those that paths name.
        let locked =
            if self.lock.version >= 3 { own.clone() } else { selection.catalog.named_targets() };
        for view in &selection.views {
            let Some(target) = view.target.as_ref().filter(|it| !locked.contains(it)) else {
                continue;
            };
            let files: Vec<_> =
                view.files.iter().map(|id| &selection.catalog.files[*id].source).collect();
            match view.chain.iter().find(|fallback| own.contains(fallback)) {
                Some(fallback)
                    if !locked.contains(fallback)
                        || self.has_processor_of(fallback) && !self.has_processor_of(target) =>
                {
                    let message = format!("{target} was not checked when {LOCK} was written");
                    let mut warning =
                        Diagnostic::warning(Rule::Unchecked, message).targets([target.clone()]);
                    if locked.contains(fallback) {
                        warning =
                            warning.note(format!("IREE {} does not know {target}", self.lock.iree));
                    }
                    self.unchecked.push(Unchecked::new(files, Level::Check, warning));
                }
                None if files.iter().any(|it| self.is_untargeted(it)) => {
                    self.unverified_targets.push(target.clone())
                }
                _ => {}
            }
        }
        if !self.unverified_targets.is_empty() && self.level > Level::Lit {
            self.level = Level::Lit;
            let targets = join(&self.unverified_targets);
            let message = format!("patterns that name no target were not verified for {targets}");
            let warning = Diagnostic::warning(Rule::Unchecked, message)
                .targets(self.unverified_targets.clone())
                .help(
                    "name their targets in their paths and run `ukembed lock`, or build with IREE",
                );
            self.remarks.push(warning);
        }
    }

    fn has_processor_of(&self, target: &Target) -> bool {
        target.processors().iter().any(|it| self.lock.processors.contains(&it.to_string()))
    }

    /// The earlier formats say only that it was unchecked.
    fn is_untargeted(&self, source: &Source) -> bool {
        let files =
            if self.lock.version >= 3 { &self.lock.untargeted } else { &self.lock.unchecked };
        files.contains(&source.path)
    }

    fn add_recorded_files(&mut self, selection: &Selection<'a>) {
        for source in selection.sources() {
            if self.lock.unchecked.contains(&source.path) {
                let message = format!("{} was partly unchecked when it was locked", source.path);
                let warning = Diagnostic::warning(Rule::Unchecked, message).at(Place::file(source));
                self.unchecked.push(Unchecked {
                    files: vec![source],
                    undone: self.lock.first_undone(&source.path),
                    finding: warning.help("`ukembed verify --coverage` says what"),
                    was_allowed: self.lock.warnings == 0,
                });
            }
        }
    }

    fn add_what_earlier_formats_omit(&mut self, selection: &Selection<'a>, policy: &mut Policy) {
        if self.lock.version == 1 {
            self.unchecked.extend(hidden_by_an_allowance(&self.lock, selection, policy));
        }
        if let Some(programs) = selection.catalog.manifest.programs.first()
            && !self.lock.has_compiled_programs
        {
            let message = format!("these programs were not compiled when {LOCK} was written");
            let warning = Diagnostic::warning(Rule::Unchecked, message).at(programs.place.clone());
            self.unchecked.push(Unchecked::new(Vec::new(), Level::Lower, warning.help(RENEW)));
        }
        if self.lock.version >= 3 {
            return;
        }
        for source in selection.sources() {
            let undone = if self.lock.version == 2 && !self.lock.contents.has_reads_of(source) {
                Level::Lit
            } else if objects(&source.text()).iter().any(|path| Path::new(path).is_file()) {
                Level::Lower
            } else {
                continue;
            };
            let message = format!("{LOCK} does not cover a file that {} names", source.path);
            let finding = note(message).at(Place::file(source)).help(RENEW);
            self.unchecked.push(Unchecked::new(vec![source], undone, finding));
        }
    }
}

fn weaker_level(selection: &Selection<'_>, locked: Level) -> Diagnostic {
    let undone = if locked < Level::Lower { "compiled or run" } else { "run" };
    let path = path_of_lock(selection.catalog);
    let message =
        format!("{} records the level `{locked}`, so no kernel was {undone}", path.display());
    note(message).help(format!("with IREE, {RENEW}; or name the `level` in ukembed.toml"))
}

/// Format 1 records a file as passed even if an allowed error ended the work on it.
fn hidden_by_an_allowance<'a>(
    lock: &Lock,
    selection: &Selection<'a>,
    policy: &mut Policy,
) -> Option<Unchecked<'a>> {
    let mut files = Vec::new();
    for file in selection.files() {
        policy.read_comments(&file.source);
        files.push(&file.source);
    }
    let is_allowed =
        |rule: Rule| lock.allow.contains(&rule.to_string()) || policy.is_allowed_by_a_comment(rule);
    let (rule, undone) = STOPS_WORK.into_iter().find(|(rule, _)| is_allowed(*rule))?;
    let message = format!("{LOCK} does not say what was left undone where `{rule}` is allowed");
    let finding = Diagnostic::new(Severity::Note, Rule::Unchecked, message).help(RENEW);
    Some(Unchecked::new(files, undone, finding))
}
