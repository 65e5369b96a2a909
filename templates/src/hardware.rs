//! The matrix instructions of each target. Each one here gives a block of 16 x 16 results.

use Family::{Cdna5, Mfma, Rdna3, Rdna4};
use Input::{Bf16, F8, F16, I8};

/// The type of A and B, as a user names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    F16,
    Bf16,
    F8,
    I8,
}

impl Input {
    pub const ALL: [Self; 4] = [Self::F16, Self::Bf16, Self::F8, Self::I8];

    pub fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F8 => "f8",
            Self::I8 => "i8",
        }
    }

    pub(crate) fn bytes(self) -> u32 {
        if matches!(self, F16 | Bf16) { 2 } else { 1 }
    }

    /// The type that its products are added up in.
    pub(crate) fn sum(self) -> &'static str {
        if self == I8 { "i32" } else { "f32" }
    }
}

/// Instructions that lay out their operands over the lanes alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Mfma,
    Rdna3,
    Rdna4,
    Cdna5,
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub family: Family,
    pub input: Input,
    /// The type of A and B, as MLIR names it.
    pub element: &'static str,
    /// How many products it adds to each result.
    pub depth: u32,
}

/// For each type of input that a target has, the depth of its instruction.
type Depths = &'static [(Input, u32)];

/// A generic's other members are left out, as IREE cannot compile for them.
const RDNA3: &[&str] = &["gfx1100", "gfx1101", "gfx1103", "gfx1150", "gfx1151", "gfx11-generic"];
const RDNA4: &[&str] = &["gfx1201", "gfx1200", "gfx12-generic"];

const TARGETS: [(&[&str], Family, Depths); 8] = [
    (&["gfx908"], Mfma, &[(F16, 16), (Bf16, 8), (I8, 16)]),
    (&["gfx90a"], Mfma, &[(F16, 16), (Bf16, 16), (I8, 16)]),
    (&["gfx942"], Mfma, &[(F16, 16), (Bf16, 16), (F8, 32), (I8, 32)]),
    (&["gfx950"], Mfma, &[(F16, 32), (Bf16, 32), (F8, 32), (I8, 64)]),
    (&["gfx9-4-generic"], Mfma, &[(F16, 16), (Bf16, 16), (I8, 32)]),
    (&["gfx1250"], Cdna5, &[(F16, 32), (Bf16, 32), (F8, 64), (I8, 64)]),
    (RDNA3, Rdna3, &[(F16, 16), (Bf16, 16), (I8, 16)]),
    (RDNA4, Rdna4, &[(F16, 16), (Bf16, 16), (F8, 16), (I8, 16)]),
];

/// In groups that have the same instructions.
pub(crate) fn targets() -> [&'static [&'static str]; TARGETS.len()] {
    TARGETS.map(|(names, ..)| names)
}

impl Instruction {
    /// Empty for any other name than those of [`targets`].
    pub(crate) fn all_of(target: &str) -> Vec<Self> {
        let row = TARGETS.iter().find(|(names, ..)| names.contains(&target));
        let Some(&(_, family, depths)) = row else { return Vec::new() };
        // CDNA 3 has an 8-bit format of its own.
        let f8 = if target == "gfx942" { "f8E4M3FNUZ" } else { "f8E4M3FN" };
        let instruction = |&(input, depth): &(Input, u32)| Self {
            family,
            input,
            element: if input == F8 { f8 } else { input.name() },
            depth,
        };
        depths.iter().map(instruction).collect()
    }

    /// IREE's name for it.
    pub(crate) fn intrinsic(self) -> String {
        let prefix = match self.family {
            Mfma => "MFMA",
            Rdna3 => "WMMAR3",
            Rdna4 => "WMMAR4",
            Cdna5 => "WMMA",
        };
        let [sum, element] = [self.input.sum(), self.element].map(str::to_uppercase);
        format!("{prefix}_{sum}_16x16x{}_{element}", self.depth)
    }

    pub(crate) fn lanes(self) -> u32 {
        if self.family == Mfma { 64 } else { 32 }
    }

    /// How many lanes share out one row of A or B. On RDNA 3 a lane holds a whole row, and the two
    /// halves of a wave hold the same.
    pub(crate) fn lanes_in_a_row(self) -> u32 {
        match self.family {
            Mfma => 4,
            Rdna3 => 1,
            Rdna4 | Cdna5 => 2,
        }
    }
}
