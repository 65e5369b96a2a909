//! What can be wrong with a run.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    WrongResult,
    UnwrittenOutput,
    Race,
    UninitializedRead,
    OutOfBounds,
    /// Past the end of a buffer resource, where the hardware reads zero and drops writes.
    GuardedOutOfBounds,
    BarrierMismatch,
    StepLimit,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: Kind,
    /// What the kernel does, such as "never writes 12 of its 256 elements".
    pub message: String,
    /// The workgroup.
    pub place: String,
    /// A picture of the tile.
    pub map: Option<String>,
}

impl Fault {
    pub(crate) fn new(kind: Kind, message: String) -> Self {
        Self { kind, message, place: String::new(), map: None }
    }
}

/// Keeps the first fault of each kind.
pub(crate) fn note(faults: &mut Vec<Fault>, kind: Kind, message: impl FnOnce() -> String) {
    if faults.iter().all(|fault| fault.kind != kind) {
        faults.push(Fault::new(kind, message()));
    }
}
