//! The starter catalog, which is kept inside the binary.

use include_dir::{Dir, File, include_dir};
use std::path::{Path, PathBuf};
use ukembed_catalog::{Error, Result};
use ukembed_host::output::Outputs;

static STARTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/starter");

fn files(dir: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    dir.files().chain(dir.dirs().flat_map(files)).collect()
}

/// Writes it into `dir` and returns the paths. Writes nothing if it would replace anything.
pub fn write(dir: &Path) -> Result<Vec<PathBuf>> {
    let (mut outputs, mut paths) = (Outputs::default(), Vec::new());
    for file in files(&STARTER) {
        let path = dir.join(file.path());
        if path.symlink_metadata().is_ok() {
            let taken = path.display();
            return Err(Error::Setup(format!("{taken} already exists, so nothing was written")));
        }
        outputs.add(path.clone(), file.contents().into());
        paths.push(path);
    }
    outputs.write()?;
    Ok(paths)
}
