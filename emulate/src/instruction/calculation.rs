//! Arithmetic, and where its values come from and go.

use super::{Register, Shuffle, Span};
use crate::bits::low_bits;
use crate::opcodes::Opcode;

/// A row of the opcode table, with its operands.
pub(crate) struct Calculation {
    pub opcode: &'static Opcode,
    pub sources: Vec<Source>,
    pub destination: Option<Destination>,
    /// The scalar registers that get a vector instruction's flags, as a mask.
    pub masks: Vec<usize>,
    pub adjustment: Option<Adjustment>,
    /// Of the first source.
    pub shuffle: Option<Box<Shuffle>>,
}

impl Calculation {
    pub(crate) fn new(
        opcode: &'static Opcode,
        sources: Vec<Source>,
        destination: Option<Destination>,
    ) -> Self {
        Self { opcode, sources, destination, masks: Vec::new(), adjustment: None, shuffle: None }
    }
}

/// What is done to a float result: it is multiplied, and then held between 0 and 1.
#[derive(Clone, Copy)]
pub(crate) struct Adjustment {
    pub factor: f64,
    pub clamps: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Constant(u64),
    Register(Register),
    /// Each lane's own bit of the mask in this scalar register.
    Mask(usize),
    Scc,
    LaneId,
}

/// Some bits of a register, or all 64 of a pair.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    pub(crate) fn low(bits: u32) -> Self {
        Self { shift: 0, bits }
    }

    /// The byte or half with this index, where `bits` is 8 or 16.
    pub(crate) fn nth(index: u32, bits: u32) -> Self {
        Self { shift: index * bits, bits }
    }

    /// Its bits in each of its registers.
    pub(crate) fn mask(self) -> u32 {
        (low_bits(self.bits) << self.shift) as u32
    }

    pub(crate) fn span(self, first: Register) -> Span {
        Span { first, count: self.bits.div_ceil(32) as usize, bits: self.mask() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub origin: Origin,
    pub field: Field,
    pub extension: Extension,
    /// The sign bit, for `|x|`.
    pub cleared: u64,
    /// The sign bit, for `-x`.
    pub flipped: u64,
}

impl Source {
    pub(crate) fn plain(origin: Origin, bits: u32) -> Self {
        Self { origin, field: Field::low(bits), extension: Extension::Zero, cleared: 0, flipped: 0 }
    }

    /// Whether it is 32 bits, taken as they are.
    pub(crate) fn is_whole_word(&self) -> bool {
        (self.field.shift, self.field.bits, self.cleared | self.flipped) == (0, 32, 0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extension {
    Zero,
    Sign,
    F16ToF32,
    Bf16ToF32,
}

#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub register: Register,
    pub field: Field,
    pub rest: Rest,
}

impl Destination {
    pub(crate) fn plain(register: Register, bits: u32) -> Self {
        Self { register, field: Field::low(bits), rest: Rest::Zeroed }
    }
}

/// What becomes of a register's bits outside the field that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rest {
    Zeroed,
    Kept,
    SignExtended,
}
