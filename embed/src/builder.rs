//! The `build.rs` front end.

use crate::embed::{Emit, Request, embed_then};
use crate::{Encoding, Error, Level, cargo};
use std::path::Path;
use std::time::Duration;
use ukembed_catalog::{self as catalog, Diagnostic, Severity};
use ukembed_host::env;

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
}

impl Build {
    /// The catalog in the folder `dir`, which is relative to the crate.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self {
            request: Request {
                dir: dir.as_ref().into(),
                emit: vec![Emit::Rust],
                ..Request::default()
            },
        }
    }

    /// Takes only these files, given relative to the catalog, instead of all that are in it.
    ///
    /// ```no_run
    /// ukembed_build::Build::new("ukernels").files(["gfx942/patterns.mlir", "matmul.mlir"]).embed("kernels");
    /// ```
    pub fn files(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.request
            .files
            .get_or_insert_default()
            .extend(files.into_iter().map(|file| file.as_ref().into()));
        self
    }

    /// The GPUs to build for, such as `"gfx942;gfx11-generic"`. An empty list means none.
    ///
    /// Without this, the list is `UKEMBED_TARGETS`, else `GPU_TARGETS`, else every file is embedded.
    pub fn targets(&mut self, list: impl AsRef<str>) -> &mut Self {
        self.request.targets = Some(list.as_ref().into());
        self
    }

    /// Whether a listed target that gets no file of its own is an error, and not a warning.
    pub fn require_targets(&mut self, require: bool) -> &mut Self {
        self.request.options.require_targets = require;
        self
    }

    /// The version of an SDK, which chooses the default among conflicting components.
    pub fn sdk(&mut self, name: impl AsRef<str>, version: impl AsRef<str>) -> &mut Self {
        self.request.sdks.push(format!("{}={}", name.as_ref(), version.as_ref()));
        self
    }

    /// How much to prove.
    pub fn level(&mut self, level: Level) -> &mut Self {
        self.request.options.level = level;
        self
    }

    /// Accepts a rule's findings everywhere.
    pub fn allow(&mut self, rule: impl AsRef<str>) -> &mut Self {
        self.request.options.allow.push(rule.as_ref().into());
        self
    }

    /// Whether warnings fail the build.
    pub fn deny_warnings(&mut self, deny: bool) -> &mut Self {
        self.request.options.deny_warnings = deny;
        self
    }

    /// The form in which files are embedded.
    pub fn encoding(&mut self, encoding: Encoding) -> &mut Self {
        self.request.encoding = encoding;
        self
    }

    /// Whether each file is compressed, to be inflated on its first use.
    pub fn compress(&mut self, compress: bool) -> &mut Self {
        self.request.compress = compress;
        self
    }

    /// How long one run of a tool, or one file's RUN lines, may take. The default is a minute.
    pub fn timeout(&mut self, limit: Duration) -> &mut Self {
        self.request.options.timeout = limit;
        self
    }

    /// Verifies the catalog and writes the table that `ukembed::include_table!(name)` includes.
    ///
    /// On failure it shows the errors in Cargo's output and ends the build script.
    pub fn embed(&self, name: &str) {
        if let Err(error) = self.try_embed(name) {
            // Cargo shows a failed script's standard error whole, so only headlines go before it.
            error.0.headlines().iter().for_each(|line| cargo::say("error", line));
            eprintln!("{error}");
            std::process::exit(if error.is_catalog_fault() { 1 } else { 2 });
        }
    }

    /// Like [`embed`](Self::embed), but returns a failure.
    ///
    /// # Errors
    ///
    /// When the catalog has faults, or the call or the environment is wrong.
    pub fn try_embed(&self, name: &str) -> Result<(), Error> {
        let result = self.run(name);
        cargo::watch(&self.request.dir);
        result.map_err(Error)
    }

    fn run(&self, name: &str) -> catalog::Result<()> {
        let outside = || {
            catalog::Error::Setup("OUT_DIR is not set: `Build` works only in a build script".into())
        };
        let mut request = self.request.clone();
        request.name = name.into();
        request.out = env::inherited("OUT_DIR").ok_or_else(outside)?.into();
        request.is_out_dir = true;
        request.options.default_cache = Some(request.out.join("ukembed-cache"));

        let mut report = embed_then(&request, cargo::publish)?;
        if !report.passed() {
            return Err(catalog::Error::Faults(report.diagnostics));
        }
        if request.dir.canonicalize().is_ok_and(|dir| request.out.starts_with(dir)) {
            let warning = Diagnostic::warning(
                "rebuilds",
                "the catalog holds Cargo's output, so every build reruns this script",
            );
            report.diagnostics.push(warning.help("move the catalog into a folder of its own"));
        }
        // Cargo shows all of these as warnings, and of the notes only that on the lock asks for anything.
        let shown = report
            .diagnostics
            .iter()
            .filter(|d| d.severity == Severity::Warning || d.rule == ukembed_verify::rule::LOCK);
        shown.for_each(|diagnostic| cargo::say("warning", &diagnostic.render(false)));
        Ok(())
    }
}
