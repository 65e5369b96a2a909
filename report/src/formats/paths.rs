//! Paths for a tool that looks files up in a repository.

use std::path::Path;

/// From the working folder if it is below that, as a repository's own paths are.
pub(super) fn path_from_here(disk: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = disk.strip_prefix(here).unwrap_or(disk);
    let path = path.strip_prefix(".").unwrap_or(path).display().to_string();
    if path.is_empty() { ".".into() } else { path }
}
