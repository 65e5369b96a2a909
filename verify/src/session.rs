//! The toolchain and cache of one verification.

use crate::cache::Cache;
use crate::{Options, jobs};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use ukembed_catalog::{Error, Result};
use ukembed_iree::{HOW_TO_GET_IREE, IREE_DIR, PINNED_RELEASE, Toolchain, host};

pub(crate) struct Session<'a> {
    pub options: &'a Options,
    pub tools: Toolchain,
    pub cache: Cache,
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
            Self { options, tools, cache, health: OnceLock::new() }
        }))
    }

    pub(crate) fn open(options: &'a Options) -> Result<Self> {
        Self::try_open(options)?
            .ok_or_else(|| Error::Setup(format!("iree-opt was not found\n{HOW_TO_GET_IREE}")))
    }

    pub(crate) fn release(&self) -> Result<String> {
        self.cache
            .text(&self.cache.key("release", &[]), || self.tools.release().map_err(Error::Setup))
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
