//! What a lock is worth to one build, and what it says of a selection.

use super::format::{LOCK, Lock};
use crate::{Catalog, Diagnostic, Level, Place, Policy, Result, Selection, Severity, Source, rule};
use std::path::PathBuf;
use std::sync::Arc;

/// The release of ukembed that a new lock names.
pub const UKEMBED: &str = env!("CARGO_PKG_VERSION");
pub const RENEW: &str = "`ukembed lock` verifies the catalog and renews it";

pub fn path_of_lock(catalog: &Catalog) -> PathBuf {
    catalog.root.join(LOCK)
}

pub fn note(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Note, rule::LOCK, message)
}

/// Each text is a sentence that names the lock, and says why it does not cover the build.
pub enum Standing {
    Absent(String),
    /// It cannot be read, or is about other files.
    Stale(String),
    /// It proves less than the build asks for. The flag of `ukembed lock` mends that.
    Weak {
        why: String,
        flag: String,
    },
    Covers(Box<Lock>),
}

impl Standing {
    pub fn of(catalog: &Catalog, policy: &Policy) -> Result<Self> {
        let path = path_of_lock(catalog);
        let because = |why: &str| format!("{} does not cover this build: {why}", path.display());
        let lock = match Lock::read(catalog)? {
            None => return Ok(Self::Absent(format!("there is no {}", path.display()))),
            Some(Err(fault)) => return Ok(Self::Stale(because(&fault.message))),
            Some(Ok(lock)) => lock,
        };
        if let Some(difference) = lock.contents.difference(catalog)? {
            return Ok(Self::Stale(because(&difference)));
        }
        Ok(match lock.weakness(&policy.demands) {
            Some((why, flag)) => Self::Weak { why: because(&why), flag },
            None => Self::Covers(lock.into()),
        })
    }
}

/// Files of which a lock does not say that they passed.
pub struct Unchecked<'a> {
    pub files: Vec<&'a Arc<Source>>,
    pub finding: Diagnostic,
    /// Whether the finding was allowed when the lock was written.
    pub was_allowed: bool,
}

/// The rules whose error ends the work on a kernel, each with the level that it belongs to.
const STOPS_WORK: [(&str, Level); 5] = [
    (rule::MISSING_FILE, Level::Check),
    (rule::MISSING_FUNCTION, Level::Check),
    (rule::LOWERING, Level::Lower),
    (rule::KERNEL_DROPPED, Level::Lower),
    (rule::STEP_LIMIT, Level::Run),
];

impl Lock {
    /// A note if another ukembed wrote it, or another IREE than `iree` verified its files.
    pub fn note_other_releases(&self, catalog: &Catalog, iree: Option<&str>) -> Option<Diagnostic> {
        let mut differences = Vec::new();
        if self.ukembed != UKEMBED {
            differences.push(format!("by ukembed {}, and this is {UKEMBED}", self.ukembed));
        } else if self.is_format_1() {
            differences.push("by an earlier ukembed, which checked less".into());
        }
        if let Some(iree) = iree.filter(|iree| *iree != self.iree) {
            differences.push(format!("with IREE {}, and the one at hand is {iree}", self.iree));
        }
        if differences.is_empty() {
            return None;
        }
        let (path, differences) = (path_of_lock(catalog), differences.join("; and "));
        Some(note(format!("{} was written {differences}", path.display())).help(RENEW))
    }

    /// Every other file of `selection` passed.
    pub fn unchecked_in<'a>(
        &self,
        selection: &Selection<'a>,
        policy: &mut Policy,
    ) -> Vec<Unchecked<'a>> {
        let mut all = Vec::new();
        if self.is_format_1() {
            all.extend(self.hidden_by_an_allowance(selection, policy));
        }
        let programs = selection.catalog.manifest.programs.first();
        if let Some(programs) = programs.filter(|_| policy.demands.level >= Level::Lower)
            && !self.has_compiled_programs
        {
            let message = format!("these programs were not compiled when {LOCK} was written");
            let finding = Diagnostic::warning(rule::UNCHECKED, message).at(programs.place.clone());
            all.push(Unchecked {
                files: Vec::new(),
                finding: finding.help(RENEW),
                was_allowed: false,
            });
        }
        for source in selection.sources() {
            if self.unchecked.contains(&source.path) {
                let message = format!("{} was partly unchecked when it was locked", source.path);
                let warning = Diagnostic::warning(rule::UNCHECKED, message).at(Place::file(source));
                let finding = warning.help("`ukembed verify --coverage` says what");
                all.push(Unchecked {
                    files: vec![source],
                    finding,
                    was_allowed: self.warnings == 0,
                });
            }
        }
        all
    }

    /// Format 1 records a file as passed even if an allowed error ended the work on it.
    fn hidden_by_an_allowance<'a>(
        &self,
        selection: &Selection<'a>,
        policy: &mut Policy,
    ) -> Option<Unchecked<'a>> {
        let mut files = Vec::new();
        for file in selection.files() {
            policy.read_comments(&file.source);
            files.push(&file.source);
        }
        let is_allowed = |id| self.allow.contains(id) || policy.is_allowed_by_a_comment(id);
        let level = policy.demands.level;
        let (id, _) = STOPS_WORK.into_iter().find(|(id, from)| level >= *from && is_allowed(id))?;
        let message = format!("{LOCK} does not say what was left undone where `{id}` is allowed");
        let finding = Diagnostic::new(Severity::Note, rule::UNCHECKED, message).help(RENEW);
        Some(Unchecked { files, finding, was_allowed: false })
    }
}
