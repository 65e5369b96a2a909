//! The `build.rs` front end that takes its verdict from `ukembed.lock` alone.

use crate::cargo::{embed_in_build_script, exit_with};
use crate::plan::{Plan, Request, Verified};
use crate::{Error, Level};
use std::path::Path;
use ukembed_catalog::{Demands, lock};
use ukembed_diagnostics::Diagnostic;

/// One catalog whose `ukembed.lock` covers it, and how to embed it. It never runs IREE.
///
/// ```no_run
/// use ukembed_tables::{Level, Locked};
///
/// Locked::new("ukernels")
///     .targets("gfx9-4-generic;gfx1100")
///     .require_targets(true)
///     .sdk("rocm", "6.3.2")
///     .level(Level::Run)
///     .allow("empty-component")
///     .deny_warnings(true)
///     .compress(true)
///     .embed("kernels");
/// ```
#[derive(Clone, Debug)]
pub struct Locked {
    request: Request,
    demands: Demands,
}

impl Locked {
    /// The catalog in the folder `dir`, which is relative to the crate.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self { request: Request::for_folder(dir.as_ref()), demands: Demands::default() }
    }

    /// Takes only these files, given relative to the catalog. The lock must have been written for
    /// the same ones, with `ukembed lock --file`.
    pub fn files(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.request.add_files(files);
        self
    }

    /// The GPUs to build for, such as `"gfx942;gfx11-generic"`. An empty list means none.
    ///
    /// Without this, the list is `UKEMBED_TARGETS`, else `GPU_TARGETS`, else every file is embedded.
    pub fn targets(&mut self, list: impl AsRef<str>) -> &mut Self {
        self.request.set_targets(list.as_ref());
        self
    }

    /// Whether an empty list is an error, and also a listed target that gets no file of its own.
    pub fn require_targets(&mut self, require: bool) -> &mut Self {
        self.demands.require_targets = require;
        self
    }

    /// The version of an SDK, which chooses the default among conflicting components.
    pub fn sdk(&mut self, name: impl AsRef<str>, version: impl AsRef<str>) -> &mut Self {
        self.request.add_sdk(name.as_ref(), version.as_ref());
        self
    }

    /// The least level that the lock must record. Without this it is the manifest's `level`. With
    /// neither, a lock of [`Level::Check`] is enough, and the build says what was not checked.
    pub fn level(&mut self, level: Level) -> &mut Self {
        self.demands.level = Some(level);
        self
    }

    /// Accepts a rule's findings, and so a lock that was written with `--allow` for it.
    pub fn allow(&mut self, rule: impl AsRef<str>) -> &mut Self {
        self.demands.allow.push(rule.as_ref().into());
        self
    }

    /// Whether warnings fail the build, also those that the lock records.
    pub fn deny_warnings(&mut self, deny: bool) -> &mut Self {
        self.demands.deny_warnings = deny;
        self
    }

    /// Whether each file is compressed, to be inflated on its first use.
    pub fn compress(&mut self, compress: bool) -> &mut Self {
        self.request.compress = compress;
        self
    }

    /// Checks the lock and writes the table that `ukembed::include_table!(name)` includes.
    ///
    /// On failure it shows the errors in Cargo's output and ends the build script.
    pub fn embed(&self, name: &str) {
        if let Err(error) = self.try_embed(name) {
            exit_with(&error);
        }
    }

    /// Like [`embed`](Self::embed), but returns a failure.
    ///
    /// # Errors
    ///
    /// When the lock is missing, stale or weaker than what is asked for, which all count as
    /// [faults of the catalog](Error::is_catalog_fault). Also when the call is wrong.
    pub fn try_embed(&self, name: &str) -> Result<(), Error> {
        embed_in_build_script(&self.request, name, &|request| embed(request, &self.demands))
    }
}

/// Returns what there is to show.
fn embed(request: &Request, demands: &Demands) -> ukembed_diagnostics::Result<Vec<Diagnostic>> {
    let catalog = request.load()?;
    let plan = Plan::new(request, &catalog)?;
    let verdict = lock::sole_verdict(&plan.selection, demands)?;
    plan.write(&Verified {
        level: verdict.passed,
        iree_release: Some(verdict.iree),
        bytecode: None,
    })?;
    Ok(verdict.findings)
}
