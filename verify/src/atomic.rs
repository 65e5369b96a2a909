//! Writing outputs whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use ukembed_catalog::{Error, Result};

/// Writes every file, replacing none until all are on disk. An unchanged one keeps its time stamp.
pub fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut staged = Vec::new();
    for (path, bytes) in files.iter().filter(|(path, bytes)| !holds(path, bytes)) {
        let file = stage(path, bytes).and_then(|file| file.as_file().sync_all().map(|()| file));
        staged.push((path, file.map_err(Error::io("write", path))?));
    }
    for (path, file) in staged {
        file.persist(path).map_err(|error| Error::io("write", path)(error.error))?;
    }
    Ok(())
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|old| old == bytes)
}

/// A hidden file beside `path` that holds `bytes`.
pub(crate) fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // `make_in` leaves the permissions to the umask, as for any other output.
    let mut file = tempfile::Builder::new()
        .prefix(".ukembed-")
        .make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}
