//! An item of `patterns`: which ops a pattern takes, in terms that do not depend on how it is written.

use serde::{Deserialize, Serialize};
use ukembed_model::{Bounds, Extent};

#[derive(Serialize, Deserialize)]
pub struct Pattern {
    /// As rows name it.
    pub pattern: String,
    pub file: String,
    pub targets: Vec<String>,
    pub benefit: Option<i64>,
    pub sizes: Vec<Size>,
    /// All else that it requires, in words. Sorted.
    pub conditions: Vec<String>,
    /// Each `key = value` in what it leaves on the op, apart from its kernel.
    pub sets: Vec<String>,
}

/// What a pattern requires of a size that it names, such as M.
#[derive(Debug, Serialize, Deserialize)]
pub struct Size {
    pub name: String,
    pub multiple: i64,
    pub min: i64,
    pub max: Option<i64>,
}

impl Size {
    pub(crate) fn new(name: String, extent: &Extent) -> Self {
        Self { name, multiple: extent.multiple, min: extent.min, max: extent.max }
    }

    pub(crate) fn extent(&self) -> Extent {
        Bounds { multiple: Some(self.multiple), min: Some(self.min), max: self.max }.into()
    }
}
