//! Why a build script's embedding failed.

use std::fmt;

/// A failure of `try_embed`. It prints each error with its place and its remedy.
///
/// ```no_run
/// match ukembed_tables::Locked::new("ukernels").try_embed("kernels") {
///     Ok(()) => println!("cargo::rustc-cfg=has_kernels"),
///     Err(error) if error.is_catalog_fault() => panic!("{error}"),
///     Err(_) => println!("cargo::warning=building without kernels"),
/// }
/// ```
pub struct Error(pub(crate) ukembed_diagnostics::Error);

impl Error {
    /// Whether the catalog is wrong, and not the call or the environment (such as a missing IREE).
    pub fn is_catalog_fault(&self) -> bool {
        matches!(self.0, ukembed_diagnostics::Error::Faults(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same words as `Display`, since `unwrap` and `main` print this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
