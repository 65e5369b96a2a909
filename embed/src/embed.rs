//! The one path from a folder to tables, which every front end takes.

use crate::layout::Layout;
use crate::payload::{Encoding, payloads};
use crate::{c, cmake, depfile, rust};
use std::path::PathBuf;
use std::time::SystemTime;
use ukembed_catalog::{Catalog, Error, Preference, Result, Sdks, target_list};
use ukembed_host::output;
use ukembed_verify::{Options, Report, verify, verify_unless_locked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    Rust,
    #[cfg(feature = "cli")]
    Json,
    C,
    /// A package around the C table, which it implies.
    Cmake,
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
    /// Whether the C table's names are file names, and not paths.
    pub flatten: bool,
    pub encoding: Encoding,
    pub compress: bool,
    /// Whether `out` is a build script's `OUT_DIR`, where generated code can find a file again.
    pub is_out_dir: bool,
    pub depfile: Option<PathBuf>,
    pub options: Options,
}

/// Selects and verifies and, if the report passes, writes the tables.
pub fn embed(request: &Request) -> Result<Report> {
    let start = SystemTime::now();
    let report = embed_then(request, |_| {})?;
    if let Some(depfile) = request.depfile.as_ref().filter(|_| report.passed()) {
        depfile::write(depfile, &request.dir, start)?;
    }
    Ok(report)
}

/// Like [`embed`], showing `written` what the tables hold.
pub(crate) fn embed_then(request: &Request, written: impl FnOnce(&Layout<'_>)) -> Result<Report> {
    let name = request.name.as_str();
    check_identifier(name)?;
    let sdks = Sdks::parse(&request.sdks)?;
    let catalog = Catalog::load(&request.dir, request.files.as_deref())?;
    let selection = catalog.select(target_list(&catalog, request.targets.as_deref())?);
    let preference = Preference::new(&selection, &sdks)?;
    if request.flatten {
        c::flat_names(&selection)?;
    }
    let report = match request.encoding {
        Encoding::Text => verify_unless_locked(&selection, &request.options)?,
        // A table names one release, so the one that writes the bytecode must be the one that verified it.
        Encoding::Bytecode => verify(&selection, &request.options)?,
    };
    if !report.passed() {
        return Ok(report);
    }

    let payloads = payloads(&selection, request.encoding, request.compress, &request.options)?;
    let layout = Layout::new(name, &selection, &preference, &report, (request.encoding, payloads));
    let wants = |emit| request.emit.contains(&emit);
    let mut outputs = Vec::new();
    let mut add = |suffix: &str, bytes: Vec<u8>| {
        outputs.push((request.out.join(format!("{name}{suffix}")), bytes))
    };
    if wants(Emit::Rust) {
        let (source, blob) = rust::source(&layout, request.is_out_dir.then_some(&request.out));
        blob.into_iter().for_each(|blob| add(rust::BLOB, blob));
        add(".rs", source.into());
    }
    if wants(Emit::C) || wants(Emit::Cmake) {
        add(".h", c::header(&layout).into());
        add(".c", c::source(&layout, request.flatten).into());
    }
    if wants(Emit::Cmake) {
        add("Config.cmake", cmake::source(&layout).into());
    }
    #[cfg(feature = "cli")]
    if wants(Emit::Json) {
        add(".json", crate::json::source(&layout).into());
    }
    output::write_all(&outputs)?;
    written(&layout);
    Ok(report)
}

pub(crate) fn check_identifier(name: &str) -> Result<()> {
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let refusal = format!(
        "`{name}` cannot be a table's name\nUse an identifier: ASCII letters, digits and `_`, with no digit first."
    );
    if is_identifier { Ok(()) } else { Err(Error::Setup(refusal)) }
}
