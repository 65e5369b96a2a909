//! Runs the waves of a workgroup in turn, from one barrier to the next. Barriers pair up by
//! arrival, wherever they are in the code.

use crate::wave::{Context, Wave};
use crate::{Fault, FaultKind, Stop};

pub(crate) fn run(waves: &mut [Wave], context: &mut Context<'_, '_>) -> Result<(), Stop> {
    let result = run_to_end(waves, context);
    context.memory.report_overtaken_reads(|wave, place| waves[wave].outstanding.was_used(place));
    result
}

fn run_to_end(waves: &mut [Wave], context: &mut Context<'_, '_>) -> Result<(), Stop> {
    loop {
        for wave in &mut *waves {
            wave.run(context)?;
        }
        let Some(waiting) = waves.iter().find(|wave| !wave.has_ended) else { return Ok(()) };
        // One that waits has signalled, so one that has not has ended.
        if let Some(ended) = waves.iter().find(|wave| wave.signal.is_none()) {
            let memory = &mut context.memory;
            memory.faults.add(Fault {
                kind: FaultKind::BarrierMismatch,
                message: "waits at a barrier that another wave ends without reaching".to_owned(),
                at: waiting.access(memory),
                earlier: Some(ended.access(memory)),
                location: None,
            });
            return Err(Stop::Fault);
        }
        let signals = Vec::from_iter(waves.iter_mut().filter_map(|wave| wave.signal.take()));
        context.memory.pass_barrier(&signals);
    }
}
