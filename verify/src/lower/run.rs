//! The `run` level: a lowered probe computes the right numbers, emulated on the CPU.

use super::job::Job;
use ukembed_catalog::{Diagnostic, Result};
use ukembed_iree::probe::Probe;

pub(crate) const RULES: [&str; 7] = [
    "wrong-result",
    "unwritten-output",
    "race",
    "uninitialized-read",
    "out-of-bounds",
    "barrier-mismatch",
    "step-limit",
];

#[cfg(not(feature = "run"))]
pub(super) fn check(_: &Job<'_, '_>, _: &Probe, _: &str) -> Result<Vec<Diagnostic>> {
    let refusal = "the level `run` needs the emulator\nEnable the `run` feature of ukembed-build, or build from a lock.";
    Err(ukembed_catalog::Error::Setup(refusal.into()))
}

#[cfg(feature = "run")]
pub(super) fn check(job: &Job<'_, '_>, probe: &Probe, ir: &str) -> Result<Vec<Diagnostic>> {
    use ukembed_catalog::Severity;
    use ukembed_emulate::{Fault, Kind};

    let (name, processor) = (job.pair.kernel.name(), &job.processor);
    let finding = |fault: Fault| {
        let (rule, help) = match fault.kind {
            Kind::WrongResult => (
                0,
                "check the layouts, and that the pattern admits only sizes and threads that the kernel handles",
            ),
            Kind::UnwrittenOutput => (1, "check that the threads cover the tile"),
            Kind::Race => (2, "put a barrier between the two"),
            Kind::UninitializedRead => (3, "write it first, with a barrier between"),
            Kind::OutOfBounds => (
                4,
                "check the indices, and that the pattern admits only sizes that the kernel handles",
            ),
            Kind::GuardedOutOfBounds => {
                (4, "the hardware reads zero there and drops writes; allow this if it is meant")
            }
            Kind::BarrierMismatch => (5, "every wave must pass the same number of barriers"),
            Kind::StepLimit => (6, "look for a loop that cannot end"),
        };
        let severity = if fault.kind == Kind::GuardedOutOfBounds {
            Severity::Warning
        } else {
            Severity::Error
        };
        let finding = job.finding(
            severity,
            RULES[rule],
            format!("on {processor}, `{name}` {}", fault.message),
        );
        let shapes = ukembed_catalog::join(probe.shapes());
        let mut finding = finding
            .note(format!("{}, of the `{}` probe ({shapes})", fault.place, probe.name))
            .help(help);
        finding.notes.extend(fault.map);
        finding
    };
    Ok(match ukembed_emulate::run(ir, processor.as_str(), probe) {
        Ok(faults) => faults.into_iter().map(finding).collect(),
        Err(what) => {
            let message =
                format!("`{name}` was not run for {processor}: the emulator does not model {what}");
            vec![job.finding(Severity::Warning, crate::report::UNCHECKED, message)]
        }
    })
}
