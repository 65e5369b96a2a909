//! One way in which what was stored is not what should be.

use ukembed_emulate::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Wrong,
    /// It is wrong, and right on small whole numbers.
    LostPrecision,
    Unwritten,
    /// A write outside the workgroup's tile.
    Stray,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// What the kernel does, such as "never writes 12 of a tile's 256 elements".
    pub message: String,
    /// The instruction that stored the element in the message.
    pub store: Option<Place>,
    /// A picture of the region.
    pub map: Option<String>,
    /// The one that it was in, if it is of one.
    pub workgroup: Option<[u32; 3]>,
}

impl Difference {
    pub(crate) fn new(kind: DifferenceKind, message: String) -> Self {
        Self { kind, message, store: None, map: None, workgroup: None }
    }
}
