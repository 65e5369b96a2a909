//! Taking one case as far as the level asks: compile, measure, run and compare.

use super::case::Case;
use super::compile::compile;
use super::rejection::does_not_compile;
use super::runner::{Run, Runner};
use super::subject::CaseSubject;
use crate::other_release::cannot_take_probes;
use crate::session::Session;
use ukembed_catalog::{Level, Manifest};
use ukembed_diagnostics::{Diagnostic, Error, Result};
use ukembed_iree::{Compiled, Lowered, holds_kernel};

/// How far a case got.
pub(super) enum Attempt {
    /// An earlier case of its subject showed that it would be of no use.
    Skipped,
    /// Ukembed could not have it compiled. The warning says why.
    NotCompiled(Diagnostic),
    /// It does not compile, or does so without its kernel.
    Rejected(Diagnostic),
    /// `run` is `None` at the level `lower`.
    Compiled { compiled: Compiled, run: Option<Run> },
}

pub(super) fn attempt(
    session: &Session<'_>,
    runner: Option<&dyn Runner>,
    case: &Case<'_>,
    manifest: &Manifest,
) -> Result<Attempt> {
    let subject = &case.subject;
    let program = match case.compilable() {
        Ok(program) => program,
        // A right catalog cannot help it if a size that we chose is past a limit of ours.
        Err(why) if case.origin.is_further() => {
            return Ok(Attempt::NotCompiled(subject.past_a_limit(why)));
        }
        Err(why) => return Ok(Attempt::NotCompiled(subject.not_done(Level::Lower, why))),
    };
    if subject.kernel.is_some() && !holds_kernel(program.spec().unwrap_or(&program.program)) {
        let why =
            "its ops carry locations of their own, so they could not be found again in the result";
        return Ok(Attempt::NotCompiled(subject.not_done(Level::Lower, why)));
    }
    let compiled = match compile(session, subject, &program)? {
        Lowered::Compiled(compiled) if !lacks_kernel(subject, &compiled) => compiled,
        Lowered::Compiled(_) => return Ok(Attempt::Rejected(subject.kernel_dropped())),
        Lowered::Failed(why) => {
            return Ok(Attempt::Rejected(does_not_compile(session, subject, &why)?));
        }
        Lowered::Unusable(said) => {
            return Ok(Attempt::NotCompiled(cannot_take_probes(&session.release()?, said)));
        }
    };
    let run = match session.level {
        Level::Run => Some(runner.ok_or_else(no_runner)?.run(
            session,
            case,
            &compiled,
            subject.input_range(manifest),
        )?),
        _ => None,
    };
    Ok(Attempt::Compiled { compiled, run })
}

fn lacks_kernel(subject: &CaseSubject<'_>, compiled: &Compiled) -> bool {
    let Some(kernel) = subject.kernel else { return false };
    let lacks_matrix_code =
        !kernel.function.intrinsics.is_empty() && compiled.usage.matrix_instructions.is_empty();
    !compiled.has_kernel || lacks_matrix_code
}

fn no_runner() -> Error {
    let why = "the level `run` needs the emulator\nTurn on the default feature `run` of ukembed-build, or build from a lock.";
    Error::Setup(why.into())
}
