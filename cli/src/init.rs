//! The starter catalog, which is kept inside the binary.

use include_dir::{Dir, File, include_dir};
use std::path::{Path, PathBuf};
use ukembed_catalog::{Error, Result};
use ukembed_host::output;

static STARTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/starter");

fn files(dir: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    dir.files().chain(dir.dirs().flat_map(files)).collect()
}

/// Writes it into `dir` and returns the paths. Writes nothing if it would replace anything.
pub fn write(dir: &Path) -> Result<Vec<PathBuf>> {
    let outputs: Vec<_> = files(&STARTER)
        .iter()
        .map(|file| (dir.join(file.path()), file.contents().to_vec()))
        .collect();
    if let Some((taken, _)) = outputs.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::Setup(format!(
            "{} already exists, so nothing was written",
            taken.display()
        )));
    }
    output::write_all(&outputs)?;
    Ok(outputs.into_iter().map(|(path, _)| path).collect())
}
