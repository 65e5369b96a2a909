//! What an embedding read, as a rule for make, Ninja and CMake.

use std::path::Path;
use ukembed_catalog::lock::LOCK;
use ukembed_catalog::{Catalog, Error, MANIFEST, Result, entries};
use ukembed_host::env;

/// Refuses a depfile that would take the place of one of the catalog's own files.
pub(crate) fn check_path(depfile: &Path, catalog: &Catalog) -> Result<()> {
    let Ok(real) = depfile.canonicalize() else { return Ok(()) };
    let settings = [MANIFEST, LOCK].map(|name| catalog.root.join(name));
    let mut files = catalog.sources().map(|source| &source.disk).chain(&settings);
    if files.any(|file| file.canonicalize().is_ok_and(|file| file == real)) {
        let why = format!("cannot write {}: it is a file of the catalog", depfile.display());
        return Err(Error::Setup(why));
    }
    Ok(())
}

/// A rule whose target is the depfile itself. Unchanged tables keep their time stamps, so that file
/// is the one that shows the work done. It is dated before the work, so that an edit made since
/// counts as newer.
pub(crate) fn rule(depfile: &Path, catalog: &Path) -> Result<String> {
    let failed = Error::io("write", depfile);
    // A folder's time stamp changes when a file comes or goes.
    let mut inputs: Vec<_> =
        entries(catalog)?.into_iter().map(|entry| catalog.join(entry.path)).collect();
    inputs.extend(env::inputs().files);
    let target = std::path::absolute(depfile).map_err(&failed)?;
    let mut text = escape(&target.to_string_lossy()) + ":";
    for input in inputs {
        let input = input
            .canonicalize()
            .ok()
            .filter(|_| input.is_symlink())
            .into_iter()
            .chain(std::path::absolute(input));
        for path in input {
            // No syntax for other names works everywhere. A missing input makes the rule always run.
            let is_plain =
                |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || " /._-+@,".contains(c);
            let plain = path.to_str().filter(|text| text.chars().all(is_plain));
            text += &format!(" \\\n  {}", plain.map_or("ukembed-always-rerun".into(), escape));
        }
    }
    Ok(text + "\n")
}

fn escape(path: &str) -> String {
    path.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}
