//! The two ways to fail.

use crate::Diagnostic;
use std::fmt;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The catalog is wrong: exit status 1.
    Faults(Vec<Diagnostic>),
    /// The call or the environment is wrong: exit status 2.
    Setup(String),
}

impl Error {
    /// For `map_err`: "cannot {verb} {path}: {cause}".
    pub fn io<'a>(verb: &'a str, path: &'a Path) -> impl Fn(std::io::Error) -> Self + 'a {
        move |cause| ukembed_host::Error::io(verb, path)(cause).into()
    }

    /// Fails if there is any fault.
    pub fn unless_empty(faults: Vec<Diagnostic>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::Faults(faults)) }
    }
}

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self::Faults(vec![fault])
    }
}

impl From<ukembed_host::Error> for Error {
    fn from(error: ukembed_host::Error) -> Self {
        Self::Setup(error.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
