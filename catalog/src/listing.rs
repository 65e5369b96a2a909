//! What a catalog's folder holds, by the names of its entries.

use crate::catalog::{MANIFEST, TEST_FOLDER, is_test_input};
use crate::walk::{Entry, entries};
use std::path::{Path, PathBuf};
use ukembed_diagnostics::{Diagnostic, Place, Result, Rule, Source};

/// Paths are relative to the catalog.
#[derive(Default)]
pub(crate) struct Listing {
    pub mlir_files: Vec<PathBuf>,
    /// The outermost `test` folders.
    pub test_folders: Vec<PathBuf>,
    /// One for each file that is skipped for a slip in its name.
    pub warnings: Vec<Diagnostic>,
}

impl Listing {
    pub(crate) fn of(root: &Path) -> Result<Self> {
        let mut listing = Self::default();
        for entry in entries(root)? {
            if entry.is_mlir() {
                listing.mlir_files.push(entry.path);
            } else if is_outermost_test_folder(&entry) {
                listing.test_folders.push(entry.path);
            } else if let Some(why) = slip_in_name(root, &entry) {
                listing.warnings.push(skipped(root, &entry.path, why));
            }
        }
        Ok(listing)
    }
}

fn is_outermost_test_folder(entry: &Entry) -> bool {
    entry.is_folder
        && entry.path.ends_with(TEST_FOLDER)
        && entry.path.iter().filter(|part| *part == TEST_FOLDER).count() == 1
}

fn slip_in_name(root: &Path, entry: &Entry) -> Option<&'static str> {
    let path = entry.path.to_string_lossy();
    if entry.is_nearly_mlir() && !is_test_input(&path) {
        return Some("an MLIR file's name ends in exactly `.mlir`");
    }
    // Where the file system ignores letter case, it is read.
    if path.trim().eq_ignore_ascii_case(MANIFEST) && !root.join(MANIFEST).exists() {
        return Some("the manifest's name is exactly `ukembed.toml`");
    }
    None
}

fn skipped(root: &Path, path: &Path, why: &str) -> Diagnostic {
    let source = Source::new(path.to_string_lossy().into(), root.join(path), Vec::new());
    let message = format!("`{}` is skipped: {why}", source.path);
    Diagnostic::warning(Rule::SkippedFile, message).at(Place::file(&source)).help("rename it")
}
