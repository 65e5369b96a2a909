//! The digests of all that a verdict on a catalog depends on.

use crate::listing::Listing;
use crate::named_files::{from_catalog, objects, read_by_run_lines};
use crate::walk::{entries_where, spelling};
use crate::{Catalog, Test};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::Path;
use ukembed_diagnostics::{Error, Result, Source, hex, sha256};
use ukembed_host::{env, jobs};

/// How many differences a message names.
const SHOWN: usize = 5;
/// In place of the digest of an object that is not on the disk, as one with `data` need not be.
const ABSENT: &str = "absent";

pub(super) type StringsByPath = BTreeMap<String, String>;

/// SHA-256 digests.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// Each MLIR file that was verified, and the manifest.
    pub(super) files: StringsByPath,
    /// The files that were only read: by RUN lines, or as programs in bytecode.
    pub(super) test_data: StringsByPath,
    /// What `hal.executable.objects` name, by the paths that they give.
    pub(super) objects: StringsByPath,
}

impl Contents {
    pub fn of(catalog: &Catalog) -> Result<Self> {
        let mut contents = Self { files: files(catalog), ..Self::default() };
        contents.add_test_folders(catalog)?;
        for source in catalog.sources() {
            for path in read_by_run_lines(source) {
                contents.add_test_data(catalog, spelling(&from_catalog(source, &path)))?;
            }
        }
        let (programs, _) = catalog.read_programs()?;
        for source in catalog.sources().chain(programs.iter().map(|program| &program.source)) {
            for path in objects(&source.text()) {
                let path = spelling(Path::new(&path));
                contents.objects.insert(path.clone(), object_digest(&path)?);
            }
        }
        Ok(contents)
    }

    /// The files under `test/` that are not MLIR, since RUN lines read them, and programs in bytecode.
    fn add_test_folders(&mut self, catalog: &Catalog) -> Result<()> {
        // Editors and file managers leave hidden files about, so one counts only if a RUN line names it.
        let is_named = |name: &OsStr| catalog.mentions(&name.to_string_lossy());
        let folders = match &catalog.test_folders {
            Some(folders) => folders.clone(),
            None => Listing::of(&catalog.root)?.test_folders,
        };
        for (path, disk) in catalog.bytecode_programs()? {
            self.test_data.insert(path, digest_of(&disk)?);
        }
        for folder in folders {
            for entry in entries_where(&catalog.root.join(&folder), &is_named)? {
                let path = folder.join(entry.path);
                let disk = catalog.root.join(&path);
                let path = spelling(&path);
                let holds =
                    |tests: &[Test]| tests.binary_search_by(|it| it.source.path.cmp(&path)).is_ok();
                if disk.is_file() && !holds(&catalog.tests) && !holds(&catalog.programs) {
                    self.test_data.insert(path, digest_of(&disk)?);
                }
            }
        }
        Ok(())
    }

    fn add_test_data(&mut self, catalog: &Catalog, path: String) -> Result<()> {
        let disk = catalog.root.join(&path);
        if !self.has(&path) && disk.is_file() {
            env::stamp(&disk);
            self.test_data.insert(path, digest_of(&disk)?);
        }
        Ok(())
    }

    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.test_data.contains_key(path)
    }

    /// Whether the file is as it was recorded.
    pub fn holds(&self, source: &Source) -> bool {
        self.files.get(&source.path) == Some(&hex(source.sha256()))
    }

    /// Whether it has each file that the RUN lines of `source` name.
    pub(super) fn has_reads_of(&self, source: &Source) -> bool {
        read_by_run_lines(source).iter().all(|it| self.has(&spelling(&from_catalog(source, it))))
    }

    /// How `catalog` differs from what is recorded here, if it does.
    ///
    /// While the MLIR files are the same, so are the paths that they name. Those are taken from
    /// the record, which spares a locked build the search for them.
    pub(super) fn difference(
        &self,
        catalog: &Catalog,
        has_test_data: bool,
    ) -> Result<Option<String>> {
        let mut now = Self { files: files(catalog), ..Self::default() };
        if has_test_data {
            now.add_test_folders(catalog)?;
        }
        for path in self.test_data.keys() {
            now.add_test_data(catalog, path.clone())?;
        }
        for path in self.objects.keys() {
            now.objects.insert(path.clone(), object_digest(path)?);
        }

        let mut differences = Vec::new();
        let sections = [
            (&self.files, &now.files),
            (&self.test_data, &now.test_data),
            (&self.objects, &now.objects),
        ];
        for (recorded, present) in sections {
            for (path, digest) in present {
                let how = match recorded.get(path) {
                    Some(old) if old == digest => continue,
                    Some(_) if digest == ABSENT => "is not found from the working folder",
                    Some(old)
                        if differences.len() < SHOWN
                            && differs_in_line_ends(catalog, path, old) =>
                    {
                        "has other line ends (did Git convert them?)"
                    }
                    Some(_) => "has changed",
                    None if self.has(path) => {
                        "is in only one of this build's and the lock's lists of files"
                    }
                    None => "was added",
                };
                differences.push(format!("{path} {how}"));
            }
            for path in recorded.keys() {
                if !present.contains_key(path) && !now.has(path) {
                    differences.push(format!("{path} was removed"));
                }
            }
        }
        if differences.len() > SHOWN {
            differences.truncate(SHOWN);
            differences.push("and more".into());
        }
        Ok((!differences.is_empty()).then(|| differences.join("; ")))
    }
}

fn files(catalog: &Catalog) -> StringsByPath {
    let mut sources: Vec<_> = catalog.sources().collect();
    sources.extend(&catalog.manifest.source);
    // Hashing is most of a locked build, and each file keeps its digest.
    jobs::for_each(sources.len(), &|position| {
        sources[position].sha256();
    });
    let mut files = StringsByPath::new();
    for source in sources {
        files.insert(source.path.clone(), hex(source.sha256()));
    }
    files
}

/// Text that changes whenever the object at `path` does. A build runs again when it has.
pub fn object_digest(path: &str) -> Result<String> {
    let disk = Path::new(path);
    if !disk.is_file() {
        return Ok(ABSENT.into());
    }
    env::stamp(disk);
    digest_of(disk)
}

/// These files have no limit on their size, so none is held whole.
fn digest_of(file: &Path) -> Result<String> {
    let failed = Error::io("read", file);
    let mut reader = BufReader::new(std::fs::File::open(file).map_err(&failed)?);
    let mut hasher = Sha256::new();
    loop {
        let block = reader.fill_buf().map_err(&failed)?;
        if block.is_empty() {
            return Ok(hex(&hasher.finalize()));
        }
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
}

fn differs_in_line_ends(catalog: &Catalog, path: &str, locked: &str) -> bool {
    let Ok(source) = Source::read(path.into(), catalog.root.join(path)) else { return false };
    let unix = source.text().replace("\r\n", "\n");
    [unix.replace('\n', "\r\n"), unix].iter().any(|text| hex(&sha256(text.as_bytes())) == locked)
}
