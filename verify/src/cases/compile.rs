//! Compiling a program, once for all the cases and runs that have the same.

use super::fingerprint::fingerprint;
use super::subject::CaseSubject;
use crate::session::Session;
use nanoserde::{DeBin, SerBin};
use ukembed_diagnostics::Result;
use ukembed_iree::{Code, Compilable, Configuration, Lowered, Usage};
use ukembed_probes::probe;

#[derive(SerBin, DeBin)]
pub struct Compiled {
    pub code: Code,
    pub usage: Usage,
    /// Whether code from the kernel was left after the last pass that keeps locations.
    pub has_kernel: bool,
}

/// The inner error is anything but `Lowered::Compiled`. It names lines, so it is not kept.
pub fn compile(
    session: &Session<'_>,
    subject: &CaseSubject<'_>,
    program: &Compilable,
) -> Result<std::result::Result<Compiled, Lowered>> {
    let processor = subject.processor.as_str();
    let spec = program.spec().map_or("", String::as_str);
    let is_annotated = matches!(program.configuration, Configuration::Annotated);
    let key = session.cache.key(
        if is_annotated { "compile annotated" } else { "compile" },
        &[
            processor.as_bytes(),
            fingerprint(&program.program).as_bytes(),
            fingerprint(spec).as_bytes(),
            session.objects_in(&[&program.program, spec])?.as_bytes(),
        ],
    );
    session.cache.get_or_try(&key, || {
        Ok(match session.tools.lower(processor, program, &probe::empty(subject.facts))? {
            Lowered::Compiled { code, usage, has_kernel } => {
                Ok(Compiled { code, usage, has_kernel })
            }
            failed => Err(failed),
        })
    })
}
