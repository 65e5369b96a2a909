//! The figures of one launch, or of some of its instructions.

use crate::emulation::Emulation;
use crate::grid;
use crate::inputs::rounds::Rounds;
use crate::observation::End;
use ukembed_emulate::cost::{Limit, Loaded, Phases, Traffic};
use ukembed_emulate::{Kernel, Place};
use ukembed_verify::cost::{Accesses, Counts, Occupancy};

pub(crate) fn occupancy(kernel: &Kernel) -> Option<Occupancy> {
    let occupancy = kernel.occupancy()?;
    let limits = occupancy.limits.into_iter().map(|limit| words(limit).into()).collect();
    Some(Occupancy { waves: occupancy.waves, most_waves: occupancy.most_waves, limits })
}

/// On the first round of inputs, since addresses can depend on them. The error says why that did not end.
pub(super) fn of(emulation: &Emulation<'_>) -> Result<(Counts, Traffic), String> {
    let rounds = Rounds::of(emulation)?;
    let (outcome, traffic) = rounds.first().with_buffers(|buffers| emulation.record_loads(buffers));
    match End::of(outcome.stop) {
        End::Finished => {}
        End::AtFault => return Err("it stopped at a fault".into()),
        End::OutOfTime => return Err("it ran out of time".into()),
        End::Undecided(why) | End::PastALimit(why) => return Err(why),
    }
    let workgroups = grid::count(emulation.grid);
    let bytes: u64 = traffic.loads.values().map(|loaded| loaded.bytes).sum();
    let of_launch = |count: u64| count.saturating_mul(workgroups);
    let counts = Counts {
        workgroups,
        matrix_instructions: of_launch(outcome.counts.matrix_instructions),
        bytes_loaded: of_launch(bytes),
        loads: traffic
            .load_widths
            .iter()
            .map(|(width, count)| (*width as u64, of_launch(*count)))
            .collect(),
        workgroup_writes: of_launch(traffic.workgroup_writes),
        waits: of_launch(outcome.counts.waits),
        barriers: of_launch(outcome.counts.barriers),
        accesses: all_accesses(&traffic),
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

/// Code that reads nothing has no conflict, and code that loads nothing wastes nothing.
fn all_accesses(traffic: &Traffic) -> Accesses {
    let mut accesses = accesses_of(traffic, &|_| true);
    if traffic.banks.is_some() && traffic.reads.is_empty() {
        accesses.bank_conflicts = Some(0.0);
    }
    if traffic.line_bytes.is_some() {
        accesses.load_efficiency.get_or_insert(1.0);
    }
    accesses
}

/// A figure is absent where none of these instructions counts towards it.
pub(super) fn accesses_of(traffic: &Traffic, is_included: &dyn Fn(Place) -> bool) -> Accesses {
    let mut accesses =
        Accesses { load_efficiency: load_efficiency(traffic, is_included), ..Accesses::default() };
    let Some(banks) = traffic.banks else { return accesses };
    let mut total = Phases::default();
    for ((_, read), times) in traffic.reads.iter().filter(|((place, _), _)| is_included(*place)) {
        match banks.phases(read) {
            Some(phases) => total += phases * *times,
            None => accesses.uncounted_reads += times,
        }
    }
    if total.least > 0 {
        accesses.bank_conflicts = Some(total.extra as f64 / total.least as f64);
    }
    accesses
}

fn load_efficiency(traffic: &Traffic, is_included: &dyn Fn(Place) -> bool) -> Option<f64> {
    let mut total = Loaded::default();
    for (_, loaded) in traffic.loads.iter().filter(|(place, _)| is_included(**place)) {
        total += *loaded;
    }
    (total.bytes_of_lines > 0).then(|| total.bytes as f64 / total.bytes_of_lines as f64)
}
