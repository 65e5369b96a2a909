//! The digests of all that a verdict on a catalog depends on.

use crate::test_data::test_data;
use crate::{Catalog, Error, Result, Source, hex, sha256};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;
use ukembed_host::jobs;

/// How many differences a message names.
const SHOWN: usize = 5;

/// SHA-256 digests, by path in the catalog.
#[derive(Debug, PartialEq, Eq)]
pub struct Contents {
    /// Each MLIR file, and the manifest.
    pub(super) files: BTreeMap<String, String>,
    /// The other files under `test/`, which RUN lines read. Format 1 does not record them.
    pub(super) test_data: Option<BTreeMap<String, String>>,
}

fn sources(catalog: &Catalog) -> impl Iterator<Item = &Arc<Source>> {
    catalog.sources().chain(&catalog.manifest.source)
}

impl Contents {
    pub fn of(catalog: &Catalog) -> Result<Self> {
        // Hashing is most of a locked build, and each file keeps its digest.
        let sources: Vec<_> = sources(catalog).collect();
        let entry = |source: &&Arc<Source>| (source.path.clone(), hex(source.sha256()));
        let shares = jobs::map(&Vec::from_iter(sources.chunks(64)), |share| {
            Ok::<_, Error>(share.iter().map(entry).collect::<Vec<_>>())
        })?;
        let mut data = BTreeMap::new();
        for (path, disk) in test_data(catalog)? {
            data.insert(path, digest_of(&disk).map_err(Error::io("read", &disk))?);
        }
        Ok(Self { files: shares.into_iter().flatten().collect(), test_data: Some(data) })
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&String, &String)> {
        self.files.iter().chain(self.test_data.iter().flatten())
    }

    /// How `catalog` differs from what is recorded here, if it does.
    pub fn difference(&self, catalog: &Catalog) -> Result<Option<String>> {
        let mut now = Self::of(catalog)?;
        if self.test_data.is_none() {
            now.test_data = None;
        }
        let (locked, now) =
            (BTreeMap::from_iter(self.entries()), BTreeMap::from_iter(now.entries()));
        let changed = now.iter().filter_map(|(path, digest)| {
            let how = match locked.get(path) {
                Some(old) if old == digest => return None,
                Some(old) if differs_in_line_ends(catalog, path, old) => {
                    "has other line ends (did Git convert them?)"
                }
                Some(_) => "has changed",
                None => "was added",
            };
            Some(format!("{path} {how}"))
        });
        let removed = locked.keys().filter(|path| !now.contains_key(*path));
        let mut all = changed.chain(removed.map(|path| format!("{path} was removed")));
        let shown: Vec<_> = all.by_ref().take(SHOWN).collect();
        let more = if all.next().is_some() { "; and more" } else { "" };
        Ok((!shown.is_empty()).then(|| shown.join("; ") + more))
    }
}

/// Test data has no limit on its size, so it is never held whole.
fn digest_of(file: &Path) -> std::io::Result<String> {
    let (mut reader, mut hasher) = (BufReader::new(std::fs::File::open(file)?), Sha256::new());
    loop {
        let block = reader.fill_buf()?;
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
