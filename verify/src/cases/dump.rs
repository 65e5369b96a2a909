//! `--dump`: each case's program and assembly, as files for a person to read.

use super::case::Case;
use super::kept_probes::command;
use crate::session::Session;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use ukembed_catalog::{Catalog, Level};
use ukembed_diagnostics::{Error, Result};
use ukembed_host::output::Outputs;
use ukembed_host::printable;

/// File systems take names of 255 bytes. The end of a dispatch's name says the most.
const LONGEST_NAME: usize = 160;

/// The programs are MLIR files, which the next run would take for the catalog's own.
pub(crate) fn check_dump(folder: &Path, catalog: &Catalog, level: Level) -> Result<()> {
    if level < Level::Lower {
        let why = format!("the level `{level}` compiles nothing\n`--dump` needs `lower` or `run`.");
        return Err(Error::Setup(why));
    }
    let absolute = std::path::absolute(folder).map_err(Error::io("write", folder))?;
    let existing = absolute.ancestors().find_map(|it| it.canonicalize().ok());
    match existing.zip(catalog.root.canonicalize().ok()) {
        Some((existing, root)) if existing.starts_with(&root) => Err(Error::Setup(format!(
            "{} is in the catalog, which would then hold the dumped programs\nGive `--dump` a folder outside it.",
            folder.display()
        ))),
        _ => Ok(()),
    }
}

/// The names that the files of earlier cases have.
#[derive(Default)]
pub(super) struct Dump(HashSet<PathBuf>);

impl Dump {
    /// Writes `TARGET/PATTERN/CASE.mlir` and, if the case compiled, `CASE.s`.
    pub(super) fn write(
        &mut self,
        session: &Session<'_>,
        case: &Case<'_>,
        assembly: Option<&str>,
    ) -> Result<()> {
        let (Some(out), Ok(program)) = (&session.options.dump, case.compilable()) else {
            return Ok(());
        };
        let subject = &case.subject;
        let folder =
            out.join(plain(subject.processor.as_str())).join(plain(&subject.placed.item().name));
        let name = plain(&case.origin.name());
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut stems = [name.clone()].into_iter().chain(numbered).map(|it| folder.join(it));
        let stem = stems.find(|it| self.0.insert(it.clone())).unwrap_or_default();
        let [path, spec_path, assembly_path] =
            ["mlir", "spec.mlir", "s"].map(|it| stem.with_extension(it));

        let command = command(session, case, &path, program.spec().map(|_| &*spec_path))?;
        let heading = [case.described_with(&case.launch.operands), command];
        let heading: String =
            heading.map(|line| format!("// {}\n", printable(&line).replace('\n', " "))).concat();
        let mut outputs = Outputs::default();
        if let Some(spec) = program.spec() {
            outputs.add(spec_path, spec.clone().into());
        }
        outputs.add(path, (heading + &program.program).into());
        match assembly {
            Some(assembly) => outputs.add(assembly_path, assembly.into()),
            // That of an earlier run would pass for this program's.
            None => drop(std::fs::remove_file(assembly_path)),
        }
        Ok(outputs.write()?)
    }
}

fn plain(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_-=".contains(c), "_");
    plain[plain.len().saturating_sub(LONGEST_NAME)..].into()
}
