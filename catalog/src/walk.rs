//! Finding the MLIR files below a folder.

use crate::limits;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use ukembed_diagnostics::{Error, Result};
use walkdir::WalkDir;

/// A file or folder that a walk found.
pub struct Entry {
    /// Relative to where the walk began.
    pub path: PathBuf,
    pub is_folder: bool,
}

impl Entry {
    pub(crate) fn is_mlir(&self) -> bool {
        !self.is_folder && is_mlir(&self.path)
    }

    /// Whether it is a file such as `A.MLIR`, whose ending is `.mlir` but for letter case or spaces.
    pub(crate) fn is_nearly_mlir(&self) -> bool {
        let ending = self.path.extension().unwrap_or_default().as_encoded_bytes();
        !self.is_folder && ending != b"mlir" && ending.trim_ascii().eq_ignore_ascii_case(b"mlir")
    }
}

/// The paths, relative to `root` and sorted, of the `*.mlir` below it, in any letter case.
pub fn mlir_files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in entries(root)? {
        if entry.is_mlir() || entry.is_nearly_mlir() {
            found.push(entry.path);
        }
    }
    if found.is_empty() { Err(no_mlir_file(root, "")) } else { Ok(found) }
}

pub(crate) fn no_mlir_file(root: &Path, more: &str) -> Error {
    Error::Setup(format!("{} holds no .mlir file{more}", root.display()))
}

pub(crate) fn is_mlir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "mlir")
}

/// `root` and every file and folder below it, sorted. Links are followed and hidden entries skipped.
pub fn entries(root: &Path) -> Result<Vec<Entry>> {
    entries_where(root, &|_| false)
}

/// Like [`entries`], with those hidden ones whose name `is_wanted`.
pub(crate) fn entries_where(root: &Path, is_wanted: &dyn Fn(&OsStr) -> bool) -> Result<Vec<Entry>> {
    let refuse = |why: String| Err(Error::Setup(format!("{} {why}", root.display())));
    if !root.metadata().map_err(Error::io("read the folder", root))?.is_dir() {
        return refuse("is not a folder".into());
    }
    let is_hidden = |path: &Path| {
        let name = path.file_name().unwrap_or_default();
        path != root && name.as_encoded_bytes().starts_with(b".") && !is_wanted(name)
    };
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for (count, entry) in walk.filter_entry(|entry| !is_hidden(entry.path())).enumerate() {
        if count > limits::ENTRIES {
            return refuse(format!("holds more than {} files and folders", limits::ENTRIES));
        }
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(root);
                let cause = error.io_error();
                let is_broken_link = cause.is_some_and(|cause| cause.kind() == ErrorKind::NotFound);
                // Editors and build systems leave broken links about, and they hide no MLIR.
                if is_hidden(path) || (is_broken_link && !is_mlir(path)) {
                    continue;
                }
                return Err(Error::Setup(match (error.loop_ancestor(), cause) {
                    (Some(to), _) => {
                        format!("link loop: {} leads back to {}", path.display(), to.display())
                    }
                    (_, Some(cause)) => format!("cannot read {}: {cause}", path.display()),
                    _ => error.to_string(),
                }));
            }
        };
        if entry.depth() > limits::FOLDER_DEPTH + 1 {
            return refuse(format!("has folders nested more than {} deep", limits::FOLDER_DEPTH));
        }
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
        found.push(Entry { path, is_folder: entry.file_type().is_dir() });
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
