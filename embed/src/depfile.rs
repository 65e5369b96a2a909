//! What an embedding read, as a rule for make, Ninja and CMake.

use std::path::Path;
use std::time::SystemTime;
use ukembed_catalog::{Error, Result, entries};
use ukembed_host::env;
use ukembed_host::output;

/// Writes a rule whose target is the depfile itself. Unchanged tables keep their time stamps, so
/// this file is the one that shows the work done. It is dated `start`, so that an edit made since
/// counts as newer.
pub(crate) fn write(depfile: &Path, catalog: &Path, start: SystemTime) -> Result<()> {
    let failed = Error::io("write", depfile);
    // A folder's time stamp changes when a file comes or goes.
    let mut inputs: Vec<_> =
        entries(catalog)?.into_iter().map(|entry| catalog.join(entry)).collect();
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
    output::write_all(&[(depfile.into(), (text + "\n").into())])?;
    if output::replaceable_file(depfile).map_err(&failed)?.is_none() {
        return Ok(());
    }
    std::fs::File::options()
        .append(true)
        .open(depfile)
        .and_then(|file| file.set_modified(start))
        .map_err(&failed)
}

fn escape(path: &str) -> String {
    path.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}
