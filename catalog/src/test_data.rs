//! The files under `test/` that are not MLIR. RUN lines read them, so a lock must cover them.

use crate::catalog::TEST_FOLDER;
use crate::walk::{entries, entries_where, is_mlir};
use crate::{Catalog, Result};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Each one's path in the catalog, and where it is on disk.
pub(crate) fn test_data(catalog: &Catalog) -> Result<BTreeMap<String, PathBuf>> {
    // Editors and file managers leave hidden files about, so one counts only if a RUN line names it.
    let is_named = |name: &OsStr| {
        let name = name.to_string_lossy();
        catalog.sources().any(|source| source.text().contains(&*name))
    };
    let mut found = BTreeMap::new();
    for folder in test_folders(&catalog.root)? {
        for entry in entries_where(&catalog.root.join(&folder), is_named)? {
            let disk = catalog.root.join(&folder).join(&entry);
            let path = spelling(&folder.join(entry));
            let is_test =
                || catalog.tests.binary_search_by(|test| test.source.path.cmp(&path)).is_ok();
            if disk.is_file() && !(is_mlir(&disk) && is_test()) {
                found.insert(path, disk);
            }
        }
    }
    Ok(found)
}

/// The outermost `test` folders.
fn test_folders(root: &Path) -> Result<Vec<PathBuf>> {
    let is_outermost = |path: &PathBuf| {
        path.ends_with(TEST_FOLDER) && path.iter().filter(|part| *part == TEST_FOLDER).count() == 1
    };
    let mut folders = entries(root)?;
    folders.retain(|path| is_outermost(path) && root.join(path).is_dir());
    Ok(folders)
}

/// A path as one line of text, with `/` between folders.
fn spelling(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(OsStr::to_string_lossy).collect();
    let escape = |c: char| if c.is_control() { c.escape_unicode().to_string() } else { c.into() };
    parts.join("/").chars().map(escape).collect()
}
