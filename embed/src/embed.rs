//! The one path from a folder to tables, which every front end takes.

use crate::layout::Layout;
use crate::rust;
use std::path::PathBuf;
use ukembed_catalog::{Catalog, Error, Preference, Result, Sdks};
use ukembed_verify::{Options, Report, atomic, target_list, verify_unless_locked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    Rust,
    #[cfg(feature = "cli")]
    Json,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub dir: PathBuf,
    /// The catalog's files, when they are not to be found by looking.
    pub files: Option<Vec<PathBuf>>,
    pub targets: Option<String>,
    /// Items such as `rocm=6.3.2`.
    pub sdks: Vec<String>,
    pub name: String,
    pub out: PathBuf,
    pub emit: Vec<Emit>,
    pub options: Options,
}

/// Selects and verifies and, if the report passes, writes the tables.
pub fn embed(request: &Request) -> Result<Report> {
    embed_then(request, |_| {})
}

/// Like [`embed`], showing `written` what the tables hold.
pub(crate) fn embed_then(request: &Request, written: impl FnOnce(&Layout<'_>)) -> Result<Report> {
    let name = request.name.as_str();
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_identifier {
        return Err(Error::Setup(format!(
            "`{name}` cannot be a table's name\nUse an identifier: ASCII letters, digits and `_`, with no digit first."
        )));
    }
    let sdks = Sdks::parse(&request.sdks)?;
    let catalog = Catalog::load(&request.dir, request.files.as_deref())?;
    let selection = catalog.select(target_list(&catalog, request.targets.as_deref())?);
    let preference = Preference::new(&selection, &sdks)?;
    let report = verify_unless_locked(&selection, &request.options)?;
    if !report.passed() {
        return Ok(report);
    }

    let layout = Layout::new(name, &selection, &preference, &report);
    let output = |suffix: &str, text: String| {
        (request.out.join(format!("{name}{suffix}")), text.into_bytes())
    };
    let mut outputs = Vec::new();
    for emit in &request.emit {
        match emit {
            Emit::Rust => outputs.push(output(".rs", rust::source(&layout))),
            #[cfg(feature = "cli")]
            Emit::Json => outputs.push(output(".json", crate::json::source(&layout))),
        }
    }
    atomic::write_all(&outputs)?;
    written(&layout);
    Ok(report)
}
