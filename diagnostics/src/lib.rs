//! Findings: what each says, where it points, and the rule that it belongs to.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod causes;
mod diagnostic;
mod error;
#[cfg(not(feature = "snippets"))]
mod plain;
mod rule;
#[cfg(feature = "snippets")]
mod snippets;
mod source;
mod target;

pub use causes::{Cause, causes};
pub use diagnostic::{
    Diagnostic, Place, Severity, edit_distance, join_some, nearest, nearest_few, plural,
};
pub use error::{Error, Result};
pub use rule::{Group, Rule};
pub use source::{FILE_BYTES, Source, hex, sha256};
pub use target::Target;
pub use ukembed_host::join;
