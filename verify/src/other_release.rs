//! Saying so, where the release of IREE is the cause and no file is.

use std::sync::Arc;
use ukembed_catalog::Catalog;
use ukembed_catalog::lock::{Lock, path_of_lock};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Source, plural};
use ukembed_iree::spelling::{OLDEST_RELEASE, PINNED_RELEASE};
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

/// For a release that does not take what ukembed wrote. It `said` why. Each call gives the same finding.
pub(crate) fn cannot_take_probes(release: &str, said: String) -> Diagnostic {
    let message = format!(
        "IREE {release} cannot take some of ukembed's probes, so those were not compiled or run"
    );
    Diagnostic::warning(Rule::Unchecked, message).caused_by("release".into()).note(said).help(format!(
        "`lower` and `run` are tested with IREE {OLDEST_RELEASE} to {PINNED_RELEASE}\nto ask for no more than this one can do, set the level to `check`"
    ))
}
