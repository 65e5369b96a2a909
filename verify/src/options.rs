//! What a caller can ask of verification.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use ukembed_catalog::{Demands, Level, Manifest, Policy};
use ukembed_diagnostics::{Diagnostic, Result};
use ukembed_host::env;
use ukembed_iree::IREE_DIR;

/// The help for a tool that ran out of time.
pub const RAISE_TIMEOUT: &str = "raise the limit with `--timeout` or `Build::timeout`";

/// Hears how far long work has come.
pub trait Progress: fmt::Debug + Send + Sync {
    /// `done` of the `total` steps of `stage` are over.
    fn update(&self, stage: &str, done: usize, total: usize);

    /// These will be in the report, and more work is to come.
    fn found(&self, findings: &[Diagnostic]);
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `None` leaves it to the manifest.
    pub level: Option<Level>,
    /// The level where neither names one.
    pub last_resort: Level,
    /// Rules to accept everywhere.
    pub allow: Vec<String>,
    /// Programs to probe with, besides those of the manifest.
    pub programs: Vec<PathBuf>,
    /// More flags for `iree-compile`, with which programs are compiled. They follow the manifest's.
    pub flags: Vec<String>,
    /// Whether to note what a built-in pattern cannot test. No catalog can mend that, so a build does not.
    pub note_any_body: bool,
    /// Whether to find the lines that a kernel's cost comes from, and to count IREE's own code too.
    pub explain_cost: bool,
    /// A folder for the program and the assembly of each case.
    pub dump: Option<PathBuf>,
    /// Whether rows will be shown, so that it is worth finding the line at which a proof ended.
    pub shows_rows: bool,
    /// Files or folders. With any, only what concerns them is compiled, run and reported.
    pub only: Vec<PathBuf>,
    pub deny_warnings: bool,
    pub require_targets: bool,
    pub install_iree: bool,
    /// The programs to use, if they are not to be found by looking.
    pub tools: Vec<PathBuf>,
    pub no_cache: bool,
    /// Files that [`prepare`](crate::prepare) made with the same program and tools. They replace the cache.
    pub prepared: Option<Vec<PathBuf>>,
    /// Where results go when `UKEMBED_CACHE_DIR` is unset. By default, the user's cache.
    pub default_cache: Option<PathBuf>,
    /// For one run of a tool, or one file's RUN lines.
    pub timeout: Duration,
    pub progress: Option<Arc<dyn Progress>>,
}

impl Options {
    pub const TIMEOUT_SECONDS: u64 = 60;

    pub fn policy(&self, manifest: &Manifest) -> Result<Policy> {
        let Self { level, deny_warnings, require_targets, .. } = *self;
        let demands = Demands { level, allow: self.allow.clone(), deny_warnings, require_targets };
        Policy::new(&demands, manifest, self.last_resort)
    }

    /// Whether the call says which IREE to use.
    pub(crate) fn names_iree(&self) -> bool {
        self.install_iree || !self.tools.is_empty() || env::path(IREE_DIR).is_some()
    }

    pub fn cache_dir(&self) -> Option<PathBuf> {
        if self.no_cache {
            return None;
        }
        env::path("UKEMBED_CACHE_DIR")
            .or_else(|| self.default_cache.clone())
            .or_else(env::cache_home)
    }

    /// Passes on those of `findings` that will be shown.
    pub fn announce(&self, findings: &[Diagnostic], policy: &Policy) {
        if let Some(progress) = &self.progress {
            let shown = findings.iter().filter(|finding| !policy.allows(finding));
            progress.found(&Vec::from_iter(shown.map(|it| policy.as_shown(it.clone()))));
        }
    }

    pub fn update(&self, stage: &str, done: usize, total: usize) {
        if let Some(progress) = &self.progress {
            progress.update(stage, done, total);
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: None,
            last_resort: Level::Run,
            allow: Vec::new(),
            programs: Vec::new(),
            flags: Vec::new(),
            note_any_body: false,
            explain_cost: false,
            dump: None,
            shows_rows: false,
            only: Vec::new(),
            deny_warnings: false,
            require_targets: false,
            install_iree: false,
            tools: Vec::new(),
            no_cache: false,
            prepared: None,
            default_cache: None,
            timeout: Duration::from_secs(Self::TIMEOUT_SECONDS),
            progress: None,
        }
    }
}
