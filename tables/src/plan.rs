//! The one path from a folder to tables, which every front end takes: [`Request::load`],
//! [`Plan::new`], a verdict on the plan's selection, and [`Plan::write`].

use crate::layout::Layout;
use crate::payload::payloads;
#[cfg(feature = "cli")]
use crate::{c, cmake, depfile, json, replacing};
use crate::{cargo, rust};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use ukembed_catalog::{Catalog, GivenList, Level, Preference, Sdks, Selection, target_list};
use ukembed_diagnostics::{Error, Result};
use ukembed_host::output::Outputs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    Rust,
    #[cfg(feature = "cli")]
    Json,
    #[cfg(feature = "cli")]
    C,
    /// A package around the C table, which it implies.
    #[cfg(feature = "cli")]
    Cmake,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub dir: PathBuf,
    /// The catalog's files, when they are not to be found by looking.
    pub files: Option<Vec<PathBuf>>,
    pub targets: Option<GivenList>,
    /// Items such as `rocm=6.3.2`.
    pub sdks: Vec<String>,
    pub name: String,
    pub out: PathBuf,
    pub emit: Vec<Emit>,
    /// Whether the C table's names are file names, and not paths.
    pub flatten: bool,
    pub compress: bool,
    /// Whether this is a build script, and `out` its `OUT_DIR`, where generated code can find a file.
    pub is_build_script: bool,
    /// Where to write a make rule for what was read, and the time before anything was.
    pub depfile: Option<(PathBuf, SystemTime)>,
}

impl Request {
    pub fn for_folder(dir: &Path) -> Self {
        Self { dir: dir.into(), ..Self::default() }
    }

    pub fn add_files(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        let files = files.into_iter().map(|file| file.as_ref().into());
        self.files.get_or_insert_default().extend(files);
    }

    pub fn set_targets(&mut self, list: &str) {
        self.targets =
            Some(GivenList { text: list.into(), origin: "`targets` in build.rs".into() });
    }

    pub fn add_sdk(&mut self, name: &str, version: &str) {
        self.sdks.push(format!("{name}={version}"));
    }

    pub(crate) fn output_path(&self, ending: &str) -> PathBuf {
        self.out.join(format!("{}{ending}", self.name))
    }

    /// A wrong call is refused before any fault of the catalog's is.
    pub fn load(&self) -> Result<Catalog> {
        check_identifier(&self.name)?;
        Sdks::parse(&self.sdks)?;
        Catalog::load(&self.dir, self.files.as_deref())
    }
}

/// What a table says of the verdict on its files.
pub struct Verified {
    /// The last level that every file passed, if there is one.
    pub level: Option<Level>,
    /// `None` when there was no file to verify.
    pub iree_release: Option<String>,
    /// That of each selected file, if the table holds it in place of the text.
    pub bytecode: Option<Vec<Vec<u8>>>,
}

/// All that is settled before the verdict.
pub struct Plan<'a> {
    request: &'a Request,
    pub selection: Selection<'a>,
    preference: Preference,
}

impl<'a> Plan<'a> {
    pub fn new(request: &'a Request, catalog: &'a Catalog) -> Result<Self> {
        let selection = catalog.select(target_list(catalog, request.targets.as_ref())?);
        let preference = Preference::new(&selection, &Sdks::parse(&request.sdks)?)?;
        #[cfg(feature = "cli")]
        {
            if request.emit.contains(&Emit::C) || request.emit.contains(&Emit::Cmake) {
                c::check_name(&request.name)?;
            }
            if request.flatten {
                c::flat_names(&selection)?;
            }
            replacing::check(request, catalog)?;
        }
        Ok(Self { request, selection, preference })
    }

    /// Writes the tables. Call it only for a selection that passed.
    pub fn write(&self, verified: &Verified) -> Result<()> {
        let request = self.request;
        let payloads = payloads(&self.selection, verified.bytecode.as_deref(), request.compress);
        let layout =
            Layout::new(&request.name, &self.selection, &self.preference, verified, payloads);
        let mut outputs = Outputs::default();
        outputs.skips_sync = request.is_build_script;
        for (suffix, bytes) in sources(request, &layout) {
            outputs.add(request.output_path(suffix), bytes);
        }
        #[cfg(feature = "cli")]
        {
            // It comes last, since it says that the others are done.
            if let Some((path, start)) = &request.depfile {
                outputs.add_dated(path.clone(), depfile::rule(path, &request.dir)?.into(), *start);
            }
            let catalog = self.selection.catalog;
            outputs.write_unless(&|file| replacing::objection(file, request, catalog))?;
        }
        #[cfg(not(feature = "cli"))]
        outputs.write()?;
        if request.is_build_script {
            cargo::publish(&layout);
        }
        Ok(())
    }
}

/// The ending of each output's name, and its bytes.
fn sources(request: &Request, layout: &Layout<'_>) -> Vec<(&'static str, Vec<u8>)> {
    let wants = |emit| request.emit.contains(&emit);
    let mut sources = Vec::new();
    if wants(Emit::Rust) {
        let (source, blob) = rust::source(layout, request.is_build_script.then_some(&request.out));
        if let Some(blob) = blob {
            sources.push((rust::BLOB, blob));
        }
        sources.push((".rs", source.into()));
    }
    #[cfg(feature = "cli")]
    {
        // The C file checks the others, so it comes first: one from an older ukembed would not.
        if wants(Emit::C) || wants(Emit::Cmake) {
            sources.push((".c", c::source(layout, request.flatten).into()));
            sources.push((".h", c::header(layout).into()));
        }
        if wants(Emit::Cmake) {
            sources.push(("Config.cmake", cmake::source(layout).into()));
        }
        if wants(Emit::Json) {
            sources.push((".json", json::source(layout).into()));
        }
    }
    sources
}

pub(crate) fn check_identifier(name: &str) -> Result<()> {
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let refusal = format!(
        "`{name}` cannot be a table's name\nUse an identifier: ASCII letters, digits and `_`, with no digit first."
    );
    if is_identifier { Ok(()) } else { Err(Error::Setup(refusal)) }
}
