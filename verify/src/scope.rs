//! The files that a call asks about, and what concerns them.

use crate::check::Subject;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use ukembed_catalog::Catalog;
use ukembed_diagnostics::{Diagnostic, Error, Place, Result, Rule, Source};

/// The default is the whole catalog.
#[derive(Default)]
pub struct Scope(Option<Part>);

#[derive(Default)]
struct Part {
    /// The files that were named, and the tests that read them, by their paths in the catalog.
    paths: Vec<String>,
    /// Those that can hold a kernel, each with the names by which a pattern may refer to it.
    files: Vec<([String; 3], Arc<Source>)>,
    /// The files that they name or are named by. If one does not parse, they go unchecked.
    neighbours: HashSet<String>,
}

impl Scope {
    /// With no path, or with the manifest among them, it is the whole catalog.
    pub fn new(catalog: &Catalog, only: &[PathBuf]) -> Result<Self> {
        let mut named = Vec::new();
        for path in only {
            named.push(find(&catalog.root, path)?);
        }
        let is_named = |disk: &Path| {
            disk.canonicalize().is_ok_and(|disk| named.iter().any(|path| disk.starts_with(path)))
        };
        if only.is_empty() || catalog.manifest.source.as_ref().is_some_and(|it| is_named(&it.disk))
        {
            return Ok(Self(None));
        }
        let mut part = Part::default();
        let (programs, _) = catalog.read_programs()?;
        let all = catalog.sources().chain(programs.iter().map(|program| &program.source));
        let sources: Vec<_> = all.filter(|source| is_named(&source.disk)).collect();
        let root = catalog.root.canonicalize().map_err(Error::io("read", &catalog.root))?;
        let mut file_names = Vec::from_iter(sources.iter().map(|source| source.name()));
        // Tests can also read files that are not MLIR.
        let inside = named.iter().filter(|path| path.starts_with(&root) && path.is_file());
        file_names.extend(inside.filter_map(|path| path.file_name()?.to_str()));
        let names_one = |source: &Source| file_names.iter().any(|it| source.text().contains(it));

        let tests = catalog.tests.iter().map(|test| &test.source).filter(|test| names_one(test));
        part.paths.extend(sources.iter().copied().chain(tests).map(|source| source.path.clone()));
        part.paths.sort();
        part.paths.dedup();
        for file in &catalog.files {
            let is_named_by = |source: &&Arc<Source>| source.text().contains(file.source.name());
            if part.has(file.path()) {
                part.files.push((file.names().map(String::from), file.source.clone()));
            } else if names_one(&file.source) || sources.iter().any(is_named_by) {
                part.neighbours.insert(file.path().into());
            }
        }
        Ok(Self(Some(part)))
    }

    /// `None` for the whole catalog.
    pub fn paths(&self) -> Option<&[String]> {
        self.0.as_ref().map(|part| part.paths.as_slice())
    }

    pub fn holds(&self, source: &Source) -> bool {
        self.0.as_ref().is_none_or(|part| part.has(&source.path))
    }

    pub fn concerns(&self, subject: &Subject<'_, '_>) -> bool {
        subject.pattern.is_some_and(|placed| self.holds(placed.source))
            || subject.kernel.is_some_and(|kernel| self.holds(kernel.source))
            || self.file_that_lacks_kernel(subject).is_some()
    }

    /// A file in the scope that a pattern names or that has its kernel's name, if that kernel was not
    /// found. A change to the file, or to its name, may be the cause.
    pub fn file_that_lacks_kernel(&self, subject: &Subject<'_, '_>) -> Option<&Arc<Source>> {
        let (Some(part), Some(placed), None) = (&self.0, subject.pattern, subject.kernel) else {
            return None;
        };
        let file = placed.pattern.kernel_file()?;
        let function = placed.pattern.kernel()?.function;
        let has_function = |source: &&Arc<Source>| source.text().contains(&format!("@{function}("));
        let by_name = part.files.iter().find(|(names, _)| names.contains(&file.name));
        by_name.map(|(_, source)| source).or(part.files.iter().map(|it| &it.1).find(has_function))
    }

    /// `patterns` has the starts of those that it concerns. A finding with no place is about all files.
    pub fn keeps(&self, finding: &Diagnostic, patterns: &[Place]) -> bool {
        let (Some(part), Some(place)) = (&self.0, &finding.place) else { return true };
        let mut others = finding.related.iter().map(|(place, _)| place).chain(&finding.anchors);
        part.has(&place.source.path)
            || others.any(|place| part.has(&place.source.path))
            || finding.anchors.iter().any(|anchor| patterns.contains(anchor))
            || finding.rule == Rule::Parse && part.neighbours.contains(&place.source.path)
    }
}

impl Part {
    fn has(&self, path: &str) -> bool {
        self.paths.binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }
}

/// A path is taken from the working folder, as a shell or Git gives it, or else from the catalog.
fn find(root: &Path, path: &Path) -> Result<PathBuf> {
    path.canonicalize().or_else(|_| root.join(path).canonicalize()).map_err(|_| {
        let [path, root] = [path, root].map(Path::display);
        Error::Setup(format!("`--only` names {path}, which is neither here nor in {root}"))
    })
}
