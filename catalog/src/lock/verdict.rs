//! The verdict of a build that has a lock and no verifier.

use super::standing::Standing;
use crate::{Catalog, Demands, Diagnostic, Error, Policy, Result, Selection, rule};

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
        Standing::Absent(why) => return Err(refusal(why, &first_lock(catalog, demands))),
        Standing::Stale(why) => return Err(refusal(why, &run_lock(catalog))),
        Standing::Weak(why) => return Err(refusal(why, &stronger_lock(catalog, demands))),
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

fn refusal(why: String, help: &str) -> Error {
    Diagnostic::error(rule::LOCK, why).help(help).into()
}

/// A renewal keeps the lock's level and allowances.
fn run_lock(catalog: &Catalog) -> String {
    format!("run `ukembed lock` on {}", catalog.root.display())
}

fn first_lock(catalog: &Catalog, demands: &Demands) -> String {
    let (level, allow) = (demands.level, demands.allow.join(","));
    let deny = if demands.deny_warnings { " --deny-warnings" } else { "" };
    format!("{}, with `--level={level} --allow={allow}{deny}`", run_lock(catalog))
}

fn stronger_lock(catalog: &Catalog, demands: &Demands) -> String {
    let renew = first_lock(catalog, demands);
    format!("{renew}; or ask for less, with `level`, `allow` or `deny_warnings` in build.rs")
}
