//! What a compiled case is started with: its sizes, its buffers and its grid.

use ukembed_model::{Bounds, Element, Shaped};

/// The last sixteenth of an operand this large is out of the reach of 32 bits.
pub(crate) const HUGE_BYTES: u64 = (4 << 30) / 15 * 16;
/// A size that we choose gives one workgroup no more bytes than this.
pub(crate) const MOST_IN_A_WORKGROUP: u64 = 128 << 20;

pub(crate) fn too_much_for_a_workgroup() -> String {
    format!("one workgroup would get over ukembed's limit of {} MiB", MOST_IN_A_WORKGROUP >> 20)
}

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The op's operands, or for a dispatch its buffers, with the sizes that it is run with.
    pub operands: Vec<Shaped>,
    /// In the order in which the program binds them.
    pub buffers: Vec<Buffer>,
    /// The sizes and scalars that the program takes at run time.
    pub constants: Vec<u32>,
    /// Those of the constants that are inputs, and so may have other values.
    pub scalars: Vec<Scalar>,
    pub grid: Grid,
    pub effort: Effort,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub sizes: Vec<u64>,
    pub element: Element,
    pub is_written: bool,
    /// Whether the program gives each of its elements a value.
    pub is_written_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Scalar {
    /// Its position among the constants. One of 64 bits also takes the next.
    pub word: usize,
    pub element: Element,
    /// What each call of the dispatch assumes of its bits, as a number with no sign.
    pub bounds: Vec<Bounds>,
}

/// How many workgroups there are, and how much each has to do.
#[derive(Clone, Debug, Default)]
pub enum Grid {
    /// One for each tile of the oracle's product.
    #[default]
    Tiles,
    /// As many as IREE's own formula gives for this workload. They share about so many scalar
    /// `operations`, which is `None` where that cannot be told.
    Formula { workload: Vec<i64>, operations: Option<u64> },
}

/// How much of a case is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// The last workgroup, on ordinary numbers.
    LastWorkgroup,
    /// All workgroups of a small grid or a spread of a large one, on ordinary numbers.
    Grid,
    /// Those, and then a few workgroups on every kind of input.
    #[default]
    Full,
}

impl Buffer {
    pub fn shape(&self) -> Shaped {
        let dims = self.sizes.iter().map(|size| Some(size.cast_signed())).collect();
        Shaped { dims, element: self.element.clone() }
    }

    pub fn elements(&self) -> u64 {
        self.sizes.iter().fold(1, |count, size| count.saturating_mul(*size))
    }

    pub fn bytes(&self) -> u64 {
        self.elements().saturating_mul(self.element.bits().unwrap_or(8)).div_ceil(8)
    }
}
