//! The files under `test/` that are not MLIR. RUN lines read them, so a lock must cover them.

use crate::catalog::TEST_FOLDER;
use crate::walk::{entries_where, is_mlir};
use crate::{Catalog, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Each one's path in the catalog, and where it is on disk.
pub(crate) fn test_data(catalog: &Catalog) -> Result<BTreeMap<String, PathBuf>> {
    // Editors and file managers leave hidden files about, so one counts only if a RUN line names it.
    let is_named = |name: &OsStr| {
        let name = format!("/{}", name.display());
        catalog.sources().any(|source| source.text().contains(&name))
    };
    let mut found = BTreeMap::new();
    for folder in test_folders(catalog) {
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

/// The outermost `test` folders in and above the folders that hold the catalog's files.
fn test_folders(catalog: &Catalog) -> BTreeSet<PathBuf> {
    let paths = catalog.sources().flat_map(|source| Path::new(&source.path).ancestors().skip(1));
    let mut folders: BTreeSet<_> = paths.collect();
    folders.retain(|folder| !folder.iter().any(|part| part == TEST_FOLDER));
    let tests = folders.into_iter().map(|folder| folder.join(TEST_FOLDER));
    tests.filter(|folder| catalog.root.join(folder).is_dir()).collect()
}

/// A path as one line of text, with `/` between folders.
fn spelling(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(OsStr::to_string_lossy).collect();
    let escape = |c: char| if c.is_control() { c.escape_unicode().to_string() } else { c.into() };
    parts.join("/").chars().map(escape).collect()
}
