//! The toolchain and cache of one verification.

use crate::cache::Cache;
use crate::{Options, jobs};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use ukembed_catalog::{Error, Result, Source, Target};
use ukembed_iree::{Facts, HOW_TO_GET_IREE, IREE_DIR, PINNED_RELEASE, Parsed, Toolchain, host};

pub(crate) struct Session<'a> {
    pub options: &'a Options,
    pub tools: Toolchain,
    pub cache: Cache,
    release: OnceLock<String>,
    health: OnceLock<std::result::Result<(), String>>,
}

impl<'a> Session<'a> {
    /// `None` when there is no IREE to be found.
    pub(crate) fn try_open(options: &'a Options) -> Result<Option<Self>> {
        if options.install_iree && host::path(IREE_DIR).is_none() {
            install(None, options)?;
        }
        Ok(Toolchain::find(options.timeout).map_err(Error::Setup)?.map(|tools| {
            let cache = Cache::new(options.cache_dir(), &tools.identity());
            Self { options, tools, cache, release: OnceLock::new(), health: OnceLock::new() }
        }))
    }

    pub(crate) fn open(options: &'a Options) -> Result<Self> {
        Self::try_open(options)?
            .ok_or_else(|| Error::Setup(format!("iree-opt was not found\n{HOW_TO_GET_IREE}")))
    }

    pub(crate) fn release(&self) -> Result<String> {
        if let Some(release) = self.release.get() {
            return Ok(release.clone());
        }
        let release = self
            .cache
            .text(&self.cache.key("release", &[]), || self.tools.release().map_err(Error::Setup))?;
        Ok(self.release.get_or_init(|| release).clone())
    }

    /// `None` for a processor that IREE does not know.
    pub(crate) fn facts(&self, processor: &Target) -> Result<Option<Facts>> {
        let key = self.cache.key("target", &[processor.as_str().as_bytes()]);
        Ok(Facts::read(
            &self
                .cache
                .text(&key, || self.tools.describe(processor.as_str()).map_err(Error::Setup))?,
        ))
    }

    /// Whether each name is an op. One is left out if `iree-opt` could not tell.
    pub(crate) fn ops(&self, names: BTreeSet<&str>) -> Result<BTreeMap<String, bool>> {
        let key = |name: &str| self.cache.key("op", &[name.as_bytes()]);
        let cached = names
            .iter()
            .filter_map(|name| Some((name.to_string(), self.cache.get(&key(name))? == [1])));
        let mut known: BTreeMap<_, _> = cached.collect();
        let new: Vec<_> = names.into_iter().filter(|name| !known.contains_key(*name)).collect();
        if !new.is_empty() {
            for (name, exists) in new
                .iter()
                .zip(self.tools.knows_ops(&new).map_err(Error::Setup)?.unwrap_or_default())
            {
                self.cache.put(&key(name), &[u8::from(exists)]);
                known.insert(name.to_string(), exists);
            }
        }
        Ok(known)
    }

    /// A function of a valid file, as text whose locations are in `file`.
    pub(crate) fn function_text(
        &self,
        source: &Source,
        name: &str,
        file: &str,
    ) -> Result<Option<String>> {
        Ok(match self.tools.parse(&source.bytes).map_err(Error::Setup)? {
            Parsed::Valid(generic) => generic.function(name, file),
            Parsed::Invalid(_) => None,
        })
    }

    /// Call this before blaming a file for what may be a broken tool.
    pub(crate) fn check_health(&self) -> Result<()> {
        self.health.get_or_init(|| self.tools.check_health()).clone().map_err(Error::Setup)
    }

    /// Works through `items` in parallel, showing progress.
    pub(crate) fn map<T: Sync, R: Send + Sync>(
        &self,
        stage: &str,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let done = AtomicUsize::new(0);
        self.options.update(stage, 0, items.len());
        jobs::map(items, |item| {
            let result = work(item);
            self.options.update(stage, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            result
        })
    }
}

/// Installs a release, by default the pinned one, and returns its folder.
pub fn install(release: Option<&str>, options: &Options) -> Result<PathBuf> {
    let release = release.unwrap_or(PINNED_RELEASE);
    let stage = format!("Installing IREE {release}");
    let dir = ukembed_iree::install(release, &|| options.update(&stage, 0, 1));
    options.update(&stage, 1, 1);
    dir.map_err(Error::Setup)
}

/// The tools that verification would use, as `key: value` lines.
pub fn describe_toolchain(options: &Options) -> Result<String> {
    let session = Session::open(options)?;
    session.check_health()?;
    let tools = &session.tools;
    let filecheck = ukembed_iree::filecheck::find(Some(tools.dir()));
    Ok(format!(
        "release: {}\nfolder: {}\nfound through: {}\nFileCheck: {}\n",
        session.release()?,
        tools.dir().display(),
        tools.origin(),
        filecheck.map_or("not found".into(), |path| path.display().to_string()),
    ))
}
