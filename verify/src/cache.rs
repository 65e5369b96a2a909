//! Results, keyed on all that they depend on. Whatever goes wrong here is a miss.

use nanoserde::{DeBin, SerBin};
use std::collections::HashMap;
use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use ukembed_diagnostics::{hex, sha256};
use ukembed_host::{env, output};

const MAX_BYTES: u64 = 256 << 20;
/// What even an empty entry takes on disk.
const BLOCK: u64 = 4096;

pub struct Key(String);

/// Each key, with its value.
type Entries = Vec<(String, Vec<u8>)>;

pub struct Cache {
    dir: Option<PathBuf>,
    /// Stands for the program that computes the results, and for the tools that it runs. There is none
    /// where a build system sees to it that those are the same.
    salt: Option<[u8; 32]>,
    max_bytes: u64,
    grew: AtomicBool,
    /// The values that are not on the disk.
    held: Mutex<HashMap<String, Vec<u8>>>,
    /// For each key that this run has asked for, a lock that is held while its value is computed.
    turns: Mutex<HashMap<String, Arc<Mutex<()>>>>,
}

impl Cache {
    /// Any change to ukembed's code gives another program, and so other keys.
    pub fn new(dir: Option<PathBuf>, tools: &str) -> Self {
        let program = env::own_stamp();
        Self {
            dir: program.as_ref().and(dir).map(|dir| dir.join("results")),
            salt: Some(sha256(format!("{} {tools}", program.unwrap_or_default()).as_bytes())),
            max_bytes: MAX_BYTES,
            grew: false.into(),
            held: Mutex::default(),
            turns: Mutex::default(),
        }
    }

    /// One in memory, which starts with what these files have from [`Self::to_bytes`].
    pub(crate) fn prepared(files: &[PathBuf]) -> ukembed_host::Result<Self> {
        let mut cache = Self::new(None, "");
        cache.salt = None;
        for file in files {
            let bytes = fs::read(file).map_err(ukembed_host::Error::io("read", file))?;
            lock(&cache.held).extend(Entries::deserialize_bin(&bytes).unwrap_or_default());
        }
        Ok(cache)
    }

    /// All that is in memory.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut entries = Entries::from_iter(lock(&self.held).drain());
        entries.sort();
        entries.serialize_bin()
    }

    /// Text for a key, which changes with a tool that the salt does not cover.
    pub fn stamp(&self, tool: &Path) -> String {
        self.salt.map(|_| env::stamp(tool)).unwrap_or_default()
    }

    pub fn key(&self, kind: &str, parts: &[&[u8]]) -> Key {
        let mut bytes = [&self.salt.unwrap_or_default(), kind.as_bytes()].concat();
        for part in parts {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        Key(hex(&sha256(&bytes)))
    }

    pub fn get_bytes(&self, key: &Key) -> Option<Vec<u8>> {
        if let Some(value) = lock(&self.held).get(&key.0) {
            return Some(value.clone());
        }
        let mut entry = fs::read(self.dir.as_ref()?.join(&key.0)).ok()?;
        let sum = entry.split_off(entry.len().checked_sub(32)?);
        (sum == checksum(key, &entry)).then_some(entry)
    }

    pub fn put_bytes(&self, key: &Key, value: &[u8]) {
        let is_on_disk = self.dir.as_ref().is_some_and(|dir| {
            self.grew.store(true, Ordering::Relaxed);
            output::replace(&dir.join(&key.0), &[value, &checksum(key, value)].concat()).is_ok()
        });
        if !is_on_disk {
            lock(&self.held).insert(key.0.clone(), value.into());
        }
    }

    pub fn get<T: DeBin>(&self, key: &Key) -> Option<T> {
        T::deserialize_bin(&self.get_bytes(key)?).ok()
    }

    pub fn put(&self, key: &Key, value: &impl SerBin) {
        self.put_bytes(key, &value.serialize_bin());
    }

    /// The known value, or else what `compute` gives, which is then kept. A failure is not.
    ///
    /// A run computes each value once, even with no folder, and even if two threads ask at once.
    pub fn get_or<T: DeBin + SerBin, E>(
        &self,
        key: &Key,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Ok(value) = self.get_or_try(key, || compute().map(Ok::<T, Infallible>))?;
        Ok(value)
    }

    /// Likewise, for work that can also end in a way that is no error and is not to be kept.
    pub fn get_or_try<T: DeBin + SerBin, U, E>(
        &self,
        key: &Key,
        compute: impl FnOnce() -> Result<Result<T, U>, E>,
    ) -> Result<Result<T, U>, E> {
        let turn = lock(&self.turns).entry(key.0.clone()).or_default().clone();
        let _turn = lock(&turn);
        if let Some(value) = self.get(key) {
            return Ok(Ok(value));
        }
        Ok(compute()?.inspect(|value| self.put(key, value)))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Cache {
    fn drop(&mut self) {
        if let (Some(dir), true) = (&self.dir, *self.grew.get_mut()) {
            trim(dir, self.max_bytes, |name| {
                name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
            });
        }
    }
}

/// Keeps the newest entries of `dir` that fit, counting staged files and leaving others alone.
pub fn trim(dir: &Path, max_bytes: u64, is_entry: impl Fn(&str) -> bool) {
    let entries = fs::read_dir(dir).into_iter().flatten().filter_map(|entry| {
        let entry = entry.ok()?;
        let name = entry.file_name().into_string().ok()?;
        let is_ours = is_entry(&name) || name.starts_with(output::STAGED_PREFIX);
        let metadata = entry.metadata().ok().filter(|_| is_ours)?;
        Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK), entry.path()))
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    let mut total = 0;
    for (_, size, path) in entries.iter().rev() {
        total += size;
        if total > max_bytes {
            let _ = fs::remove_file(path);
        }
    }
}

/// Covers the key too, so that an entry under the wrong name is a miss.
fn checksum(key: &Key, value: &[u8]) -> [u8; 32] {
    sha256(&[key.0.as_bytes(), &sha256(value)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_is_bounded_and_other_files_are_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let mut cache = Cache::new(Some(dir.path().into()), "");
        cache.max_bytes = 5 * BLOCK;
        (0..20).for_each(|i| cache.put_bytes(&cache.key("kind", &[&[i]]), b""));
        fs::write(dir.path().join("results/notes.txt"), "mine").unwrap();
        drop(cache);
        assert_eq!(fs::read_dir(dir.path().join("results")).unwrap().count(), 5 + 1);
    }
}
