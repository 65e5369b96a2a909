//! Writing outputs whole, or not at all.

use crate::error::{Error, Result};
pub use crate::temporary::STAGED_PREFIX;
use crate::temporary::Staged;
use crate::text::printable;
use crate::turn::Turn;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const STANDARD_OUTPUT: &str = "-";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Files that belong together. They are replaced in the order in which they were added.
#[derive(Default)]
pub struct Outputs {
    all: Vec<Output>,
    /// Whether to leave the time of writing to the system, as Cargo does with its own outputs.
    pub skips_sync: bool,
}

struct Output {
    path: PathBuf,
    bytes: Vec<u8>,
    /// The time stamp to give it, changed or not.
    date: Option<SystemTime>,
}

/// Given an output's path at which there is a file, says why that file must stay, if it must.
pub type Objection<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// An output, and the regular file that its path leads to.
type Placed<'a> = (&'a Output, PathBuf);

/// What is left to do for an output once nothing can go wrong with it.
enum LastStep<'a> {
    Replace(Staged, &'a Path),
    Date(File, SystemTime),
    Nothing,
}

impl Outputs {
    pub fn add(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.all.push(Output { path, bytes, date: None });
    }

    /// Adds a file whose time stamp a build tool reads.
    pub fn add_dated(&mut self, path: PathBuf, bytes: Vec<u8>, date: SystemTime) {
        self.all.push(Output { path, bytes, date: Some(date) });
    }

    /// Writes every file, replacing none until all are on disk. An unchanged one keeps its time
    /// stamp. Of two processes that write the same set, one's files are left.
    ///
    /// A link stays, and the file that it leads to is replaced, keeping its mode. A FIFO or a device
    /// is written into.
    pub fn write(&self) -> Result<()> {
        self.write_unless(&|_| None)
    }

    /// Like [`Self::write`], but writes nothing if there is an objection to any output.
    pub fn write_unless(&self, objection: Objection<'_>) -> Result<()> {
        let (mut files, mut streams) = (Vec::new(), Vec::new());
        for output in &self.all {
            match replaceable_file(&output.path).map_err(output.failed())? {
                Some(file) => files.push((output, file)),
                None => streams.push(output),
            }
        }
        make_folders(&files)?;
        // Only now does a path such as `new/../kernel.mlir` lead to the file that it would replace.
        for output in &self.all {
            check(&output.path, objection)?;
        }
        // These can block and can fail, so they come before anything is staged.
        for output in streams {
            let mut stream =
                File::options().append(true).open(&output.path).map_err(output.failed())?;
            stream.write_all(&output.bytes).map_err(output.failed())?;
        }

        // With nothing to replace, there is no need of a turn, which would change the folder's date.
        let is_current = files.iter().all(|(output, file)| output.is_in(file));
        let needs_turn = !is_current && files.len() > 1;
        // A file system with no locks is no reason to fail a build.
        let _turn = needs_turn.then(|| Turn::take(folder_of(&files[0].1)).ok());
        let mut steps = Vec::new();
        for (output, file) in &files {
            let is_unchanged = is_current || output.is_in(file);
            let step = output.prepare(file, is_unchanged, self.skips_sync);
            steps.push(step.map_err(output.failed())?);
        }
        for (step, (output, _)) in steps.iter().zip(&files) {
            step.take().map_err(output.failed())?;
        }
        Ok(())
    }
}

/// Fails if there is a file at `path`, and an objection to replacing it.
pub fn check(path: &Path, objection: Objection<'_>) -> Result<()> {
    if path.is_file()
        && let Some(why) = objection(path)
    {
        return Err(Error(format!("cannot write {}: {why}", path.display())));
    }
    Ok(())
}

/// Whether two paths lead to one file or folder, by any links and in any spelling.
#[cfg(unix)]
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let (Ok(a), Ok(b)) = (a.metadata(), b.metadata()) else { return false };
    a.dev() == b.dev() && a.ino() == b.ino()
}

#[cfg(not(unix))]
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// The objection to replacing `input`.
pub fn because_of_input(input: &Path) -> String {
    format!("that would replace the input {}\nGive the output another path.", input.display())
}

/// Also refuses two outputs that are one file.
fn make_folders(files: &[Placed<'_>]) -> Result<()> {
    let mut seen = Vec::new();
    for (output, file) in files {
        let folder = folder_of(file);
        fs::create_dir_all(folder).map_err(output.failed())?;
        let real = folder.canonicalize().map_err(output.failed())?;
        let real = real.join(file.file_name().unwrap_or_default());
        if seen.contains(&real) {
            return Err(output.failed()(io::Error::other("another output is the same file")));
        }
        if !seen.iter().any(|other| other.parent() == real.parent()) {
            Staged::sweep(folder);
        }
        seen.push(real);
    }
    Ok(())
}

impl Output {
    fn failed(&self) -> impl Fn(io::Error) -> Error {
        Error::io("write", &self.path)
    }

    fn is_in(&self, file: &Path) -> bool {
        file.metadata().is_ok_and(|metadata| metadata.len() == self.bytes.len() as u64)
            && fs::read(file).is_ok_and(|old| old == self.bytes)
    }

    fn prepare<'a>(
        &self,
        file: &'a Path,
        is_unchanged: bool,
        skips_sync: bool,
    ) -> io::Result<LastStep<'a>> {
        if is_unchanged {
            let Some(date) = self.date else { return Ok(LastStep::Nothing) };
            if let Ok(open) = open_for_dating(file) {
                return Ok(LastStep::Date(open, date));
            }
        }
        // It is filled only once it is as private as the file that it replaces.
        let (staged, mut open) = Staged::new_in(folder_of(file), &[])?;
        if let Ok(old) = file.metadata() {
            #[cfg(unix)]
            check_sticky_folder(file, &old, &open)?;
            copy_access(&old, &open);
        }
        open.write_all(&self.bytes)?;
        if let Some(date) = self.date {
            open.set_modified(date)?;
        }
        if !skips_sync {
            open.sync_all()?;
        }
        Ok(LastStep::Replace(staged, file))
    }
}

/// Gives `staged` the mode of the old file, and the group and the owner that the mode is about.
/// Only root may give a file away, and some file systems have no modes, so each step may fail.
fn copy_access(old: &Metadata, staged: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(staged, None, Some(old.gid()));
        let _ = fchown(staged, Some(old.uid()), None);
    }
    let _ = staged.set_permissions(old.permissions());
}

/// In a folder such as `/tmp`, anyone can stage a file, and only an owner can replace one.
#[cfg(unix)]
fn check_sticky_folder(file: &Path, old: &Metadata, staged: &File) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    const STICKY: u32 = 0o1000;
    const ROOT: u32 = 0;
    let (folder, user) = (folder_of(file).metadata()?, staged.metadata()?.uid());
    if folder.mode() & STICKY == 0 || [ROOT, folder.uid(), old.uid()].contains(&user) {
        return Ok(());
    }
    Err(io::Error::other("it is another user's, in a folder where only its owner can replace it"))
}

/// Only a file's owner may date it. Giving it the date that it has shows whether we are.
fn open_for_dating(file: &Path) -> io::Result<File> {
    let open = File::options().append(true).open(file)?;
    open.set_modified(open.metadata()?.modified()?)?;
    Ok(open)
}

impl LastStep<'_> {
    fn take(&self) -> io::Result<()> {
        match self {
            Self::Replace(staged, file) => staged.replace(file),
            Self::Date(open, date) => open.set_modified(*date),
            Self::Nothing => Ok(()),
        }
    }
}

/// Writes one file, as [`Outputs::write`] does.
pub fn write(path: &Path, bytes: Vec<u8>) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path.into(), bytes);
    outputs.write()
}

/// Writes text to standard output, as [`printable`] spells it.
pub fn print(bytes: &[u8]) -> Result<()> {
    print_exactly(printable(&String::from_utf8_lossy(bytes)).as_bytes())
}

/// A reader that stops early, as `head` does, is no error.
fn print_exactly(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes one output, for which `-` is standard output.
pub fn write_or_print(path: &Path, bytes: Vec<u8>, objection: Objection<'_>) -> Result<()> {
    if path == Path::new(STANDARD_OUTPUT) {
        return print_exactly(&bytes);
    }
    let mut outputs = Outputs::default();
    outputs.add(path.into(), bytes);
    outputs.write_unless(objection)
}

/// The regular file, which need not exist yet, that `path` is or leads to. `None` for anything else.
fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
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
            Ok(_) => return Ok(Some(file)),
            // Such as a name that is too long, which only the last step would meet otherwise.
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            Err(_) if names_a_folder(&file) => return Err(ErrorKind::IsADirectory.into()),
            Err(_) => return Ok(Some(file)),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

/// Whether it ends in `/`, `/.` or `..`, or is empty.
fn names_a_folder(path: &Path) -> bool {
    let text = path.as_os_str().as_encoded_bytes();
    path.file_name().is_none_or(|name| !text.ends_with(name.as_encoded_bytes()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Fails if `folder` is full. Call it before blaming anything else for what a tool did there.
pub fn check_room_in(folder: &Path) -> Result<()> {
    let written = Staged::new_in(folder, &vec![1; 64 << 10]);
    written.map(drop).map_err(Error::io("write a temporary file in", folder))
}

/// Replaces a file of ukembed's own, such as a cached result, without waiting for the disk.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    Staged::new_in(folder_of(path), bytes)?.0.replace(path)
}
