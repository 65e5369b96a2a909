//! Reads a folder of MLIR files and its manifest, and selects files for targets. Runs no IREE.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod budget;
mod catalog;
mod causes;
mod components;
mod diagnostic;
mod error;
mod gpus;
#[cfg(feature = "cli")]
mod inputs;
mod level;
pub mod limits;
mod listing;
pub mod lock;
mod manifest;
pub mod named_files;
mod naming;
mod policy;
mod programs;
mod references;
mod render;
#[cfg(feature = "cli")]
mod resolve;
pub mod rule;
#[cfg(feature = "cli")]
mod rule_help;
mod sdk;
mod select;
#[cfg(feature = "snippets")]
mod snippets;
mod source;
mod suggestion;
mod target;
mod target_list;
#[cfg(feature = "cli")]
mod teller;
mod test_data;
mod toml;
mod walk;

pub use budget::{Budget, Figure};
pub use catalog::{Catalog, File, FileId, MANIFEST, Test, is_test, is_test_input};
pub use causes::{Cause, causes};
pub use components::{ComponentSet, Preference};
pub use diagnostic::{
    Diagnostic, Place, Severity, edit_distance, join, join_some, nearest, nearest_few, plural,
};
pub use error::{Error, Result};
pub use gpus::{GivenList, target_list};
pub use level::Level;
pub use manifest::{Component, Manifest, Native};
pub use policy::{Demands, Policy};
pub use references::{Lexeme, lexemes, strings};
#[cfg(feature = "cli")]
pub use resolve::Resolution;
#[cfg(feature = "cli")]
pub use rule_help::{RuleHelp, rule_help};
pub use sdk::Sdks;
pub use select::{Selection, View};
pub use source::{Source, hex, sha256};
pub use target::{Target, Targets};
pub use target_list::TargetList;
#[cfg(feature = "cli")]
pub use teller::Teller;
pub use ukembed::__private::PRODUCTS;
pub use walk::{entries, mlir_files};
