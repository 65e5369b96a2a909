//! Compiling one probe, and seeing that its kernel is in the code.

use super::job::{Attempt, Job};
use super::tested::Tested;
use crate::session::Session;
use ukembed_catalog::Level;
use ukembed_diagnostics::Result;
use ukembed_iree::{Code, Compilable, Configuration, Facts, KERNEL, Lowered, Usage, holds_kernel};
use ukembed_probes::probe::Probe;

pub(super) enum Compiled {
    Yes { program: Compilable, code: Code, usage: Usage },
    No(Attempt),
}

pub(super) fn compile_probe(
    session: &Session<'_>,
    job: &Job<'_, '_, '_>,
    probe: &Probe,
) -> Result<Compiled> {
    let program =
        probe.program(job.plan.pair.placed.pattern, kernel_text(session, job)?, job.facts);
    compile(
        session,
        &job.tested(),
        job.facts,
        Compilable { program, configuration: Configuration::Annotated },
    )
}

/// The kernel's locations must be in the file [`KERNEL`].
pub(super) fn compile(
    session: &Session<'_>,
    tested: &Tested<'_>,
    facts: &Facts,
    program: Compilable,
) -> Result<Compiled> {
    if tested.kernel.is_some() && !holds_kernel(program.spec().unwrap_or(&program.program)) {
        let why =
            "its ops carry locations of their own, so they could not be found again in the result";
        return Ok(Compiled::No(Attempt::stopped_by(tested.not_done(Level::Lower, why))));
    }
    let fault = match session.tools.lower(
        tested.processor.as_str(),
        &program,
        &ukembed_probes::probe::empty(facts),
    )? {
        Lowered::Unusable(said) => {
            let why = format!("IREE {} cannot take ukembed's probe", session.release()?);
            let warning = tested.not_done(Level::Lower, &why).note(said);
            return Ok(Compiled::No(Attempt::stopped_by(warning)));
        }
        Lowered::Failed(failure) => tested.does_not_compile(&failure),
        Lowered::Compiled { usage, has_kernel, .. } if lacks_kernel(tested, has_kernel, &usage) => {
            tested.kernel_dropped()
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

fn lacks_kernel(tested: &Tested<'_>, has_its_locations: bool, usage: &Usage) -> bool {
    let Some(kernel) = tested.kernel else { return false };
    let lacks_matrix_code =
        !kernel.function.intrinsics.is_empty() && usage.matrix_instructions.is_empty();
    !has_its_locations || lacks_matrix_code
}
