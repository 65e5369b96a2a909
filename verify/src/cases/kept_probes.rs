//! Saving a probe that failed, so that a person can compile it again.

use super::case::Case;
use super::subject::CaseSubject;
use crate::cache;
use crate::session::Session;
use std::path::Path;
use ukembed_diagnostics::{Result, hex, sha256};
use ukembed_host::output;

/// The most that the folder holds.
const KEPT_BYTES: u64 = 64 << 20;

/// Saves the program of a case that did not compile, and returns notes on how to compile it.
pub(super) fn keep_failed(session: &Session<'_>, case: &Case<'_>) -> Result<Vec<String>> {
    let mut notes = vec![format!("with {}", case.described_with(&case.shapes))];
    let Ok(program) = case.compilable() else { return Ok(notes) };
    let folder =
        session.options.cache_dir().unwrap_or_else(std::env::temp_dir).join("ukembed-probes");
    let path = folder.join(file_name(&case.subject, &case.origin.name()));
    let spec_path = program.spec().map(|_| path.with_extension("spec.mlir"));
    let spec = spec_path.iter().zip(program.spec());
    for (path, text) in [(&path, &program.program)].into_iter().chain(spec) {
        // Written even if unchanged, so that the probes of this run are the last to be trimmed.
        if let Err(why) = output::replace(path, text.as_bytes()) {
            notes.push(format!("the probe could not be kept in {}: {why}", folder.display()));
            return Ok(notes);
        }
    }
    cache::trim(&folder, KEPT_BYTES, |name| name.ends_with(".mlir"));
    notes.push(format!(
        "to compile it again: {}",
        command(session, case, &path, spec_path.as_deref())?
    ));
    Ok(notes)
}

/// The command that compiles a case's program, once that is saved.
pub(super) fn command(
    session: &Session<'_>,
    case: &Case<'_>,
    program: &Path,
    spec: Option<&Path>,
) -> Result<String> {
    let mut words = session.tools.lower_command(case.subject.processor.as_str(), program, spec)?;
    // As in the compile itself, ours come last and so win.
    words.splice(1..1, case.program.flags().iter().cloned());
    Ok(shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
}

/// Named for its pattern and not for its content, so that each edit does not leave another.
fn file_name(subject: &CaseSubject<'_>, probe: &str) -> String {
    let placed = subject.placed;
    let origin =
        format!("{:?} {} {probe}", std::path::absolute(&placed.source.disk).ok(), placed.label());
    let plain = |name: &str| -> String {
        name.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(80).collect()
    };
    let code = subject.kernel.map_or(placed.label(), |kernel| kernel.name().into());
    let digest = hex(&sha256(origin.as_bytes())[..4]);
    format!("{}-{}-{}-{digest}.mlir", plain(&code), subject.processor, plain(probe))
}
