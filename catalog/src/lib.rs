//! Reads a folder of MLIR files and its manifest, and selects files for targets. Runs no tools.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod budget;
mod catalog;
mod components;
mod diagnostic;
mod error;
pub mod limits;
mod manifest;
mod naming;
mod references;
mod render;
mod resolve;
mod sdk;
mod select;
mod source;
mod target;
mod target_list;
pub mod toml;
mod walk;

pub use budget::{Budget, Resource};
pub use catalog::{Catalog, File, FileId, MANIFEST, Test};
pub use components::{ComponentSet, Preference};
pub use diagnostic::{Diagnostic, Place, Severity, join, nearest, plural};
pub use error::{Error, Result};
pub use manifest::{Component, Manifest};
pub use references::{Lexeme, lexemes, strings};
pub use resolve::Resolution;
pub use sdk::Sdks;
pub use select::{Selection, View};
pub use source::{Source, hex, sha256};
pub use target::{Target, Targets};
pub use target_list::TargetList;
pub use walk::{entries, mlir_files};
