//! Instructions as they are run: decoded once, with no text left in them.

mod calculation;
mod cross_lane;
mod transfer;

pub(crate) use calculation::*;
pub(crate) use cross_lane::*;
pub(crate) use transfer::*;

use crate::Unmodelled;
use crate::matrix::Multiply;
use crate::wave::Queue;

// Scalar registers with a name, by their number.
pub(crate) const FLAT_SCRATCH: usize = 102;
pub(crate) const VCC: usize = 106;
pub(crate) const TTMP: usize = 108;
pub(crate) const M0: usize = 124;
pub(crate) const EXEC: usize = 126;
/// A pair that takes what is written to `null`, and is never read.
pub(crate) const DISCARD: usize = 128;
pub(crate) const SCALAR_REGISTERS: usize = 130;

/// `a0` and those after it count as vector registers from here on. CDNA 5 has none, and goes on with `v256`.
pub(crate) const ACCUMULATORS: usize = 256;
pub(crate) const VECTOR_REGISTERS: usize = 1024;

pub(crate) struct Instruction {
    pub op: Op,
    pub reads: Vec<Span>,
    pub writes: Vec<Span>,
    /// Whether it uses vector registers in lanes that are not active.
    pub ignores_exec: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    Scalar(usize),
    Vector(usize),
}

/// Adjacent registers that an instruction uses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub first: Register,
    pub count: usize,
    /// The bits of each that it uses.
    pub bits: u32,
}

impl Span {
    pub(crate) fn whole(first: Register, count: usize) -> Self {
        Self { first, count, bits: u32::MAX }
    }

    /// The numbers of its registers, if they are vector registers.
    pub(crate) fn vectors(&self) -> std::ops::Range<usize> {
        match self.first {
            Register::Vector(first) => first..first + self.count,
            Register::Scalar(_) => 0..0,
        }
    }
}

pub(crate) enum Op {
    /// It changes only how fast the code runs.
    Nothing,
    Scalar(Calculation),
    /// The calculation writes EXEC, and `saved` gets what that held before.
    SaveExec {
        calculation: Calculation,
        saved: Destination,
    },
    /// One calculation, or the two of a packed or dual instruction. Both read before either writes.
    Vector(Vec<Calculation>),
    /// A move with M0 added to the number of a register.
    IndexedMove(Calculation, Indexing),
    /// Turns on, with an index for M0, the mode in which every vector move is such a one. Or off.
    SetIndexing(Option<(Source, Indexing)>),
    CrossLane(CrossLane),
    Matrix(Multiply),
    Transfer(Transfer),
    ScalarLoad(ScalarLoad),
    /// A cache operation. It moves no data here, but takes a place in its queue.
    Occupy(Queue),
    /// Until each queue has at most this many operations left.
    Wait(Vec<(Queue, usize)>),
    Branch {
        condition: Condition,
        target: usize,
    },
    Barrier {
        signals: bool,
        waits: bool,
    },
    SetDenormalMode(u32),
    End,
    Unmodelled(Unmodelled),
}

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Always,
    Scc(bool),
    /// Whether the mask in this scalar register has any lane.
    AnyLane(usize, bool),
}

/// Which operands of a move are indexed.
#[derive(Clone, Copy)]
pub(crate) struct Indexing {
    pub source: bool,
    pub destination: bool,
}
