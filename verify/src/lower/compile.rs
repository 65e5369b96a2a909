//! Compiling one probe, and seeing that its kernel is in the code.

use super::job::{Attempt, Job};
use crate::options::RAISE_TIMEOUT;
use crate::session::Session;
use ukembed_catalog::{Diagnostic, Level, Result, Severity, rule};
use ukembed_host::process::End;
use ukembed_iree::probe::Probe;
use ukembed_iree::{Code, Failure, KERNEL, Lowered, Usage, holds_kernel};

pub(super) enum Compiled {
    Yes { program: String, code: Code, usage: Usage },
    No(Attempt),
}

pub(super) fn compile(
    session: &Session<'_>,
    job: &Job<'_, '_, '_>,
    probe: &Probe,
) -> Result<Compiled> {
    let kernel = kernel_text(session, job)?;
    if !holds_kernel(kernel) {
        let why =
            "its ops carry locations of their own, so they could not be found again in the result";
        return Ok(Compiled::No(Attempt::stopped_by(job.not_done(Level::Lower, why))));
    }
    let program = probe.program(job.plan.pair.placed.pattern, kernel, job.facts);
    let fault = match session.tools.lower(job.processor.as_str(), job.facts, &program)? {
        Lowered::Unusable(said) => {
            let why = format!("IREE {} cannot take ukembed's probe", session.release()?);
            let warning = job.not_done(Level::Lower, &why).note(said);
            return Ok(Compiled::No(Attempt::stopped_by(warning)));
        }
        Lowered::Failed(failure) => does_not_compile(job, &failure),
        Lowered::Compiled { usage, has_kernel, .. }
            if !has_kernel || lacks_matrix_code(job, &usage) =>
        {
            kernel_dropped(job)
        }
        Lowered::Compiled { code, usage, .. } => return Ok(Compiled::Yes { program, code, usage }),
    };
    Ok(Compiled::No(Attempt { failed_program: Some(program), ..Attempt::stopped_by(fault) }))
}

fn kernel_text<'j>(session: &Session<'_>, job: &Job<'j, '_, '_>) -> Result<&'j str> {
    let (cell, kernel) = (&job.plan.kernel_text, job.plan.pair.kernel);
    if let Some(text) = cell.get() {
        return Ok(text);
    }
    let text = session.function_text(kernel.source, kernel.name(), KERNEL)?;
    Ok(cell.get_or_init(|| text))
}

fn lacks_matrix_code(job: &Job<'_, '_, '_>, usage: &Usage) -> bool {
    !job.plan.pair.kernel.function.intrinsics.is_empty() && usage.matrix_instructions.is_empty()
}

fn kernel_dropped(job: &Job<'_, '_, '_>) -> Diagnostic {
    let message =
        format!("`{}` is not in the code that IREE made for {}", job.kernel_name(), job.processor);
    job.finding(Severity::Error, rule::KERNEL_DROPPED, message)
        .help("IREE ignored the descriptor, or nothing that the kernel computes reaches its result")
}

fn does_not_compile(job: &Job<'_, '_, '_>, failure: &Failure) -> Diagnostic {
    let end = format!("iree-compile {}", failure.end);
    let cause = failure.cause.as_ref().unwrap_or(&end);
    let message =
        format!("`{}` does not compile for {}: {cause}", job.kernel_name(), job.processor);
    let fault = job.finding_at(Severity::Error, rule::LOWERING, message, failure.at);
    match failure.end {
        End::TimedOut(_) => fault.help(RAISE_TIMEOUT),
        End::Crashed(_) if failure.cause.is_some() => fault.note(end),
        _ => fault,
    }
}
