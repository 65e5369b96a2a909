//! What a caller can ask of verification.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use ukembed_iree::host;

/// How much to prove. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Each file parses in `iree-opt` with no unregistered dialect, and its RUN lines pass.
    Lit,
    /// Patterns, kernels and targets agree with each other.
    #[default]
    Check,
    /// Each pattern compiles to a code object for its targets, with its kernel in it.
    Lower,
    /// Each kernel computes the right numbers, emulated on the CPU. A build script needs the `run` feature for it.
    Run,
}

#[doc(hidden)]
impl Level {
    pub const ALL: &[Self] = &[Self::Lit, Self::Check, Self::Lower, Self::Run];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lit => "lit",
            Self::Check => "check",
            Self::Lower => "lower",
            Self::Run => "run",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|level| level.name() == name)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Hears how far long work has come.
pub trait Progress: fmt::Debug + Send + Sync {
    /// `done` of the `total` steps of `stage` are over.
    fn update(&self, stage: &str, done: usize, total: usize);
}

#[derive(Clone, Debug)]
pub struct Options {
    pub level: Level,
    /// Rules to accept everywhere.
    pub allow: Vec<String>,
    pub deny_warnings: bool,
    pub require_targets: bool,
    pub install_iree: bool,
    pub no_cache: bool,
    /// Where results go when `UKEMBED_CACHE_DIR` is unset. By default, the user's cache.
    pub default_cache: Option<PathBuf>,
    /// For one run of a tool, or one file's RUN lines.
    pub timeout: Duration,
    pub progress: Option<Arc<dyn Progress>>,
}

impl Options {
    pub const TIMEOUT_SECONDS: u64 = 60;

    pub(crate) fn cache_dir(&self) -> Option<PathBuf> {
        if self.no_cache {
            return None;
        }
        host::path("UKEMBED_CACHE_DIR")
            .or_else(|| self.default_cache.clone())
            .or_else(host::cache_home)
    }

    pub(crate) fn update(&self, stage: &str, done: usize, total: usize) {
        if let Some(progress) = &self.progress {
            progress.update(stage, done, total);
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: Level::default(),
            allow: Vec::new(),
            deny_warnings: false,
            require_targets: false,
            install_iree: false,
            no_cache: false,
            default_cache: None,
            timeout: Duration::from_secs(Self::TIMEOUT_SECONDS),
            progress: None,
        }
    }
}
