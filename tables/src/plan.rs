//! The one path from a folder to tables, which every front end takes: [`Request::load`],
//! [`Plan::new`], a verdict on the plan's selection, and [`Plan::write`].

use crate::layout::Layout;
use crate::payload::payloads;
use crate::rust;
use std::path::{Path, PathBuf};
use ukembed_catalog::{
    Catalog, FileId, GivenList, Level, Preference, Sdks, Selection, target_list,
};
use ukembed_diagnostics::{Error, Result};
use ukembed_host::output::Outputs;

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
    pub compress: bool,
    /// With none, this is a build script, and `out` is its `OUT_DIR`.
    #[cfg(feature = "cli")]
    pub emission: Option<crate::cli::Emission>,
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

    pub(crate) fn output_path(&self, table: &str, ending: &str) -> PathBuf {
        self.out.join(format!("{table}{ending}"))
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

impl Verified {
    /// For a table that is written before any verdict.
    pub const NOT: Self = Self { level: None, iree_release: None, bytecode: None };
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
        if let Some(emission) = &request.emission {
            crate::cli::check(request, emission, &selection)?;
        }
        Ok(Self { request, selection, preference })
    }

    /// Writes the tables. Call it only for a selection that passed, or with [`Verified::NOT`].
    pub fn write(&self, verified: &Verified) -> Result<()> {
        let request = self.request;
        #[cfg(feature = "cli")]
        if let Some(emission) = &request.emission {
            let tables = emission.tables(request, &self.selection)?;
            let layouts = tables.iter().map(|(name, part)| self.layout(name, part, verified));
            return crate::cli::write(request, emission, &Vec::from_iter(layouts));
        }
        let layout = self.layout(&request.name, &self.selection, verified);
        let (source, blob) = rust::source(&layout, Some(&request.out));
        let mut outputs = Outputs::default();
        outputs.skips_sync = true;
        if let Some(blob) = blob {
            outputs.add(request.output_path(layout.name, rust::BLOB), blob);
        }
        outputs.add(request.output_path(layout.name, ".rs"), source.into());
        outputs.write()?;
        crate::cargo::publish(&layout);
        Ok(())
    }

    /// `part` has some or all of the selection's files.
    fn layout<'l>(
        &'l self,
        name: &'l str,
        part: &'l Selection<'l>,
        verified: &'l Verified,
    ) -> Layout<'l> {
        let bytecode_of = |id: &FileId| {
            Some(&verified.bytecode.as_ref()?[self.selection.files.binary_search(id).ok()?][..])
        };
        Layout::new(
            name,
            part,
            &self.preference,
            verified,
            payloads(part, &bytecode_of, self.request.compress),
        )
    }
}

pub(crate) fn check_identifier(name: &str) -> Result<()> {
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let refusal = format!(
        "`{name}` cannot be a table's name\nUse an identifier: ASCII letters, digits and `_`, with no digit first."
    );
    if is_identifier { Ok(()) } else { Err(Error::Setup(refusal)) }
}
