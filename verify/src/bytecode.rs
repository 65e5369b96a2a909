//! Selected files as MLIR bytecode, which is verified in turn.

use crate::Options;
use crate::session::Session;
use std::sync::Arc;
use ukembed_catalog::{Diagnostic, Error, Place, Result, Selection, Source};

/// The bytecode of each selected file. They must have passed verification.
pub fn bytecode(selection: &Selection<'_>, options: &Options) -> Result<Vec<Vec<u8>>> {
    let sources: Vec<_> = selection.files().map(|file| &file.source).collect();
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let session = Session::open(options)?;
    let encode = |source: &&Arc<Source>| {
        let key = session.cache.key("bytecode", &[source.sha256()]);
        if let Some(bytes) = session.cache.get(&key) {
            return Ok(bytes);
        }
        let bytes =
            session.tools.bytecode(&source.bytes).map_err(Error::Setup)?.map_err(|output| {
                let fault = Diagnostic::error(
                    "parse",
                    format!("{} does not survive a round trip through bytecode", source.path),
                );
                fault
                    .at(Place::file(source))
                    .note(format!("iree-opt {}\n{}", output.end, output.excerpt()))
                    .help("embed it as text")
            })?;
        session.cache.put(&key, &bytes);
        Ok(bytes)
    };
    session.map("Writing bytecode", &sources, encode)
}
