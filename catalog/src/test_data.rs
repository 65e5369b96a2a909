//! The files under `test/` that are not MLIR. RUN lines read them, so a lock must cover them.
//! So it must programs in bytecode, wherever they are.

use crate::listing::Listing;
use crate::walk::entries_where;
use crate::{Catalog, Test};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use ukembed_diagnostics::Result;

/// Each one's path in the catalog, and where it is on disk.
pub(crate) fn test_data(catalog: &Catalog) -> Result<Vec<(String, PathBuf)>> {
    // Editors and file managers leave hidden files about, so one counts only if a RUN line names it.
    let is_named = |name: &OsStr| catalog.mentions(&name.to_string_lossy());
    let folders = match &catalog.test_folders {
        Some(folders) => folders.clone(),
        None => Listing::of(&catalog.root)?.test_folders,
    };
    let mut found = catalog.bytecode_programs()?;
    for folder in folders {
        for entry in entries_where(&catalog.root.join(&folder), &is_named)? {
            let path = folder.join(entry.path);
            let (disk, path) = (catalog.root.join(&path), spelling(&path));
            let holds =
                |tests: &[Test]| tests.binary_search_by(|it| it.source.path.cmp(&path)).is_ok();
            if disk.is_file() && !holds(&catalog.tests) && !holds(&catalog.programs) {
                found.push((path, disk));
            }
        }
    }
    Ok(found)
}

/// A path as one line of text, with `/` between folders.
pub(crate) fn spelling(path: &Path) -> String {
    let mut text = String::new();
    for c in path.to_string_lossy().chars() {
        match c {
            _ if std::path::is_separator(c) => text.push('/'),
            _ if c.is_control() => text += &c.escape_unicode().to_string(),
            _ => text.push(c),
        }
    }
    text
}
