//! What a code object needs of the GPU, from its assembly.

use nanoserde::{DeBin, SerBin};
use std::collections::BTreeMap;

const MATRIX_MNEMONICS: [&str; 4] = ["v_mfma", "v_smfma", "v_wmma", "v_swmma"];

#[derive(Clone, Debug, Default, PartialEq, Eq, SerBin, DeBin)]
pub struct Usage {
    /// For each lane, with the accumulation registers that share the file.
    pub vector_registers: u64,
    pub scalar_registers: u64,
    /// Registers of both kinds.
    pub spills: u64,
    /// Bytes for each lane.
    pub scratch: u64,
    pub workgroup_memory: u64,
    /// How often each stands in the code.
    pub matrix_instructions: BTreeMap<String, u64>,
}

impl Usage {
    pub fn read(assembly: &str) -> Option<Self> {
        let number = |key: &str| {
            assembly
                .lines()
                .find_map(|line| line.trim().strip_prefix(key)?.trim().parse::<u64>().ok())
        };
        let mut matrix_instructions = BTreeMap::new();
        for mnemonic in assembly.lines().filter_map(|line| line.split_whitespace().next()) {
            if MATRIX_MNEMONICS.iter().any(|kind| mnemonic.starts_with(kind)) {
                *matrix_instructions.entry(mnemonic.into()).or_default() += 1;
            }
        }
        Some(Self {
            vector_registers: number(".vgpr_count:")?,
            scalar_registers: number(".sgpr_count:")?,
            spills: number(".vgpr_spill_count:")? + number(".sgpr_spill_count:")?,
            scratch: number(".private_segment_fixed_size:")?,
            workgroup_memory: number(".group_segment_fixed_size:")?,
            matrix_instructions,
        })
    }

    /// The greater of each figure.
    pub fn max(mut self, other: &Self) -> Self {
        for (name, count) in &other.matrix_instructions {
            let most = self.matrix_instructions.entry(name.clone()).or_default();
            *most = (*most).max(*count);
        }
        self.vector_registers = self.vector_registers.max(other.vector_registers);
        self.scalar_registers = self.scalar_registers.max(other.scalar_registers);
        self.spills = self.spills.max(other.spills);
        self.scratch = self.scratch.max(other.scratch);
        self.workgroup_memory = self.workgroup_memory.max(other.workgroup_memory);
        self
    }
}
