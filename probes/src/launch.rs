//! What a compiled case is started with: its sizes, its buffers and its grid.

use ukembed_model::{Element, Shaped};

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The op's operands, or for a dispatch its buffers, with the sizes that it is run with.
    pub operands: Vec<Shaped>,
    /// In the order in which the program binds them.
    pub buffers: Vec<Buffer>,
    /// The sizes and scalars that the program takes at run time.
    pub constants: Vec<u32>,
    pub grid: Grid,
    pub sample: Sample,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub sizes: Vec<u64>,
    pub element: Element,
    pub is_written: bool,
    /// Whether the program gives each of its elements a value.
    pub is_written_whole: bool,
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

/// Which workgroups are run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sample {
    Last,
    /// All of two by two, each of which is ragged in a way of its own.
    Corners,
    /// The first, the middle one and the last.
    Spread,
    /// All if that is cheap, and otherwise a spread.
    #[default]
    AllIfCheap,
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
