//! Saving a probe that failed, so that a person can compile it again.

use super::job::Attempt;
use super::tested::Tested;
use crate::cache;
use crate::session::Session;
use ukembed_diagnostics::{Result, hex, join, sha256};
use ukembed_host::output;
use ukembed_model::Shaped;

/// The most that the folder holds.
const KEPT_BYTES: u64 = 64 << 20;

/// If the attempt did not compile, saves its probe and tells in its fault how to compile that.
/// `name` is the probe's in the rows, and `described` is what messages call it.
pub(super) fn keep_failed(
    session: &Session<'_>,
    tested: &Tested<'_>,
    name: &str,
    described: &str,
    shapes: &[Shaped],
    attempt: &mut Attempt,
) -> Result<()> {
    let (Some(program), Some(fault)) = (&attempt.failed_program, attempt.findings.first_mut())
    else {
        return Ok(());
    };
    let folder =
        session.options.cache_dir().unwrap_or_else(std::env::temp_dir).join("ukembed-probes");
    let path = folder.join(file_name(tested, name));
    let spec_path = program.spec().map(|_| path.with_extension("spec.mlir"));
    fault.notes.push(format!("with {described} ({})", join(shapes)));
    for (path, text) in
        [(&path, &program.program)].into_iter().chain(spec_path.iter().zip(program.spec()))
    {
        // Written even if unchanged, so that the probes of this run are the last to be trimmed.
        if let Err(why) = output::replace(path, text.as_bytes()) {
            fault.notes.push(format!("the probe could not be kept in {}: {why}", folder.display()));
            return Ok(());
        }
    }
    cache::trim(&folder, KEPT_BYTES, |name| name.ends_with(".mlir"));
    let words =
        session.tools.lower_command(tested.processor.as_str(), &path, spec_path.as_deref())?;
    let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    fault.notes.push(format!("to compile it again: {command}"));
    Ok(())
}

/// Named for its pattern and not for its content, so that each edit does not leave another.
fn file_name(tested: &Tested<'_>, probe: &str) -> String {
    let placed = tested.placed;
    let origin =
        format!("{:?} {} {probe}", std::path::absolute(&placed.source.disk).ok(), placed.label());
    let plain = |name: &str| -> String {
        name.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(80).collect()
    };
    let code = tested.kernel.map_or(placed.label(), |kernel| kernel.name().into());
    let digest = hex(&sha256(origin.as_bytes())[..4]);
    format!("{}-{}-{}-{digest}.mlir", plain(&code), tested.processor, plain(probe))
}
