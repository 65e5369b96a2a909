//! Reads a folder of MLIR files and its manifest, and selects files for targets. Runs no IREE.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod budget;
mod catalog;
mod components;
mod diagnostic;
mod error;
mod gpus;
mod level;
pub mod limits;
pub mod lock;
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
mod test_data;
mod toml;
mod walk;

pub use budget::{Budget, Resource};
pub use catalog::{Catalog, File, FileId, MANIFEST, Test};
pub use components::{ComponentSet, Preference};
pub use diagnostic::{
    Diagnostic, Place, Severity, edit_distance, join, join_some, nearest, plural,
};
pub use error::{Error, Result};
pub use gpus::target_list;
pub use level::Level;
pub use manifest::{Component, Manifest, Native};
pub use references::{Lexeme, lexemes, strings};
pub use resolve::Resolution;
pub use sdk::Sdks;
pub use select::{Selection, View};
pub use source::{Source, hex, sha256};
pub use target::{Target, Targets};
pub use target_list::TargetList;
pub use walk::{entries, mlir_files};
