//! The figures of one launch.

use super::accesses;
use crate::emulation::Emulation;
use crate::grid;
use crate::inputs::rounds::Rounds;
use crate::observation::{End, unmodelled};
use ukembed_emulate::Kernel;
use ukembed_emulate::cost::{Limit, Traffic};
use ukembed_verify::cost::{Counts, Occupancy};

pub(crate) fn occupancy(kernel: &Kernel) -> Option<Occupancy> {
    let occupancy = kernel.occupancy()?;
    let limits = occupancy.limits.into_iter().map(|limit| words(limit).into()).collect();
    Some(Occupancy { waves: occupancy.waves, most_waves: occupancy.most_waves, limits })
}

/// On the first round of inputs, since addresses can depend on them. The error says why that did not end.
pub(super) fn of(emulation: &Emulation<'_>) -> Result<(Counts, Traffic), String> {
    let rounds = Rounds::new(emulation.oracle, emulation.launch, &emulation.tensors)
        .map_err(|it| unmodelled(&it))?;
    let first = rounds.first().map_err(|it| unmodelled(&it))?;
    let (outcome, traffic) = first.with_buffers(|buffers| emulation.record_loads(buffers));
    match End::of(outcome.stop) {
        End::Finished => {}
        End::AtFault => return Err("it stopped at a fault".into()),
        End::OutOfTime => return Err("it ran out of time".into()),
        End::Undecided(why) => return Err(why),
    }
    let workgroups = grid::count(emulation.grid);
    let bytes: u64 = traffic.loads.values().map(|loaded| loaded.bytes).sum();
    let counts = Counts {
        workgroups,
        matrix_instructions: outcome.counts.matrix_instructions.saturating_mul(workgroups),
        bytes_loaded: bytes.saturating_mul(workgroups),
        accesses: accesses::of_all(&traffic),
    };
    Ok((counts, traffic))
}

fn words(limit: Limit) -> &'static str {
    match limit {
        Limit::VectorRegisters => "vector registers",
        Limit::ScalarRegisters => "scalar registers",
        Limit::WorkgroupMemory => "workgroup memory",
        Limit::WorkgroupSize => "workgroup size",
        Limit::ReservedRegisters => "reserved registers",
    }
}
