//! Loads and stores. Registers are given by number.

use std::ops::Range;

use super::Source;
use crate::assembly::{Allocations, Bounds};
use crate::memory::Touch;
use crate::opcodes::Opcode;

/// A load or store in which each lane has its own address.
pub(crate) struct Transfer {
    pub touch: Touch,
    pub addressing: Addressing,
    pub width: Width,
    /// One, or the two of `ds_read2` and `ds_write2`.
    pub pieces: Vec<Piece>,
    pub transpose: Option<Transpose>,
    /// What it does, if its touch is that of an atomic.
    pub atomic: Option<Atomic>,
}

/// Its operand is the data of its piece.
pub(crate) struct Atomic {
    pub change: Change,
    /// The first of the registers that get the old value, if any do.
    pub result: Option<usize>,
    /// Atomics of one kind come to the same in any order. One with no kind does not, as when its old value is used.
    pub kind: Option<&'static str>,
    pub retry: Option<Box<Retry>>,
}

/// The loop that repeats a compare-and-exchange until it succeeds.
pub(crate) struct Retry {
    /// The positions of its instructions.
    pub body: Range<usize>,
    /// The vector registers that those write.
    pub registers: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// Of the old value and the operand. A packed one is applied to each half.
    Computed(&'static Opcode),
    Exchange,
    /// An exchange, if the old value is that in the registers from this one on.
    ExchangeIfEqual(usize),
    /// That of the load with which a loop of such exchanges starts.
    None,
}

impl Atomic {
    /// Whether it is the exchange of a [`Retry`], or the load before that.
    pub(crate) fn is_of_a_loop(&self) -> bool {
        self.retry.is_some() || matches!(self.change, Change::None)
    }

    pub(crate) fn needs_old_value(&self) -> bool {
        self.result.is_some() || !matches!(self.change, Change::Exchange)
    }
}

impl Transfer {
    pub(crate) fn confine_to(&mut self, bounds: &Bounds) {
        let lowest = self.pieces.iter().map(|piece| piece.offset).min();
        for piece in &mut self.pieces {
            piece.allocations = bounds.of_address(Some(piece.offset) != lowest);
        }
    }
}

pub(crate) struct Piece {
    pub offset: i64,
    /// The first vector register of its data. A fetch has none.
    pub register: usize,
    /// Where it belongs in workgroup memory.
    pub allocations: Allocations,
}

impl Piece {
    pub(crate) fn new(offset: i64, register: usize) -> Self {
        Self { offset, register, allocations: Allocations::new() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Width {
    pub bytes: usize,
    pub is_signed: bool,
    /// The half of the register that it uses, where it leaves the other alone.
    pub half: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) enum Addressing {
    /// An offset into workgroup memory.
    Workgroup { vector: usize },
    /// A scalar pair plus one vector register times `scale`, or a vector pair.
    Global { vector: usize, scalar: Option<usize>, scale: u32 },
    /// The address tells which memory it is in.
    Flat { vector: usize },
    /// The sum of the two, as an offset into the lane's own memory.
    Scratch { vector: Option<usize>, scalar: Option<usize>, scale: u32 },
    /// Through a buffer resource, which checks the range.
    Buffer(BufferAddress),
}

#[derive(Clone, Copy)]
pub(crate) struct BufferAddress {
    pub resource: usize,
    pub index: Option<usize>,
    pub offset: Option<usize>,
    pub scalar_offset: Source,
}

/// The elements that a group of lanes loads are the rows of a matrix, one after another. Each of
/// those lanes gets a column.
#[derive(Clone, Copy)]
pub(crate) struct Transpose {
    pub element_bits: usize,
    pub lanes: usize,
}

pub(crate) struct ScalarLoad {
    pub to: usize,
    pub width: Width,
    pub base: usize,
    pub register_offset: Option<usize>,
    /// What that register is multiplied by.
    pub scale: u32,
    pub offset: i64,
}
