//! What `ukembed embed` is asked to write.

use std::path::PathBuf;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    Rust,
    Json,
    C,
    /// A package around the C table, which it implies.
    Cmake,
}

#[derive(Clone, Debug)]
pub struct Emission {
    pub emit: Vec<Emit>,
    /// Whether the C table's names are file names, and not paths.
    pub flatten: bool,
    /// Where to write a make rule for what was read, and the time before anything was.
    pub depfile: Option<(PathBuf, SystemTime)>,
}

impl Emission {
    pub(super) fn has_c(&self) -> bool {
        self.emit.contains(&Emit::C) || self.emit.contains(&Emit::Cmake)
    }
}
