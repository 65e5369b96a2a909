//! How many waves of a kernel fit on one SIMD, as the LLVM in IREE 3.14.0 computes it.
//!
//! The rules are those of `AMDGPUBaseInfo.cpp` and `AMDGPUSubtarget.cpp`. LLVM 22 rounds neither
//! workgroup memory nor scalar registers so, and can give a wave or two more.

use crate::assembly::Descriptor;
use crate::target::Family;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occupancy {
    pub waves: u32,
    /// What the processor holds of any kernel.
    pub most_waves: u32,
    /// Each of these alone would allow no more. None does, if it has the most.
    pub limits: Vec<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    VectorRegisters,
    ScalarRegisters,
    WorkgroupMemory,
    /// Whole workgroups leave slots for waves empty, or run out of barriers.
    WorkgroupSize,
    /// The kernel sets aside more registers than it uses, as `amdgpu-waves-per-eu` makes it do.
    ReservedRegisters,
}

/// What the waves of a workgroup share: a compute unit, or on RDNA a pair of them.
struct Unit {
    simds: u32,
    waves_on_a_simd: u32,
    barriers: u32,
    workgroup_bytes: u32,
    /// A workgroup gets a multiple of this many.
    byte_granule: u32,
    /// For each lane of a SIMD.
    vector_registers: u32,
    /// A wave gets a multiple of this many.
    register_granule: u32,
}

impl Unit {
    fn of(descriptor: &Descriptor) -> Option<Self> {
        let cdna = Self {
            simds: 4,
            waves_on_a_simd: 8,
            barriers: 16,
            workgroup_bytes: 64 << 10,
            byte_granule: 512,
            vector_registers: 512,
            register_granule: 8,
        };
        Some(match descriptor.target.family {
            Family::Cdna1 => {
                Self { waves_on_a_simd: 10, vector_registers: 256, register_granule: 4, ..cdna }
            }
            Family::Cdna2 | Family::Cdna3 => cdna,
            Family::Cdna4 => Self { workgroup_bytes: 160 << 10, byte_granule: 1280, ..cdna },
            Family::Rdna3 | Family::Rdna4 => Self::rdna(descriptor)?,
            Family::Cdna5 => Self {
                waves_on_a_simd: 16,
                workgroup_bytes: 320 << 10,
                byte_granule: 2048,
                vector_registers: 1024,
                register_granule: 16,
                ..cdna
            },
        })
    }

    fn rdna(descriptor: &Descriptor) -> Option<Self> {
        let (registers, granule) = match descriptor.processor.as_str() {
            "gfx1100" | "gfx1101" | "gfx1151" | "gfx1200" | "gfx1201" => (1536, 24),
            "gfx1102" | "gfx1103" | "gfx1150" | "gfx1152" | "gfx1153" => (1024, 16),
            _ => return None,
        };
        let compute_units = if descriptor.spans_two_caches() { 2 } else { 1 };
        let halves_of_a_wave = descriptor.target.lanes as u32 / 32;
        Some(Self {
            simds: 2 * compute_units,
            waves_on_a_simd: 16,
            barriers: 16 * compute_units,
            workgroup_bytes: (64 << 10) * compute_units,
            byte_granule: 1024,
            vector_registers: registers / halves_of_a_wave,
            register_granule: granule / halves_of_a_wave,
        })
    }

    fn waves_with_registers(&self, count: u32) -> u32 {
        let granules = count.max(1).div_ceil(self.register_granule);
        self.vector_registers / self.register_granule / granules
    }

    /// A workgroup of one wave needs no barrier.
    fn workgroups_of(&self, waves: u32) -> u32 {
        let by_slots = self.simds * self.waves_on_a_simd / waves;
        if waves == 1 { by_slots } else { by_slots.min(self.barriers) }
    }
}

/// Only gfx9 shares out scalar registers: 800 of them, in sixteens, with 16 for the trap handler.
fn waves_with_scalar_registers(family: Family, count: u32) -> u32 {
    if family.is_gfx9() { 800 / 16 / (count.div_ceil(16) + 1) } else { u32::MAX }
}

/// By the registers that the descriptor asks for, which LLVM raises to keep more waves out.
fn waves_with_reserved_registers(unit: &Unit, descriptor: &Descriptor) -> u32 {
    let family = descriptor.target.family;
    let reserves = |what| descriptor.directive(what) != 0;
    // Registers with a name follow the others, up to the last one that is needed.
    let named = match family {
        Family::Cdna3 | Family::Cdna4 => 6,
        _ if reserves("reserve_flat_scratch") => 6,
        _ if reserves("reserve_xnack_mask") => 4,
        _ if reserves("reserve_vcc") => 2,
        _ => 0,
    };
    let scalars = descriptor.directive("next_free_sgpr").saturating_add(named);
    let by_vectors = unit.waves_with_registers(descriptor.directive("next_free_vgpr"));
    by_vectors.min(waves_with_scalar_registers(family, scalars))
}

impl Occupancy {
    /// `None` for a processor whose registers are not known, or metadata that does not count them.
    pub(crate) fn of(descriptor: &Descriptor) -> Option<Self> {
        let unit = Unit::of(descriptor)?;
        let in_workgroup = descriptor.threads().div_ceil(descriptor.target.lanes) as u32;
        // Waves are spread over the SIMDs, and the fullest counts.
        let waves_of = |workgroups: u32| (workgroups * in_workgroup).div_ceil(unit.simds);
        let bytes = descriptor.workgroup_bytes.next_multiple_of(unit.byte_granule);
        let by_memory = unit.workgroup_bytes / bytes.max(1);
        let by_scalars =
            waves_with_scalar_registers(descriptor.target.family, descriptor.scalar_registers?);
        let allowed = [
            (Limit::VectorRegisters, unit.waves_with_registers(descriptor.vector_registers?)),
            (Limit::ScalarRegisters, by_scalars),
            (Limit::WorkgroupMemory, waves_of(by_memory)),
            (Limit::WorkgroupSize, waves_of(unit.workgroups_of(in_workgroup))),
        ];
        let most_waves = unit.waves_on_a_simd;
        let by_reserved = waves_with_reserved_registers(&unit, descriptor);
        let waves =
            allowed.iter().map(|it| it.1).fold(most_waves.min(by_reserved), u32::min).max(1);
        let mut limits = Vec::new();
        if waves < most_waves {
            limits.extend(allowed.iter().filter(|it| it.1 <= waves).map(|it| it.0));
            if limits.is_empty() {
                limits.push(Limit::ReservedRegisters);
            }
        }
        Some(Self { waves, most_waves, limits })
    }
}
