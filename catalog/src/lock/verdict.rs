//! The verdict of a build that has a lock and no verifier.

use super::standing::Standing;
use crate::{Catalog, Demands, Diagnostic, Error, Level, Policy, Result, Selection, rule};

/// The IREE release that verified `selection`, and the findings to show. It fails unless the lock
/// covers the build and none of those is an error.
pub fn sole_verdict(
    selection: &Selection<'_>,
    demands: &Demands,
) -> Result<(String, Vec<Diagnostic>)> {
    let catalog = selection.catalog;
    let mut policy = Policy::new(demands, &catalog.manifest)?;
    let lock = match Standing::of(catalog, &policy)? {
        Standing::Covers(lock) => lock,
        Standing::Absent(why) => return Err(refusal(why, remedy(catalog, &first_flags(demands)))),
        // A renewal keeps the lock's level and allowances.
        Standing::Stale(why) => return Err(refusal(why, remedy(catalog, ""))),
        Standing::Weak { why, flag } => {
            let or = "; or ask for less, with `level`, `allow` or `deny_warnings` in build.rs";
            return Err(refusal(why, remedy(catalog, &format!(" {flag}")) + or));
        }
    };
    let mut findings = policy.findings_about(selection)?;
    findings.extend(lock.note_other_releases(catalog, None));
    for unchecked in lock.unchecked_in(selection, &mut policy) {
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
    Ok((lock.iree, shown))
}

fn refusal(why: String, help: String) -> Error {
    Diagnostic::error(rule::LOCK, why).help(help).into()
}

fn remedy(catalog: &Catalog, flags: &str) -> String {
    let files = if catalog.is_listed() {
        ", with a `--file` for each file that build.rs lists"
    } else {
        ""
    };
    format!("run `ukembed lock {}{flags}`{files}", catalog.root.display())
}

fn first_flags(demands: &Demands) -> String {
    let mut flags = String::new();
    if demands.level != Level::default() {
        flags += &format!(" --level={}", demands.level);
    }
    for rule in &demands.allow {
        flags += &format!(" --allow={rule}");
    }
    flags
}
