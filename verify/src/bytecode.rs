//! Selected files as MLIR bytecode, which is verified in turn.

use crate::options::Options;
use crate::session::Session;
use std::sync::Arc;
use ukembed_catalog::{Level, Selection};
use ukembed_diagnostics::{Diagnostic, Place, Result, Rule, Source};

/// The bytecode of each selected file. They must have passed verification.
pub fn bytecode(selection: &Selection<'_>, options: &Options) -> Result<Vec<Vec<u8>>> {
    let sources: Vec<_> = selection.files().map(|file| &file.source).collect();
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let session = Session::open(options, Level::Lit)?;
    session.map("Writing bytecode", &sources, |source| encode(&session, source))
}

fn encode(session: &Session<'_>, source: &Arc<Source>) -> Result<Vec<u8>> {
    let key = session.cache.key("bytecode", &[source.sha256()]);
    session.cache.get_or(&key, || match session.tools.bytecode(&source.bytes)? {
        Ok(bytes) => Ok(bytes),
        Err(output) => {
            session.check_health()?;
            let message = format!("{} does not survive a round trip through bytecode", source.path);
            let fault = Diagnostic::error(Rule::Parse, message).at(Place::file(source));
            let said = format!("iree-opt {}\n{}", output.end, output.excerpt());
            Err(fault.note(said).help("embed it as text").into())
        }
    })
}
