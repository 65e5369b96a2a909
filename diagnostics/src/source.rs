//! A file's bytes, read once, so that what is hashed, verified and embedded is the same.

use crate::{Error, Result};
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::fmt::{self, Write};
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The most that one file may hold.
pub const FILE_BYTES: u64 = 64 << 20;

pub struct Source {
    /// Relative to the catalog, with `/` between folders.
    pub path: String,
    /// Where it was read from, which is how messages show it.
    pub disk: PathBuf,
    pub bytes: Vec<u8>,
    sha256: OnceLock<[u8; 32]>,
    /// The offset at which each line starts.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: String, disk: PathBuf, bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { path, disk, bytes, sha256: OnceLock::new(), line_starts: OnceLock::new() })
    }

    pub fn read(path: String, disk: PathBuf) -> Result<Arc<Self>> {
        let size = Self::size(&disk)?;
        let mut bytes = Vec::with_capacity(size as usize);
        std::fs::File::open(&disk)
            .and_then(|mut file| file.read_to_end(&mut bytes))
            .map_err(Error::io("read", &disk))?;
        Ok(Self::new(path, disk, bytes))
    }

    /// Reads `name` in `folder`, if anything is there. A broken link is something.
    pub fn read_optional(folder: &Path, name: &str) -> Result<Option<Arc<Self>>> {
        let disk = folder.join(name);
        disk.symlink_metadata().is_ok().then(|| Self::read(name.into(), disk)).transpose()
    }

    /// The size of a file that is fit to be read.
    pub fn size(disk: &Path) -> Result<u64> {
        let metadata = disk.metadata().map_err(Error::io("read", disk))?;
        let refuse =
            |why: &str| Err(Error::Setup(format!("cannot read {}: {why}", disk.display())));
        if !metadata.is_file() {
            return refuse("it is not a regular file");
        }
        if metadata.len() > FILE_BYTES {
            return refuse(&format!("it is over the limit of {} MiB", FILE_BYTES >> 20));
        }
        Ok(metadata.len())
    }

    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn text(&self) -> Cow<'_, str> {
        // The strict check is several times quicker.
        str::from_utf8(&self.bytes)
            .map_or_else(|_| String::from_utf8_lossy(&self.bytes), Cow::Borrowed)
    }

    /// A line without its `\n`. The first is number 1.
    pub fn line(&self, number: usize) -> Option<&[u8]> {
        let starts = self.line_starts();
        let start = *starts.get(number.checked_sub(1)?)?;
        Some(&self.bytes[start..starts.get(number).map_or(self.bytes.len(), |next| next - 1)])
    }

    /// The line and the column of a byte. Both count from 1.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let offset = offset.min(self.bytes.len());
        let line = starts.partition_point(|start| *start <= offset);
        (line, offset - starts[line - 1] + 1)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            let mut rest = &self.bytes[..];
            while rest.skip_until(b'\n').is_ok_and(|length| length > 0) {
                let start = self.bytes.len() - rest.len();
                if self.bytes[start - 1] == b'\n' {
                    starts.push(start);
                }
            }
            starts
        })
    }

    pub fn sha256(&self) -> &[u8; 32] {
        self.sha256.get_or_init(|| sha256(&self.bytes))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

pub fn hex(bytes: &[u8]) -> String {
    let mut text = String::new();
    for byte in bytes {
        let _ = write!(text, "{byte:02x}");
    }
    text
}
