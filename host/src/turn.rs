//! Taking turns with other processes at writing into one folder.

use crate::interrupt::{self, Hold};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

const LOCK_FILE: &str = ".ukembed.turn";
/// Waiting in the lock itself would not notice an interrupt.
const PAUSE: Duration = Duration::from_millis(5);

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
        let (path, hold) = (folder.join(LOCK_FILE), Hold::new()?);
        loop {
            // Another user's file can be locked, and not written.
            let file = File::options().create(true).append(true).open(&path);
            let file = file.or_else(|_| File::open(&path))?;
            match file.try_lock() {
                // Whoever had the turn before may have removed this file, and a third locked the next.
                Ok(()) if is_at(&file, &path)? => {
                    return Ok(Self { path, _locked: file, _hold: hold });
                }
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    interrupt::check()?;
                    std::thread::sleep(PAUSE);
                }
                Err(TryLockError::Error(cause)) => {
                    let _ = fs::remove_file(&path);
                    return Err(cause);
                }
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
