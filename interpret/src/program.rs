//! A kernel in the form that is executed.

use crate::matrix::Matrix;
use crate::number::Number;
use crate::scalar::Operation;

/// An SSA value: `len` rows of a wave's registers, each with one element for every lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Register {
    pub row: usize,
    pub len: usize,
    pub number: Number,
}

pub(crate) struct Program {
    pub blocks: Vec<Block>,
    pub rows: usize,
    /// Rows that hold one value in every lane from the start.
    pub constants: Vec<(usize, u64)>,
    /// The size of each allocation in workgroup memory, and of each in a lane's own.
    pub shared: Vec<usize>,
    pub private: Vec<usize>,
    pub lanes: usize,
    pub threads: [u64; 3],
    /// For each workgroup id that is read, how many there are.
    pub grid: [Option<u64>; 3],
}

pub(crate) struct Block {
    pub arguments: Vec<Register>,
    pub instructions: Vec<Instruction>,
}

pub(crate) struct Edge {
    pub block: usize,
    pub arguments: Vec<Register>,
}

pub(crate) enum Instruction {
    /// Element by element. An input of one element stands for all.
    Map {
        out: Register,
        operation: Operation,
        inputs: Vec<Register>,
    },
    /// Each element of `out` is a copy of this row.
    Gather {
        out: Register,
        rows: Vec<usize>,
    },
    Extract {
        out: Register,
        vector: Register,
        index: Register,
    },
    Insert {
        out: Register,
        vector: Register,
        value: Register,
        index: Register,
    },
    Bitcast {
        out: Register,
        input: Register,
    },
    /// `base`, plus `offset`, plus each index times its stride.
    Address {
        out: Register,
        base: Register,
        offset: i64,
        indices: Vec<(Register, i64)>,
    },
    Resource {
        out: Register,
        base: Register,
        bytes: Register,
    },
    Load {
        out: Register,
        address: Register,
    },
    Store {
        value: Register,
        address: Register,
    },
    Multiply {
        out: Register,
        matrix: Matrix,
        inputs: [Register; 3],
    },
    ThreadId {
        out: Register,
        axis: usize,
    },
    WorkgroupId {
        out: Register,
        axis: usize,
    },
    WorkgroupCount {
        out: Register,
        axis: Register,
    },
    FirstLane {
        out: Register,
        input: Register,
    },
    /// The first half of a split barrier.
    Signal,
    Barrier,
    Jump(Edge),
    Branch {
        condition: Register,
        edges: [Edge; 2],
    },
    Return,
    /// An op, or a use of one, that is not modelled.
    Unmodelled(String),
}
