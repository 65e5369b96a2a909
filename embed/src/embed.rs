//! Verifying a selection and, if it passes, writing its tables.

use ukembed_diagnostics::{Error, Result};
use ukembed_tables::__private::{Plan, Request, Verified};
use ukembed_verify::{Options, Runner, Verification, bytecode, verify, verify_unless_locked};

/// The form in which files are embedded.
///
/// ```no_run
/// use ukembed_build::{Build, Encoding};
///
/// Build::new("ukernels").encoding(Encoding::Bytecode).compress(true).embed("kernels");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// The files as they are.
    #[default]
    Text,
    /// MLIR bytecode without locations. Writing it needs IREE, even with a lock, and an older IREE
    /// may not read it.
    Bytecode,
}

#[cfg(feature = "run")]
pub(crate) const RUNNER: Option<&dyn Runner> = Some(&ukembed_run::Emulator);
#[cfg(not(feature = "run"))]
pub(crate) const RUNNER: Option<&dyn Runner> = None;

pub fn embed(request: &Request, encoding: Encoding, options: &Options) -> Result<Verification> {
    let catalog = request.load()?;
    let plan = Plan::new(request, &catalog)?;
    let report = match encoding {
        Encoding::Text => verify_unless_locked(&plan.selection, options, RUNNER)?,
        // A table names one release, so the one that writes the bytecode must be the one that verified it.
        Encoding::Bytecode => verify(&plan.selection, options, RUNNER)?,
    };
    if report.passed() {
        let is_bytecode = encoding == Encoding::Bytecode;
        let bytecode = if is_bytecode { Some(bytecode(&plan.selection, options)?) } else { None };
        let level = report.level_passed(&plan.selection);
        plan.write(&Verified { level, iree_release: report.iree_release.clone(), bytecode })?;
    }
    Ok(report)
}

/// Writes tables that say that they had no verdict, for the tools that are to verify them.
pub fn embed_unverified(request: &Request, encoding: Encoding) -> Result<()> {
    if encoding == Encoding::Bytecode {
        let why = "writing bytecode needs IREE, so a table that IREE's tools link cannot hold it\nLeave the encoding as text.";
        return Err(Error::Setup(why.into()));
    }
    Plan::new(request, &request.load()?)?.write(&Verified::NOT)
}
