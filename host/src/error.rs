//! A failure of the machine or of a tool, and so never of a catalog.

use std::fmt;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

/// The first line says what failed. Any others say more, or what to do.
#[derive(Clone, Debug)]
pub struct Error(pub String);

impl Error {
    /// For `map_err`: "cannot {verb} {path}: {cause}".
    pub fn io<'a>(verb: &'a str, path: &'a Path) -> impl Fn(std::io::Error) -> Self + 'a {
        move |cause| Self(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
