//! Saying so first, when files fail to parse under another IREE than the one that locked them.

use std::sync::Arc;
use ukembed_catalog::Catalog;
use ukembed_catalog::lock::{Lock, path_of_lock};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Source, plural};
use ukembed_iree::{IREE_DIR, wheel_of};

/// `release` is the one that rejects the files. A lock that cannot be read says nothing of them.
pub fn explanation(
    catalog: &Catalog,
    rejected: &[&Arc<Source>],
    release: &str,
) -> Option<Diagnostic> {
    let lock =
        Lock::read(catalog).ok()?.and_then(Result::ok).filter(|lock| lock.iree != release)?;
    let files = plural(rejected.len(), "file");
    let message = format!(
        "{} was written with IREE {}, and IREE {release} rejects {files}: syntax differs between releases",
        path_of_lock(catalog).display(),
        lock.iree
    );
    let mut finding = Diagnostic::new(Severity::Note, Rule::OtherRelease, message);
    let edited = rejected.iter().filter(|source| !lock.contents.holds(source)).count();
    if edited > 0 {
        finding =
            finding.note(format!("{edited} of them changed after that, and may have a fault"));
    }
    let get = match wheel_of(&lock.iree) {
        Some(wheel) => format!("`export {IREE_DIR}=$(ukembed toolchain install {wheel})`"),
        None => format!("set {IREE_DIR} to the folder of its tools"),
    };
    Some(finding.help(format!(
        "for the release of the lock, {get}\nto move to this one, mend the files and run `ukembed lock`"
    )))
}
