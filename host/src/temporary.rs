//! Files and folders that are removed when they are dropped, and so before an interrupt takes effect.
//!
//! The `tempfile` crate would be a tenth of a build script's clean build.

use crate::interrupt::Hold;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// How the name of a staged file starts.
pub const STAGED_PREFIX: &str = ".ukembed-";
const STAGED_SUFFIX: &str = ".staged";
/// No run keeps a file staged for this long, so an older one is from a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// 64 bits that another user cannot guess.
fn random_word() -> String {
    format!("{:016x}", RandomState::new().hash_one(0u8))
}

/// A private folder for a tool to work in.
pub struct Scratch {
    path: PathBuf,
    _hold: Hold,
}

impl Scratch {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let hold = Hold::new()?;
        let path = std::path::absolute(parent.join(format!("ukembed-{}", random_word())))?;
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(false).create(&path)?;
        Ok(Self { path, _hold: hold })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// An empty file that holds a name against other processes.
pub struct Reservation {
    path: PathBuf,
    is_kept: bool,
    _hold: Hold,
}

impl Reservation {
    /// Of any number of processes that try for one path, all but one get `AlreadyExists`.
    pub fn new(path: &Path) -> io::Result<Self> {
        Self::open(path.into()).map(|(reservation, _)| reservation)
    }

    fn open(path: PathBuf) -> io::Result<(Self, File)> {
        let hold = Hold::new()?;
        let file = File::create_new(&path)?;
        Ok((Self { path, is_kept: false, _hold: hold }, file))
    }

    /// Leaves whatever is at the path by now.
    pub fn keep(mut self) {
        self.is_kept = true;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// A hidden file that can take another's place in one step.
pub(crate) struct Staged(Reservation);

impl Staged {
    /// Writes `bytes` in `folder`, and returns the open file too.
    pub(crate) fn new_in(folder: &Path, bytes: &[u8]) -> io::Result<(Self, File)> {
        let path = folder.join(format!("{STAGED_PREFIX}{}{STAGED_SUFFIX}", random_word()));
        let (reservation, mut file) = Reservation::open(path)?;
        file.write_all(bytes)?;
        Ok((Self(reservation), file))
    }

    pub(crate) fn replace(&self, path: &Path) -> io::Result<()> {
        fs::rename(&self.0.path, path)
    }

    /// Removes what killed runs staged. Another build may be writing here now, so only old files go.
    pub(crate) fn sweep(folder: &Path) {
        let Ok(entries) = fs::read_dir(folder) else { return };
        for entry in entries {
            let Ok(entry) = entry else { return };
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let is_staged = name.starts_with(STAGED_PREFIX) && name.ends_with(STAGED_SUFFIX);
            if is_staged && entry.metadata().and_then(|data| data.modified()).is_ok_and(is_old) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn is_old(written: SystemTime) -> bool {
    written.elapsed().is_ok_and(|age| age > ABANDONED)
}
