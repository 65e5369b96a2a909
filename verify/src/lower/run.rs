//! The `run` level: a lowered probe computes the right numbers, emulated on the CPU.

use super::job::{Attempt, Job};
use ukembed_catalog::Result;
use ukembed_iree::probe::Probe;
#[cfg(feature = "run")]
use {
    ukembed_catalog::rule,
    ukembed_catalog::{Diagnostic, Level, Severity, join},
    ukembed_interpret::{Expected, Fault, Interruption, Kind},
};

#[cfg(not(feature = "run"))]
pub(super) fn run(_: &Job<'_, '_, '_>, _: &Probe, _: &str, _: Attempt) -> Result<Attempt> {
    let refusal = "the level `run` needs the emulator\nEnable the `run` feature of ukembed-build, or build from a lock.";
    Err(ukembed_catalog::Error::Setup(refusal.into()))
}

/// Carries on from `lowered`, whose code is `ir`.
#[cfg(feature = "run")]
pub(super) fn run(
    job: &Job<'_, '_, '_>,
    probe: &Probe,
    ir: &str,
    lowered: Attempt,
) -> Result<Attempt> {
    // Unless the accumulator is zero, `check` has reported this and it was allowed.
    let expected =
        if job.plan.pair.ignores_accumulator() { Expected::SumOrProduct } else { Expected::Sum };
    let outcome = ukembed_interpret::run(ir, job.processor.as_str(), probe, expected);
    let mut findings: Vec<_> =
        outcome.faults.into_iter().map(|fault| finding(job, probe, fault)).collect();
    if let Some(Interruption::Unmodelled(what)) = &outcome.interruption {
        findings.push(job.not_done(Level::Run, &format!("the emulator does not model {what}")));
    }
    let reached = if outcome.interruption.is_none() { Level::Run } else { Level::Lower };
    Ok(Attempt { reached, findings, ..lowered })
}

#[cfg(feature = "run")]
fn finding(job: &Job<'_, '_, '_>, probe: &Probe, fault: Fault) -> Diagnostic {
    let (rule, help) = match fault.kind {
        Kind::WrongResult => (
            rule::WRONG_RESULT,
            "check the layouts, and that the pattern admits only sizes and threads that the kernel handles",
        ),
        Kind::UnwrittenOutput => (rule::UNWRITTEN_OUTPUT, "check that the threads cover the tile"),
        Kind::Race => (rule::RACE, "put a barrier between the two"),
        Kind::UninitializedRead => {
            (rule::UNINITIALIZED_READ, "write it first, with a barrier between")
        }
        Kind::OutOfBounds => (
            rule::OUT_OF_BOUNDS,
            "check the indices, and that the pattern admits only sizes that the kernel handles",
        ),
        Kind::GuardedOutOfBounds => (
            rule::OUT_OF_BOUNDS,
            "the hardware reads zero there and drops writes; allow this if it is meant",
        ),
        Kind::BarrierMismatch => {
            (rule::BARRIER_MISMATCH, "every wave must pass the same number of barriers")
        }
        Kind::StepLimit => (rule::STEP_LIMIT, "look for a loop that cannot end"),
    };
    let severity =
        if fault.kind == Kind::GuardedOutOfBounds { Severity::Warning } else { Severity::Error };
    let message = format!("on {}, `{}` {}", job.processor, job.kernel_name(), fault.message);
    let place =
        format!("{}, of the `{}` probe ({})", fault.place, probe.kind, join(probe.shapes()));
    let mut finding = job.finding(severity, rule, message).note(place).help(help);
    finding.notes.extend(fault.map);
    finding
}
