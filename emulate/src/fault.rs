//! What can be wrong with a kernel, and what the emulator can lack. The two are never mixed up.

use crate::Place;

/// What the emulator has no model of, such as "the instruction `v_sin_f32`".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmodelled(pub String);

/// The reason why a case is not run.
impl From<Unmodelled> for String {
    fn from(what: Unmodelled) -> Self {
        format!("the emulator does not model {}", what.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Two waves touch the same bytes, one of them writing, and no barrier is between.
    Race,
    /// A register or memory is used while a load or store of it is pending.
    MissingWait,
    /// Of workgroup memory.
    UninitializedRead,
    OutOfBounds,
    /// Past the end of a buffer resource, where the hardware reads zero and drops writes.
    GuardedOutOfBounds,
    /// Past that end only with the scalar offset, on a family where AMD's sources disagree on
    /// whether the hardware counts that.
    DisputedGuard,
    BarrierMismatch,
    StepLimit,
}

impl FaultKind {
    /// Whether the access was cut off by a buffer resource, which the kernel may mean.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::GuardedOutOfBounds | Self::DisputedGuard)
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// What the kernel does, as words that follow its name: "reads workgroup memory that ...".
    pub message: String,
    /// The instruction at which it showed.
    pub at: Access,
    /// The earlier one that it clashes with: the other half of a race, or what is pending.
    pub earlier: Option<Access>,
    pub location: Option<Location>,
}

/// One execution of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub place: Place,
    pub action: Action,
    pub workgroup: [u32; 3],
    pub wave: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    /// By an atomic.
    Update,
    /// It touches no memory, as a barrier or the use of a register does not.
    Other,
}

impl Action {
    pub(crate) fn present_tense(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Update => "atomically updates",
            Self::Other => "uses",
        }
    }
}

/// A byte of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In the memory that a workgroup shares.
    Workgroup { offset: u32 },
    /// `offset` can lie outside the buffer.
    Buffer { index: usize, offset: i64 },
    /// In a lane's own memory.
    Scratch { offset: u32 },
}

/// The first fault of each kind.
#[derive(Default)]
pub(crate) struct Faults {
    list: Vec<Fault>,
    /// Whether two accesses to workgroup memory have clashed.
    pub has_workgroup_clash: bool,
}

impl Faults {
    pub(crate) fn has(&self, kind: FaultKind) -> bool {
        self.list.iter().any(|fault| fault.kind == kind)
    }

    pub(crate) fn add(&mut self, fault: Fault) {
        if !self.has(fault.kind) {
            self.list.push(fault);
        }
    }

    pub(crate) fn add_shared(&mut self, fault: &Fault) {
        if !self.has(fault.kind) {
            self.list.push(fault.clone());
        }
    }

    /// Returns whether there were any of that kind.
    pub(crate) fn drop(&mut self, kind: FaultKind) -> bool {
        let count = self.list.len();
        self.list.retain(|fault| fault.kind != kind);
        self.list.len() < count
    }

    pub(crate) fn into_list(mut self) -> Vec<Fault> {
        // A read that races with a write finds nothing there if its wave happens to be run first.
        if self.has_workgroup_clash {
            self.list.retain(|fault| fault.kind != FaultKind::UninitializedRead);
        }
        self.list
    }
}
