//! The programs that `[probes]` names. They are compiled, and never embedded.

use crate::walk::{entries, spelling};
use crate::{Catalog, Test};
use std::path::PathBuf;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Source};

const BYTECODE_ENDING: &str = ".mlirbc";

impl Catalog {
    /// Those in bytecode too, which only now are read. With them comes a warning for each glob that
    /// names none.
    pub fn read_programs(&self) -> Result<(Vec<Test>, Vec<Diagnostic>)> {
        let mut programs = self.programs.clone();
        for (path, disk) in self.bytecode_programs()? {
            programs.push(Test { source: Source::read(path, disk)?, targets: Vec::new() });
        }
        let mut warnings = Vec::new();
        for glob in &self.manifest.programs {
            if !programs.iter().any(|program| glob.claims(&program.source.path)) {
                let warning = Diagnostic::warning(Rule::UnusedProgram, "this names no program");
                warnings.push(warning.at(glob.place.clone()).help(
                    "it must match `.mlir` or `.mlirbc` files in the catalog; it uses `/`, and only `**` crosses folders",
                ));
            }
        }
        Ok((programs, warnings))
    }

    /// Each one's path in the catalog, and where it is on disk.
    pub(crate) fn bytecode_programs(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut found = Vec::new();
        if self.manifest.programs.is_empty() {
            return Ok(found);
        }
        for entry in entries(&self.root)? {
            let path = spelling(&entry.path);
            if !entry.is_folder
                && path.ends_with(BYTECODE_ENDING)
                && self.manifest.is_program(&path)
            {
                found.push((path, self.root.join(entry.path)));
            }
        }
        Ok(found)
    }
}
