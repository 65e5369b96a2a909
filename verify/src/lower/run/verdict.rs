//! What a run of a probe showed.

use ukembed_emulate::{Fault, FaultKind, Stop, Unmodelled};
use ukembed_reference::{Difference, DifferenceKind, Inputs};

#[derive(Default)]
pub(super) struct Verdict {
    pub grid: [u32; 3],
    pub faults: Vec<Fault>,
    /// The first of each kind, and the workgroup that it was in, if it is of one.
    pub differences: Vec<(Difference, Option<[u32; 3]>)>,
    /// Whether the kernel got small whole numbers right, where it got precise ones wrong.
    pub only_lost_precision: bool,
    pub stop: Option<Stop>,
    /// Why the values were not judged, though the emulator did not stop.
    pub undecided: Option<String>,
}

impl Verdict {
    pub(super) fn unmodelled(what: Unmodelled) -> Self {
        Self { stop: Some(Stop::Unmodelled(what)), ..Self::default() }
    }

    pub(super) fn undecided(why: &str) -> Self {
        Self { undecided: Some(why.into()), ..Self::default() }
    }

    /// An access that the hardware guards may be meant, so it settles nothing.
    pub(super) fn has_fault_or_stop(&self) -> bool {
        self.faults.iter().any(|fault| fault.kind != FaultKind::GuardedOutOfBounds)
            || !self.differences.is_empty()
            || self.stop.is_some()
    }

    pub(super) fn add(&mut self, difference: Difference, workgroup: Option<[u32; 3]>) {
        if self.position_of(difference.kind).is_none() {
            self.differences.push((difference, workgroup));
        }
    }

    fn position_of(&self, kind: DifferenceKind) -> Option<usize> {
        self.differences.iter().position(|(difference, _)| difference.kind == kind)
    }
}

/// Small inputs tell a kernel that only rounds from one that is wrong, and read better.
pub(super) fn with_precise_and_small_inputs(
    run: &dyn Fn(Inputs) -> Result<Verdict, Unmodelled>,
) -> Result<Verdict, Unmodelled> {
    let mut verdict = run(Inputs::Precise)?;
    if let Some(precise) = verdict.position_of(DifferenceKind::Wrong) {
        let mut small = run(Inputs::Small)?;
        match small.position_of(DifferenceKind::Wrong) {
            Some(wrong) => verdict.differences[precise] = small.differences.swap_remove(wrong),
            None => verdict.only_lost_precision = small.stop == verdict.stop,
        }
    }
    Ok(verdict)
}
