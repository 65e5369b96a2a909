//! Writing outputs whole, or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;
use ukembed_catalog::{Error, Result};

pub(crate) const PREFIX: &str = ".ukembed-";
const SUFFIX: &str = ".staged";
/// No run keeps a file staged for this long, so an older one is from a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Writes every file, replacing none until all are on disk. An unchanged one keeps its time stamp.
pub fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    files.iter().map(|(path, _)| folder(path)).collect::<BTreeSet<_>>().into_iter().for_each(sweep);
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

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Removes what killed runs staged. Another build may be writing here now, so only old files go.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
            && age().is_some_and(|age| age > ABANDONED)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A hidden file beside `path` that holds `bytes`.
pub(crate) fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = folder(path);
    fs::create_dir_all(folder)?;
    // `make_in` leaves the permissions to the umask, as for any other output.
    let mut file = tempfile::Builder::new()
        .prefix(PREFIX)
        .suffix(SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}
