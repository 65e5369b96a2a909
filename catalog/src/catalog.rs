//! A folder, read into files with roles, targets and components.

use crate::listing::Listing;
use crate::{ComponentSet, Manifest, SortedSet, limits, naming, references, walk};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Error, Place, Result, Rule, Source, Target, join};

pub const MANIFEST: &str = "ukembed.toml";
/// The files below a folder of this name are lit tests.
pub(crate) const TEST_FOLDER: &str = "test";

pub fn is_test(path: &str) -> bool {
    path.split('/').any(|part| part == TEST_FOLDER)
}

/// Whether `path` is in an `Inputs` folder, where by LLVM's custom tests keep what they read.
pub fn is_test_input(path: &str) -> bool {
    path.split('/').any(|part| part == "Inputs")
}

/// A position in `Catalog::files`.
pub type FileId = usize;

/// A file that can be embedded.
#[derive(Debug)]
pub struct File {
    pub source: Arc<Source>,
    pub role: String,
    pub targets: Vec<Target>,
    /// A position in `Manifest::components`.
    pub component: Option<usize>,
    /// For a shared file, the targeted files that it follows.
    pub named_by: Vec<FileId>,
}

impl File {
    pub fn path(&self) -> &str {
        &self.source.path
    }

    /// What another file may call this one: its path, its file name or its role.
    pub fn names(&self) -> [&str; 3] {
        [self.path(), self.source.name(), &self.role]
    }

    pub fn is_shared(&self) -> bool {
        self.targets.is_empty()
    }

    pub fn goes_everywhere(&self) -> bool {
        self.is_shared() && self.named_by.is_empty()
    }
}

/// A file under a `test/` folder, or a program.
#[derive(Clone, Debug)]
pub struct Test {
    pub source: Arc<Source>,
    pub targets: Vec<Target>,
}

#[derive(Debug)]
pub struct Catalog {
    pub root: PathBuf,
    pub manifest: Manifest,
    /// Sorted by path.
    pub files: Vec<File>,
    pub tests: Vec<Test>,
    /// The MLIR files that `[probes]` names. One with a RUN line is among the tests too.
    pub(crate) programs: Vec<Test>,
    pub roles: BTreeMap<String, Vec<FileId>>,
    pub warnings: Vec<Diagnostic>,
    /// The outermost `test` folders, if reading the catalog took a walk.
    pub(crate) test_folders: Option<Vec<PathBuf>>,
}

impl Catalog {
    /// Reads the folder `root`: all of it, or just the `listed` paths in it.
    pub fn load(root: &Path, listed: Option<&[PathBuf]>) -> Result<Self> {
        if let Some(listed) = listed {
            return Self::read(root, listed);
        }
        let Listing { mlir_files, test_folders, warnings } = Listing::of(root)?;
        if mlir_files.is_empty() {
            let skipped = warnings.first().map(|warning| format!("\n{}", warning.message));
            return Err(walk::no_mlir_file(root, &skipped.unwrap_or_default()));
        }
        let mut catalog = Self::read(root, &mlir_files)?;
        for warning in warnings {
            let skipped = warning.place.as_ref().map(|place| &place.source);
            let is_test_data =
                skipped.is_some_and(|file| is_test(&file.path) && catalog.mentions(file.name()));
            if !is_test_data {
                catalog.warnings.push(warning);
            }
        }
        catalog.test_folders = Some(test_folders);
        Ok(catalog)
    }

    fn read(root: &Path, files: &[PathBuf]) -> Result<Self> {
        let mut paths = SortedSet::default();
        for file in files {
            paths.insert(key(root, file)?);
        }
        let refuse = |why: String| Err(Error::Setup(format!("{} holds {why}", root.display())));
        if paths.len() > limits::FILES {
            return refuse(format!("more than the limit of {} MLIR files", limits::FILES));
        }
        let mut total = 0;
        for path in paths.iter() {
            total += Source::size(&root.join(path))?;
        }
        if total > limits::TOTAL_BYTES {
            let limit = limits::TOTAL_BYTES >> 20;
            return refuse(format!("more than the limit of {limit} MiB of MLIR"));
        }
        let manifest = Source::read_optional(root, MANIFEST)?;
        let mut sources = Vec::new();
        for path in paths.iter() {
            sources.push(Source::read(path.clone(), root.join(path))?);
        }
        Self::from_sources(root, manifest, sources)
    }

    /// `sources` are sorted by path.
    pub fn from_sources(
        root: &Path,
        manifest: Option<Arc<Source>>,
        sources: Vec<Arc<Source>>,
    ) -> Result<Self> {
        let manifest = manifest.as_ref().map(Manifest::parse).transpose()?.unwrap_or_default();
        let mut files = Vec::new();
        let mut tests = Vec::new();
        let mut programs = Vec::new();
        let mut findings = Vec::new();
        let mut roles = BTreeMap::<_, Vec<_>>::new();
        for source in sources {
            let naming::Naming { targets, role } =
                naming::read(&source, &manifest.targets, &mut findings);
            if manifest.is_program(&source.path) {
                let program = Test { source, targets };
                if program.source.text().contains("RUN:") {
                    tests.push(program.clone());
                }
                programs.push(program);
            } else if is_test(&source.path) {
                tests.push(Test { source, targets });
            } else {
                let component = owner(&source, &manifest, &mut findings);
                roles.entry(role.clone()).or_default().push(files.len());
                files.push(File { source, role, targets, component, named_by: Vec::new() });
            }
        }
        references::link(&mut files);
        for file in files.iter().filter(|file| file.named_by.is_empty()) {
            findings.extend(naming::product(&file.source, &file.targets, &manifest.targets));
        }
        let (faults, warnings) = findings.into_iter().partition(Diagnostic::is_error);
        Error::unless_empty(faults)?;
        let root = root.to_owned();
        let mut catalog =
            Self { root, manifest, files, tests, programs, roles, warnings, test_folders: None };
        Error::unless_empty(catalog.duplicate_roles())?;
        catalog.warnings.extend(catalog.idle_components());
        Ok(catalog)
    }

    /// Whether the call named its files.
    pub(crate) fn is_listed(&self) -> bool {
        self.test_folders.is_none()
    }

    /// Whether some MLIR file has this text, as one with a RUN line that reads a file has its name.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.sources().any(|source| source.text().contains(text))
    }

    /// Every MLIR file, tests and programs too.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        let others = self.tests.iter().chain(&self.programs).map(|test| &test.source);
        self.files.iter().map(|file| &file.source).chain(others)
    }

    /// The name of a file's component.
    pub fn component_of(&self, file: &File) -> Option<&str> {
        file.component.map(|component| self.manifest.components[component].name.as_str())
    }

    fn duplicate_roles(&self) -> Vec<Diagnostic> {
        let clash = |a: &File, b: &File| {
            let common: Vec<_> =
                a.targets.iter().filter(|t| b.targets.contains(t)).cloned().collect();
            let both = ComponentSet::NONE.with(a.component).with(b.component);
            let meet = !common.is_empty() || (a.is_shared() && b.is_shared());
            (meet && both.is_compatible(&self.manifest.components)).then(|| {
                let scope = if common.is_empty() { "every device".into() } else { join(&common) };
                let first = a.path();
                let second = b.path();
                let role = &a.role;
                let message =
                    format!("`{first}` and `{second}` both have the role `{role}` for {scope}");
                Diagnostic::error(Rule::DuplicateRole, message)
                    .at(Place::file(&b.source))
                    .targets(common)
                    .help("rename one, or put the two in components that conflict")
            })
        };
        let mut faults = Vec::new();
        for ids in self.roles.values() {
            for (i, id) in ids.iter().enumerate() {
                faults
                    .extend(ids[..i].iter().find_map(|a| clash(&self.files[*a], &self.files[*id])));
            }
        }
        faults
    }

    fn idle_components(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (i, component) in self.manifest.components.iter().enumerate() {
            if !self.files.iter().any(|file| file.component == Some(i)) {
                let message = format!("no file is in the component `{}`", component.name);
                let warning = Diagnostic::warning(Rule::EmptyComponent, message);
                warnings.push(warning.at(component.place.clone()).help(
                    "its globs are relative to the catalog, use `/`, and only `**` crosses folders",
                ));
            }
        }
        warnings
    }
}

/// A relative path as tables and locks spell it.
fn key(root: &Path, path: &Path) -> Result<String> {
    let refuse = |why| Error::Setup(format!("cannot use {:?}: {why}", root.join(path)));
    if !walk::is_mlir(path) {
        return Err(refuse("it is not a .mlir file"));
    }
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::Normal(name) => match name.to_str() {
                Some(name) if !name.contains(char::is_control) => parts.push(name),
                _ => return Err(refuse("its name must be UTF-8, with no control characters")),
            },
            _ => return Err(refuse("a listed file must be a relative path below the catalog")),
        }
    }
    Ok(parts.join("/"))
}

fn owner(
    source: &Arc<Source>,
    manifest: &Manifest,
    findings: &mut Vec<Diagnostic>,
) -> Option<usize> {
    let mut owners = manifest.components.iter().enumerate().filter(|(_, c)| c.claims(&source.path));
    let (position, first) = owners.next()?;
    if let Some((_, second)) = owners.next() {
        let message =
            format!("`{}` is in both `{}` and `{}`", source.path, first.name, second.name);
        let fault = Diagnostic::error(Rule::Manifest, message).at(second.place.clone());
        findings.push(fault.help("a file belongs to one component at most"));
    }
    Some(position)
}
