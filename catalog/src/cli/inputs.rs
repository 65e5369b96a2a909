//! Telling whether an output would take the place of a file that verifying a catalog reads.

use crate::lock::LOCK;
use crate::named_files::{from_catalog, objects, read_by_run_lines};
use crate::{Catalog, MANIFEST, entries};
use std::fs;
use std::path::{Path, PathBuf};
use ukembed_diagnostics::Result;
use ukembed_host::env;
use ukembed_host::output::{self, is_same_file};

const LOCK_START: &[u8] = b"# Written by `ukembed lock`";

impl Catalog {
    /// The MLIR file, file that one names, manifest, lock or tool that is the same file as `output`.
    pub fn input_at(&self, output: &Path) -> Option<PathBuf> {
        let mut inputs = vec![self.root.join(MANIFEST), self.root.join(LOCK)];
        for source in self.sources() {
            inputs.push(source.disk.clone());
            inputs.extend(objects(&source.text()).into_iter().map(PathBuf::from));
            let read = read_by_run_lines(source);
            inputs.extend(read.iter().map(|path| self.root.join(from_catalog(source, path))));
        }
        inputs.extend(env::inputs().files);
        inputs.into_iter().find(|input| is_same_file(input, output))
    }

    /// Like [`Self::input_at`], for every file in the catalog's folder, since a RUN line may read any.
    pub fn possible_input_at(&self, output: &Path) -> Option<PathBuf> {
        self.input_at(output).or_else(|| self.entry_at(output)).or_else(|| self.file_below(output))
    }

    /// Fails if the lock is a link to another file of the catalog, which writing it would replace.
    pub fn check_lock_is_no_input(&self) -> Result<()> {
        let objection = |lock: &Path| {
            let is_lock = fs::read(lock).is_ok_and(|old| old.starts_with(LOCK_START));
            self.entry_at(lock).filter(|_| !is_lock).as_deref().map(output::because_of_input)
        };
        Ok(output::check(&self.root.join(LOCK), &objection)?)
    }

    /// This finds what a link in the folder leads to, but for the lock's.
    fn entry_at(&self, output: &Path) -> Option<PathBuf> {
        let others = entries(&self.root).ok()?.into_iter().filter(|it| it.path != Path::new(LOCK));
        others.map(|it| self.root.join(it.path)).find(|path| is_same_file(path, output))
    }

    /// This finds hidden files.
    fn file_below(&self, output: &Path) -> Option<PathBuf> {
        let root = self.root.canonicalize().ok()?;
        Some(self.root.join(output.canonicalize().ok()?.strip_prefix(root).ok()?))
    }
}
