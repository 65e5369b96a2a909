//! One file.

use crate::function::Function;
use crate::op::Named;
use crate::pattern::Pattern;
use nanoserde::{DeBin, SerBin};
use std::collections::BTreeSet;

#[derive(Debug, Default, SerBin, DeBin)]
pub struct Module {
    pub patterns: Vec<Pattern>,
    /// The positions of the PDL patterns that are in a module within the file's own. IREE does not
    /// look there.
    pub nested_patterns: Vec<usize>,
    pub functions: Vec<Function>,
    /// Every symbol that it defines.
    pub symbols: BTreeSet<String>,
    /// The symbols of its own that a tuning spec asks for, which MLIR does not verify.
    pub imports: Vec<Named>,
}
