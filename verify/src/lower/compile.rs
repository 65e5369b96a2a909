//! Taking one probe as far as the level asks.

use super::job::{Attempt, Job};
use super::run;
use crate::options::RAISE_TIMEOUT;
use crate::session::Session;
use ukembed_catalog::{Diagnostic, Level, Result, Severity, rule};
use ukembed_host::process::End;
use ukembed_iree::probe::Probe;
use ukembed_iree::{Failure, KERNEL, Lowered, Usage, holds_kernel};

/// Only a probe that went all the way with no finding is cached.
pub(super) fn attempt(
    session: &Session<'_>,
    job: &Job<'_, '_, '_>,
    probe: &Probe,
) -> Result<Attempt> {
    let (pair, level) = (job.plan.pair, session.options.level);
    let outline = probe.program(pair.placed.pattern, job.kernel_name(), job.facts);
    let question = format!("{outline} {:?} {level}", probe.sizes);
    let key = session.cache.key("probe", &[pair.kernel.source.sha256(), question.as_bytes()]);
    if let Some(usage) = session.cache.get(&key) {
        return Ok(Attempt::with_no_finding(level, usage));
    }
    let attempt = compile_and_run(session, job, probe)?;
    if let Some(usage) = &attempt.usage
        && attempt.reached == level
        && attempt.findings.is_empty()
    {
        session.cache.put(&key, usage);
    }
    Ok(attempt)
}

fn compile_and_run(session: &Session<'_>, job: &Job<'_, '_, '_>, probe: &Probe) -> Result<Attempt> {
    let kernel = kernel_text(session, job)?;
    if !holds_kernel(kernel) {
        let why =
            "its ops carry locations of their own, so they could not be found again in the result";
        return Ok(Attempt::stopped_by(job.not_done(Level::Lower, why)));
    }
    let program = probe.program(job.plan.pair.placed.pattern, kernel, job.facts);
    let fault = match session.tools.lower(job.processor.as_str(), job.facts, &program)? {
        Lowered::Unusable(said) => {
            let why = format!("IREE {} cannot take ukembed's probe", session.release()?);
            return Ok(Attempt::stopped_by(job.not_done(Level::Lower, &why).note(said)));
        }
        Lowered::Failed(failure) => does_not_compile(job, &failure),
        Lowered::Compiled { usage, has_kernel, .. }
            if !has_kernel || lacks_matrix_code(job, &usage) =>
        {
            kernel_dropped(job)
        }
        Lowered::Compiled { usage, ir, .. } => {
            let lowered = Attempt::with_no_finding(Level::Lower, usage);
            return match session.options.level {
                Level::Run => run::run(job, probe, &ir, lowered),
                _ => Ok(lowered),
            };
        }
    };
    Ok(Attempt { failed_program: Some(program), ..Attempt::stopped_by(fault) })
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
