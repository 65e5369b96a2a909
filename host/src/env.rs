//! Reads of the environment, remembered so that a build script can tell Cargo about them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What this process has read besides the catalog. Each list is sorted.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub variables: Vec<&'static str>,
    pub files: Vec<PathBuf>,
}

static INPUTS: Mutex<Inputs> = Mutex::new(Inputs { variables: Vec::new(), files: Vec::new() });

fn record() -> MutexGuard<'static, Inputs> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn insert<T: Ord>(sorted: &mut Vec<T>, item: T) {
    if let Err(position) = sorted.binary_search(&item) {
        sorted.insert(position, item);
    }
}

pub fn inputs() -> Inputs {
    record().clone()
}

pub fn var(name: &'static str) -> Option<OsString> {
    insert(&mut record().variables, name);
    inherited(name)
}

/// A variable that Cargo sets for a build script, or that is only handed on to a child.
#[allow(clippy::disallowed_methods, reason = "this is the helper that the rule asks for")]
pub fn inherited(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

pub fn text(name: &'static str) -> Option<String> {
    var(name).map(|value| value.to_string_lossy().into_owned())
}

/// A variable that holds a path. An empty one counts as unset.
pub fn path(name: &'static str) -> Option<PathBuf> {
    std::path::absolute(var(name)?).ok()
}

/// Looks for a program on `PATH`.
#[cfg(feature = "tools")]
pub fn program(name: &str) -> Option<PathBuf> {
    std::path::absolute(which::which_in_global(name, var("PATH")).ok()?.next()?).ok()
}

/// ukembed's folder in the user's cache.
pub fn cache_home() -> Option<PathBuf> {
    Some(path("XDG_CACHE_HOME").or_else(|| Some(path("HOME")?.join(".cache")))?.join("ukembed"))
}

/// Runs `look`, and forgets what it read. For advice that is not worth rerunning a build script for.
pub fn unrecorded<T>(look: impl FnOnce() -> T) -> T {
    let before = inputs();
    let found = look();
    *record() = before;
    found
}

/// Text that changes whenever the tool at `file` does. Hashing IREE's 330 MB would take longer
/// than verifying most catalogs.
pub fn stamp(file: &Path) -> String {
    let Some(stamp) = read_stamp(file) else { return String::new() };
    insert(&mut record().files, file.to_owned());
    stamp
}

/// The like for this program itself: the `ukembed` binary, or a build script.
pub fn own_stamp() -> Option<String> {
    read_stamp(&std::env::current_exe().ok()?)
}

fn read_stamp(file: &Path) -> Option<String> {
    let (real, metadata) = (file.canonicalize().ok()?, file.metadata().ok()?);
    // Packaging tools restore a file's modification time, and cannot restore its change time.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = ();
    Some(format!("{real:?} {} {:?} {changed:?}\n", metadata.len(), metadata.modified().ok()))
}
