//! What running a case showed.

use crate::unproved::Failure;
use ukembed_emulate::{Fault, Place, Stop};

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
    /// What was left out, since it would have taken too much.
    pub past_a_limit: Option<String>,
    /// The most that one round ran to their end.
    pub workgroups_run: u64,
    /// Notes on the inputs, if its faults showed only on extreme ones.
    pub extreme_inputs: Option<Vec<String>>,
    /// `None` if none was tried, or if a test then showed it wrong.
    pub proof: Option<Result<(), Failure>>,
}

impl Verdict {
    pub(crate) fn stopped(stop: Stop) -> Self {
        Self { stop: Some(stop), ..Self::default() }
    }

    pub(crate) fn undecided(why: &str) -> Self {
        Self { undecided: Some(why.into()), ..Self::default() }
    }

    /// Whether more rounds would add nothing. An access that the hardware guards may be meant, so
    /// it settles nothing.
    pub(crate) fn is_settled(&self) -> bool {
        self.faults.iter().any(|fault| !fault.kind.is_guarded())
            || !self.differences.is_empty()
            || self.stop.is_some()
            || self.lacks_reference
    }

    pub fn add(
        &mut self,
        differences: impl IntoIterator<Item = Difference>,
        workgroup: Option<[u32; 3]>,
    ) {
        for mut difference in differences {
            difference.workgroups.extend(workgroup);
            match self.difference(difference.kind) {
                Some(known) => known.workgroups.extend(difference.workgroups),
                None => self.differences.push(difference),
            }
        }
    }

    pub(crate) fn difference(&mut self, kind: DifferenceKind) -> Option<&mut Difference> {
        self.differences.iter_mut().find(|difference| difference.kind == kind)
    }

    /// Takes in what a round found. Whether that decides the case is for the caller to say.
    pub(crate) fn add_round(&mut self, mut round: Self) {
        round.faults.retain(|new| self.faults.iter().all(|known| known.kind != new.kind));
        self.faults.extend(round.faults);
        self.add(round.differences, None);
        self.stop = self.stop.take().or(round.stop);
        self.workgroups_run = self.workgroups_run.max(round.workgroups_run);
        self.extreme_inputs = round.extreme_inputs;
        if round.lacks_reference {
            self.lacks_reference = true;
            self.undecided = round.undecided;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Wrong,
    /// It is wrong, and right on small whole numbers.
    LostPrecision,
    Unwritten,
    /// A write outside the workgroup's tile.
    Stray,
}

/// One way in which what was stored is not what should be.
#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// What the kernel does, such as "never writes 12 of a tile's 256 elements".
    pub message: String,
    /// The instruction that stored the element in the message or, if none did, one near it.
    pub store: Option<Place>,
    /// A picture of the region.
    pub map: Option<String>,
    /// The position of that element in its buffer.
    pub position: Option<u64>,
    /// That of the element's buffer in the launch.
    pub buffer: usize,
    /// Each that it shows in, where that is known. The element in the message is of the first.
    pub workgroups: Vec<[u32; 3]>,
}

impl Difference {
    pub(crate) fn new(kind: DifferenceKind, message: String) -> Self {
        Self {
            kind,
            message,
            store: None,
            map: None,
            position: None,
            buffer: 0,
            workgroups: Vec::new(),
        }
    }
}
