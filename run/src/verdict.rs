//! What running a case showed.

use crate::compare::{Difference, DifferenceKind};
use ukembed_emulate::{Fault, FaultKind, Stop, Unmodelled};

#[derive(Default)]
pub struct Verdict {
    pub faults: Vec<Fault>,
    /// The first of each kind.
    pub differences: Vec<Difference>,
    pub stop: Option<Stop>,
    /// Why the values were not judged, though the emulator did not stop.
    pub undecided: Option<String>,
    /// Whether that is because a tool failed, which it may not next time.
    pub lacks_reference: bool,
}

impl Verdict {
    pub(crate) fn unmodelled(what: Unmodelled) -> Self {
        Self { stop: Some(Stop::Unmodelled(what)), ..Self::default() }
    }

    pub(crate) fn undecided(why: &str) -> Self {
        Self { undecided: Some(why.into()), ..Self::default() }
    }

    /// Whether more rounds would add nothing. An access that the hardware guards may be meant, so
    /// it settles nothing.
    pub(crate) fn is_settled(&self) -> bool {
        self.faults.iter().any(|fault| fault.kind != FaultKind::GuardedOutOfBounds)
            || !self.differences.is_empty()
            || self.stop.is_some()
            || self.lacks_reference
    }

    pub fn add(&mut self, difference: Option<Difference>, workgroup: Option<[u32; 3]>) {
        if let Some(difference) = difference.filter(|it| self.difference(it.kind).is_none()) {
            self.differences.push(Difference { workgroup, ..difference });
        }
    }

    pub(crate) fn difference(&mut self, kind: DifferenceKind) -> Option<&mut Difference> {
        self.differences.iter_mut().find(|difference| difference.kind == kind)
    }

    /// Takes in a further round. That can only show a fault: it need not be decided.
    pub(crate) fn add_round(&mut self, mut round: Self) {
        round.faults.retain(|new| self.faults.iter().all(|known| known.kind != new.kind));
        self.faults.extend(round.faults);
        for difference in round.differences {
            let workgroup = difference.workgroup;
            self.add(Some(difference), workgroup);
        }
        self.stop = self.stop.take().or(round.stop);
        if round.lacks_reference {
            self.lacks_reference = true;
            self.undecided = round.undecided;
        }
    }
}
