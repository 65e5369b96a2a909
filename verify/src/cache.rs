//! Results, keyed on all that they depend on. Whatever goes wrong here is a miss.

use nanoserde::{DeBin, SerBin};
use std::collections::HashMap;
use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use ukembed_diagnostics::{hex, sha256};
use ukembed_host::{env, output};

const MAX_BYTES: u64 = 256 << 20;
/// What even an empty entry takes on disk.
const BLOCK: u64 = 4096;

pub struct Key(String);

/// Its lock is held while its value is computed. It holds the value if the disk does not.
type Slot = Arc<Mutex<Option<Vec<u8>>>>;

pub struct Cache {
    dir: Option<PathBuf>,
    /// Stands for the program that computes the results, and for the tools that it runs.
    salt: [u8; 32],
    max_bytes: u64,
    grew: AtomicBool,
    /// One for each key that this run has asked for.
    slots: Mutex<HashMap<String, Slot>>,
}

impl Cache {
    /// Any change to ukembed's code gives another program, and so other keys.
    pub fn new(dir: Option<PathBuf>, tools: &str) -> Self {
        let program = env::own_stamp();
        Self {
            dir: program.as_ref().and(dir).map(|dir| dir.join("results")),
            salt: sha256(format!("{} {tools}", program.unwrap_or_default()).as_bytes()),
            max_bytes: MAX_BYTES,
            grew: false.into(),
            slots: Mutex::default(),
        }
    }

    pub fn key(&self, kind: &str, parts: &[&[u8]]) -> Key {
        let mut bytes = [&self.salt, kind.as_bytes()].concat();
        for part in parts {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        Key(hex(&sha256(&bytes)))
    }

    pub fn get_bytes(&self, key: &Key) -> Option<Vec<u8>> {
        let mut entry = fs::read(self.dir.as_ref()?.join(&key.0)).ok()?;
        let sum = entry.split_off(entry.len().checked_sub(32)?);
        (sum == checksum(key, &entry)).then_some(entry)
    }

    /// Returns whether it is on the disk.
    pub fn put_bytes(&self, key: &Key, value: &[u8]) -> bool {
        let Some(dir) = &self.dir else { return false };
        self.grew.store(true, Ordering::Relaxed);
        output::replace(&dir.join(&key.0), &[value, &checksum(key, value)].concat()).is_ok()
    }

    pub fn get<T: DeBin>(&self, key: &Key) -> Option<T> {
        T::deserialize_bin(&self.get_bytes(key)?).ok()
    }

    pub fn put(&self, key: &Key, value: &impl SerBin) {
        if self.dir.is_some() {
            self.put_bytes(key, &value.serialize_bin());
        }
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
        let slot = self.slot(key);
        let mut held = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let known = held.clone().or_else(|| self.get_bytes(key));
        if let Some(Ok(value)) = known.map(|bytes| T::deserialize_bin(&bytes)) {
            return Ok(Ok(value));
        }
        let result = compute()?;
        if let Ok(value) = &result {
            *held = Some(value.serialize_bin()).filter(|bytes| !self.put_bytes(key, bytes));
        }
        Ok(result)
    }

    fn slot(&self, key: &Key) -> Slot {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.entry(key.0.clone()).or_default().clone()
    }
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
        (0..20).for_each(|i| assert!(cache.put_bytes(&cache.key("kind", &[&[i]]), b"")));
        fs::write(dir.path().join("results/notes.txt"), "mine").unwrap();
        drop(cache);
        assert_eq!(fs::read_dir(dir.path().join("results")).unwrap().count(), 5 + 1);
    }
}
