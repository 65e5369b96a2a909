//! The verdict of a build that has a lock and no verifier.

use super::standing::Standing;
use crate::{Catalog, Demands, Level, Policy, Selection};
use ukembed_diagnostics::{Diagnostic, Error, Result, Rule};

pub struct Verdict {
    /// The release that verified the files.
    pub iree: String,
    /// The last level that every embedded file passed.
    pub passed: Option<Level>,
    /// Those to show. None is an error.
    pub findings: Vec<Diagnostic>,
}

/// It fails unless the lock covers the build.
pub fn sole_verdict(selection: &Selection<'_>, demands: &Demands) -> Result<Verdict> {
    let catalog = selection.catalog;
    let mut policy = Policy::new(demands, &catalog.manifest, Level::Run)?;
    let claim = match Standing::of(selection, &mut policy)? {
        Standing::Covers(claim) => *claim,
        Standing::Absent(why) => return Err(refusal(why, remedy(catalog, &first_flags(demands)))),
        // A renewal keeps the lock's allowances.
        Standing::Stale(why) => return Err(refusal(why, remedy(catalog, &level_flag(demands)))),
        Standing::Weak { why, flag } => {
            let remedy = match flag {
                Some(flag) => remedy(catalog, &format!(" {flag}")),
                None => format!("name their targets in their paths, and {}", remedy(catalog, "")),
            };
            let or = "; or ask for less, with `level`, `allow` or `deny_warnings` in build.rs";
            return Err(refusal(why, remedy + or));
        }
    };
    let mut findings = policy.findings_about(selection)?;
    findings.extend(claim.lock.note_other_releases(catalog, None));
    findings.extend(claim.remarks);
    for unchecked in claim.unchecked {
        if !unchecked.was_allowed {
            findings.push(unchecked.finding);
        }
    }
    let mut shown = Vec::new();
    for finding in findings {
        if !policy.allows(&finding) {
            shown.push(policy.as_shown(finding));
        }
    }
    if shown.iter().any(Diagnostic::is_error) {
        return Err(Error::Faults(shown));
    }
    Ok(Verdict { iree: claim.lock.iree, passed: claim.passed, findings: shown })
}

fn refusal(why: String, help: String) -> Error {
    Diagnostic::error(Rule::Lock, why).help(help).into()
}

fn remedy(catalog: &Catalog, flags: &str) -> String {
    let files = if catalog.is_listed() {
        ", with a `--file` for each file that build.rs lists"
    } else {
        ""
    };
    format!("run `ukembed lock {}{flags}`{files}", catalog.root.display())
}

fn level_flag(demands: &Demands) -> String {
    demands.level.map(|level| format!(" --level={level}")).unwrap_or_default()
}

fn first_flags(demands: &Demands) -> String {
    let mut flags = level_flag(demands);
    for rule in &demands.allow {
        flags += &format!(" --allow={rule}");
    }
    flags
}
