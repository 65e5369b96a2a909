//! What a lock is worth to one build.

use super::claim::Claim;
use super::format::{LOCK, Lock};
use crate::{Catalog, Level, Policy, Selection};
use std::path::PathBuf;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Severity, join};

/// The release of ukembed that a new lock names.
pub const UKEMBED: &str = env!("CARGO_PKG_VERSION");
pub const RENEW: &str = "`ukembed lock` verifies the catalog and renews it";

pub fn path_of_lock(catalog: &Catalog) -> PathBuf {
    catalog.root.join(LOCK)
}

pub fn note(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Note, Rule::Lock, message)
}

/// Each text is a sentence that names the lock, and says why it does not cover the build.
pub enum Standing<'a> {
    Absent(String),
    /// It cannot be read, or is about other files.
    Stale(String),
    /// It proves less than the build asks for.
    Weak {
        why: String,
        /// The flag of `ukembed lock` that mends that, if one does.
        flag: Option<String>,
    },
    /// A build that cannot verify may go by it.
    Covers(Box<Claim<'a>>),
}

impl<'a> Standing<'a> {
    pub fn of(selection: &Selection<'a>, policy: &mut Policy) -> Result<Self> {
        let catalog = selection.catalog;
        let path = path_of_lock(catalog);
        let because = |why: &str| format!("{} does not cover this build: {why}", path.display());
        let lock = match Lock::read(catalog)? {
            None => return Ok(Self::Absent(format!("there is no {}", path.display()))),
            Some(Err(fault)) => return Ok(Self::Stale(because(&fault.message))),
            Some(Ok(lock)) => lock,
        };
        if let Some(difference) = lock.contents.difference(catalog, lock.version >= 2)? {
            return Ok(Self::Stale(because(&difference)));
        }
        if let Some((why, flag)) = lock.weakness(policy) {
            return Ok(Self::Weak { why: because(&why), flag: Some(flag) });
        }
        let claim = Claim::new(lock, selection, policy);
        if let Some(level) = policy.demands.level.filter(|level| claim.level < *level) {
            let targets = join(&claim.unverified_targets);
            let why = format!(
                "it has patterns that name no target, which were not verified for {targets}, and this build asks for `{level}`"
            );
            return Ok(Self::Weak { why: because(&why), flag: None });
        }
        Ok(Self::Covers(claim.into()))
    }
}

impl Lock {
    /// Why it proves less than a build asks for, if it does, and the flag that mends that. Where
    /// nothing names a level, `check` is enough.
    fn weakness(&self, policy: &Policy) -> Option<(String, String)> {
        let demands = &policy.demands;
        let least = demands.level.unwrap_or(Level::Check);
        if Level::named(&self.level).is_none_or(|locked| locked < least) {
            let why = format!(
                "it records the level `{}`, and this build asks for `{}`",
                self.level, policy.level
            );
            return Some((why, format!("--level={}", policy.level)));
        }
        let is_allowed = |id: &str| policy.allowed.iter().any(|rule| rule.id() == id);
        if let Some(rule) = self.allow.iter().find(|id| !is_allowed(id)) {
            let why = format!("it allows `{rule}`, and this build does not");
            return Some((why, format!("--allow={}", join(&policy.allowed).replace(' ', ""))));
        }
        if demands.deny_warnings && self.warnings > 0 {
            let why = "it passed with warnings, and this build denies them";
            return Some((why.into(), "--deny-warnings".into()));
        }
        None
    }

    /// A note if another ukembed wrote it, or another IREE than `iree` verified its files.
    pub fn note_other_releases(&self, catalog: &Catalog, iree: Option<&str>) -> Option<Diagnostic> {
        let mut differences = Vec::new();
        if self.version == 1 {
            differences.push("by an earlier ukembed, which checked less".into());
        } else if self.ukembed != UKEMBED {
            differences.push(format!("by ukembed {}, and this is {UKEMBED}", self.ukembed));
        }
        if let Some(iree) = iree.filter(|iree| *iree != self.iree) {
            differences.push(format!("with IREE {}, and the one at hand is {iree}", self.iree));
        }
        if differences.is_empty() {
            return None;
        }
        let path = path_of_lock(catalog);
        let message = format!("{} was written {}", path.display(), differences.join("; and "));
        Some(note(message).help(RENEW))
    }
}
