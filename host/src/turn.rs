//! Taking turns with other processes at writing into one folder.

use crate::interrupt::Hold;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const LOCK_FILE: &str = ".ukembed.turn";

/// The lock is on a file, which is removed again. The folder's own lock may be the caller's, as in
/// `flock out make`.
pub(crate) struct Turn {
    path: PathBuf,
    _locked: File,
    _hold: Hold,
}

impl Turn {
    /// Waits until no other process has its turn in `folder`.
    pub(crate) fn take(folder: &Path) -> io::Result<Self> {
        let path = folder.join(LOCK_FILE);
        loop {
            let file = File::options().create(true).append(true).open(&path)?;
            if let Err(cause) = file.lock() {
                let _ = fs::remove_file(&path);
                return Err(cause);
            }
            // Whoever had the turn before has removed this file, and a third may have locked the next.
            if is_at(&file, &path)? {
                return Ok(Self { _hold: Hold::new()?, path, _locked: file });
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let inode = file.metadata()?.ino();
    Ok(path.metadata().is_ok_and(|found| found.ino() == inode))
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> io::Result<bool> {
    Ok(path.exists())
}
