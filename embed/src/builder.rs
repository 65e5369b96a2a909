//! The `build.rs` front end.

use crate::embed::{RUNNER, embed};
use crate::{Encoding, Error, Level};
use std::path::Path;
use std::time::Duration;
use ukembed_diagnostics::Diagnostic;
use ukembed_tables::__private::{Request, embed_in_build_script, exit_with};
use ukembed_verify::Options;

/// One catalog, and how to verify and embed it.
///
/// ```no_run
/// use std::time::Duration;
/// use ukembed_build::{Build, Level};
///
/// Build::new("ukernels")
///     .targets("gfx9-4-generic;gfx1100")
///     .require_targets(true)
///     .sdk("rocm", "6.3.2")
///     .level(Level::Lit)
///     .allow("empty-component")
///     .deny_warnings(true)
///     .timeout(Duration::from_secs(300))
///     .embed("kernels");
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    request: Request,
    encoding: Encoding,
    options: Options,
}

impl Build {
    /// The catalog in the folder `dir`, which is relative to the crate.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        let request = Request::for_folder(dir.as_ref());
        Self { request, encoding: Encoding::default(), options: Options::default() }
    }

    /// Takes only these files, given relative to the catalog, instead of all that are in it.
    ///
    /// ```no_run
    /// ukembed_build::Build::new("ukernels").files(["gfx942/patterns.mlir", "matmul.mlir"]).embed("kernels");
    /// ```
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
        self.options.require_targets = require;
        self
    }

    /// The version of an SDK, which chooses the default among conflicting components.
    pub fn sdk(&mut self, name: impl AsRef<str>, version: impl AsRef<str>) -> &mut Self {
        self.request.add_sdk(name.as_ref(), version.as_ref());
        self
    }

    /// How much to prove. Without this it is the manifest's `level`, else [`Level::Run`]. With
    /// `default-features = false`, which leaves out the emulator, the last resort is [`Level::Check`].
    pub fn level(&mut self, level: Level) -> &mut Self {
        self.options.level = Some(level);
        self
    }

    /// Accepts a rule's findings everywhere.
    pub fn allow(&mut self, rule: impl AsRef<str>) -> &mut Self {
        self.options.allow.push(rule.as_ref().into());
        self
    }

    /// Whether warnings fail the build.
    pub fn deny_warnings(&mut self, deny: bool) -> &mut Self {
        self.options.deny_warnings = deny;
        self
    }

    /// The form in which files are embedded.
    pub fn encoding(&mut self, encoding: Encoding) -> &mut Self {
        self.encoding = encoding;
        self
    }

    /// Whether each file is compressed, to be inflated on its first use.
    pub fn compress(&mut self, compress: bool) -> &mut Self {
        self.request.compress = compress;
        self
    }

    /// How long one run of a tool, or one file's RUN lines, may take. The default is a minute.
    pub fn timeout(&mut self, limit: Duration) -> &mut Self {
        self.options.timeout = limit;
        self
    }

    /// Verifies the catalog and writes the table that `ukembed::include_table!(name)` includes.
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
    /// When the catalog has faults, or the call or the environment is wrong.
    pub fn try_embed(&self, name: &str) -> Result<(), Error> {
        embed_in_build_script(&self.request, name, &|request| self.verify_and_write(request))
    }

    fn verify_and_write(&self, request: &Request) -> ukembed_diagnostics::Result<Vec<Diagnostic>> {
        let default_cache = Some(request.out.join("ukembed-cache"));
        let last_resort = if RUNNER.is_some() { Level::Run } else { Level::Check };
        let options = Options { default_cache, last_resort, ..self.options.clone() };
        let report = embed(request, self.encoding, &options)?;
        if report.passed() {
            Ok(report.diagnostics)
        } else {
            Err(ukembed_diagnostics::Error::Faults(report.diagnostics))
        }
    }
}
