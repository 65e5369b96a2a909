//! Saving a probe that failed, so that a person can compile it again.

use super::job::{Attempt, Job};
use crate::cache;
use crate::session::Session;
use ukembed_catalog::{Diagnostic, Result, hex, join, sha256};
use ukembed_host::output;
use ukembed_iree::probe::Probe;

/// The most that the folder holds.
const KEPT_BYTES: u64 = 64 << 20;

/// Saves the probes of `job` that failed, and tells in each one's fault how to compile it.
pub(super) fn keep_failed(
    session: &Session<'_>,
    job: &Job<'_, '_, '_>,
    attempts: &mut [Attempt],
) -> Result<()> {
    for (probe, attempt) in job.plan.probes.iter().zip(attempts) {
        if let (Ok(probe), Some(program)) = (probe, &attempt.failed_program) {
            attempt.findings[0] = keep(session, job, probe, program, attempt.findings[0].clone())?;
        }
    }
    Ok(())
}

fn keep(
    session: &Session<'_>,
    job: &Job<'_, '_, '_>,
    probe: &Probe,
    program: &str,
    fault: Diagnostic,
) -> Result<Diagnostic> {
    let folder =
        session.options.cache_dir().unwrap_or_else(std::env::temp_dir).join("ukembed-probes");
    let path = folder.join(file_name(job, probe));
    let fault = fault.note(format!("with the `{}` probe ({})", probe.kind, join(probe.types())));
    // Written even if unchanged, so that the probes of this run are the last to be trimmed.
    if let Err(why) = output::replace(&path, program.as_bytes()) {
        return Ok(
            fault.note(format!("the probe could not be kept in {}: {why}", folder.display()))
        );
    }
    cache::trim(&folder, KEPT_BYTES, |name| name.ends_with(".mlir"));
    let words = session.tools.lower_command(job.processor.as_str(), &path)?;
    let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    Ok(fault.note(format!("to compile it again: {command}")))
}

/// Named for its pattern and not for its content, so that each edit does not leave another.
fn file_name(job: &Job<'_, '_, '_>, probe: &Probe) -> String {
    let placed = job.plan.pair.placed;
    let origin = format!("{:?} {}", std::path::absolute(&placed.source.disk).ok(), placed.label());
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
    let kernel: String = job.kernel_name().chars().filter(is_plain).take(80).collect();
    format!(
        "{kernel}-{}-{}-{}.mlir",
        job.processor,
        probe.kind,
        hex(&sha256(origin.as_bytes())[..4])
    )
}
