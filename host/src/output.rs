//! Writing outputs whole, or not at all.

use crate::error::{Error, Result};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;

/// How the name of a staged file starts.
pub const STAGED_PREFIX: &str = ".ukembed-";
const STAGED_SUFFIX: &str = ".staged";
/// No run keeps a file staged for this long, so an older one is from a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes every file, replacing none until all are on disk. An unchanged one keeps its time stamp.
///
/// A link stays, and the file that it leads to is replaced. A FIFO or a device is written into.
pub fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let (mut staged, mut streams, mut swept) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (path, bytes) in files {
        let failed = Error::io("write", path);
        let Some(file) = replaceable_file(path).map_err(&failed)? else {
            streams.push((path, bytes));
            continue;
        };
        if swept.insert(folder_of(&file).to_owned()) {
            sweep(folder_of(&file));
        }
        if !holds(&file, bytes) {
            let copy = stage(&file, bytes).map_err(&failed)?;
            copy.as_file().sync_all().map_err(&failed)?;
            staged.push((path, file, copy));
        }
    }
    // These can still fail, so they come before anything is replaced.
    for (path, bytes) in streams {
        let stream = File::options().append(true).open(path);
        stream.and_then(|mut stream| stream.write_all(bytes)).map_err(Error::io("write", path))?;
    }
    for (path, file, copy) in staged {
        copy.persist(file).map_err(|error| Error::io("write", path)(error.error))?;
    }
    Ok(())
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes one output, for which `-` is standard output.
pub fn write_or_print(path: &Path, bytes: Vec<u8>) -> Result<()> {
    if path == Path::new("-") { print(&bytes) } else { write_all(&[(path.into(), bytes)]) }
}

/// The regular file, which need not exist yet, that `path` is or leads to. `None` for anything else.
pub fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut file = path.to_owned();
    for _ in 0..MAX_LINKS {
        // `/dev/stdout` leads here. It stands for an open file, whose other writers would not follow.
        let folder = folder_of(&file).canonicalize().unwrap_or_default();
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match file.symlink_metadata() {
            Ok(found) if found.is_symlink() => file = folder_of(&file).join(file.read_link()?),
            Ok(found) if !found.is_file() => return Ok(None),
            _ => return Ok(Some(file)),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|old| old == bytes)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Removes what killed runs staged. Another build may be writing here now, so only old files go.
fn sweep(folder: &Path) {
    let is_staged = |name: &str| name.starts_with(STAGED_PREFIX) && name.ends_with(STAGED_SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_staged)
            && age().is_some_and(|age| age > ABANDONED)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Fails if `folder` is full. Call it before blaming anything else for what a tool did there.
pub fn check_room_in(folder: &Path) -> Result<()> {
    let written =
        tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&vec![1; 64 << 10]));
    written.map_err(Error::io("write a temporary file in", folder))
}

/// Replaces a file of ukembed's own, such as a cached result, without waiting for the disk.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist(path)?;
    Ok(())
}

/// A hidden file beside `path` that holds `bytes`.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    // `make_in` leaves the permissions to the umask, as for any other output.
    let mut file = tempfile::Builder::new()
        .prefix(STAGED_PREFIX)
        .suffix(STAGED_SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}
