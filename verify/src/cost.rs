//! What a kernel costs, as the `run` level counts it. `docs/cost.md` has the rules.

use nanoserde::{DeBin, SerBin};
use ukembed_model::ir::Loc;

/// Each part is `None` where it was not measured, or has no published rule.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Cost {
    pub occupancy: Option<Occupancy>,
    pub counts: Option<Counts>,
    /// Only where the call asks for it.
    pub explanation: Option<Box<Explanation>>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Occupancy {
    pub waves: u32,
    /// What the processor holds of any kernel.
    pub most_waves: u32,
    /// What keeps it below that, in words.
    pub limits: Vec<String>,
}

/// Of one launch. The first workgroup stands for all, and an instruction counts once for each wave.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Counts {
    pub workgroups: u64,
    pub matrix_instructions: u64,
    pub bytes_loaded: u64,
    /// Those from global memory, by the bytes that each lane takes, from the narrowest.
    pub loads: Vec<(u64, u64)>,
    pub workgroup_writes: u64,
    pub waits: u64,
    pub barriers: u64,
    pub accesses: Accesses,
}

/// How well some instructions use memory.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Accesses {
    /// Extra phases of reads of workgroup memory, over the least possible.
    pub bank_conflicts: Option<f64>,
    /// Reads that are left out of that, since their kind has no published rule.
    pub uncounted_reads: u64,
    /// The bytes that loads use, over those of the cache lines that they touch.
    pub load_efficiency: Option<f64>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Explanation {
    /// The probe that the counts are from, and its operands.
    pub probe: String,
    pub shapes: Vec<String>,
    /// Those whose reads conflict or whose loads waste cache lines, in order.
    pub lines: Vec<Line>,
    pub better_rows: Vec<BetterRows>,
    /// Whether the code has more workgroup memory than the kernel allocates.
    pub is_padded_by_iree: bool,
    pub ordinary: Ordinary,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Line {
    /// `None` stands for all instructions that IREE added, or that LLVM made from several lines.
    pub at: Option<Loc>,
    pub accesses: Accesses,
}

/// A length for the rows of an allocation, with which its reads would have no conflict.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct BetterRows {
    pub allocation: Loc,
    /// Both in elements.
    pub length: u64,
    pub better_length: u64,
}

/// What IREE makes of the same probe with no kernel.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Ordinary {
    Counted { occupancy: Option<Occupancy>, counts: Counts },
    NotCounted { why: String },
}

impl Cost {
    pub fn accesses(&self) -> Option<&Accesses> {
        self.counts.as_ref().map(|counts| &counts.accesses)
    }
}

/// With at most three decimals, and no zeros at their end.
pub fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
