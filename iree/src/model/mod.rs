//! What a file means to IREE: its patterns and its functions.
//!
//! These types are cached as they are, so a change to them needs a new `cache::FORMAT` in `verify/`.

mod config;
mod function;
mod info;
mod intrinsic;
mod matcher;
mod pattern;
mod pdl;
mod space;
mod transform;

pub use config::Config;
pub use function::Function;
pub use info::{CONSTRAINTS_KEY, Info, Layout, MATCH_KEYS};
pub use intrinsic::Intrinsic;
pub use pattern::*;
pub use space::{Extent, Space};

use crate::ir::{self, Op};
use crate::{Generic, Result};
use nanoserde::{DeBin, SerBin};

#[derive(Debug, Default, SerBin, DeBin)]
pub struct Module {
    pub patterns: Vec<Pattern>,
    pub functions: Vec<Function>,
    /// Every symbol that it defines.
    pub symbols: Vec<String>,
    /// The symbols of its own that a tuning spec asks for, which MLIR does not verify.
    pub imports: Vec<Named>,
}

impl Module {
    pub fn read(generic: &Generic) -> Result<Self> {
        let top = ir::read(&generic.text, generic.lines_before)?;
        let items = items(&top);
        let mut patterns: Vec<_> =
            items.iter().filter(|op| op.name == "pdl.pattern").map(|op| pdl::read(op)).collect();
        patterns.extend(transform::read(&items));
        Ok(Self {
            patterns,
            functions: items.iter().filter_map(|op| Function::read(op)).collect(),
            symbols: items.iter().filter_map(|op| op.string("sym_name")).collect(),
            imports: transform::imports(&items),
        })
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub fn to_bytes(module: &Result<Self>) -> Vec<u8> {
        match module {
            Ok(module) => [vec![1], module.serialize_bin()].concat(),
            Err(why) => [&[0], why.as_bytes()].concat(),
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match bytes.split_first() {
            Some((1, module)) => Self::deserialize_bin(module).map_err(|error| error.to_string()),
            other => Err(String::from_utf8_lossy(other.map_or(&[], |(_, why)| why)).into_owned()),
        }
    }
}

/// The ops in a module, through any modules that wrap them.
pub(crate) fn items<'o, 'a>(op: &'o Op<'a>) -> Vec<&'o Op<'a>> {
    if op.name == "builtin.module" { op.children().flat_map(items).collect() } else { vec![op] }
}
