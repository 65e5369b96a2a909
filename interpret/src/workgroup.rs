//! One workgroup: its waves, and the barriers between them.

use crate::Result;
use crate::fault::{Kind, note};
use crate::memory::Memory;
use crate::program::Program;
use crate::wave::{Stop, Wave};

pub(crate) struct Launch<'a> {
    pub id: [u64; 3],
    pub grid: [u64; 3],
    pub arguments: &'a [u64],
    /// How many instructions its waves may run between them.
    pub steps: u64,
}

/// Returns whether it ran to its end.
///
/// As in hardware, barriers pair up by arrival and not by place in the code, and a wave that has
/// ended holds up nobody.
pub(crate) fn run(program: &Program, launch: &Launch<'_>, memory: &mut Memory<'_>) -> Result<bool> {
    let threads = program.threads.iter().product::<u64>() as usize;
    if !(1..=1024).contains(&threads) || program.blocks[0].arguments.len() != launch.arguments.len()
    {
        return Err("a kernel with these threads and arguments".into());
    }
    let mut waves: Vec<_> = (0..threads.div_ceil(program.lanes))
        .map(|index| Wave::new(program, launch, index, threads))
        .collect();
    let (mut steps, mut barriers) = (launch.steps, 0);
    loop {
        let stops = waves
            .iter_mut()
            .map(|wave| wave.run(program, launch, memory, &mut steps))
            .collect::<Result<Vec<_>>>()?;
        let first = |wanted| stops.iter().position(|stop| *stop == wanted);
        if first(Stop::OutOfSteps).is_some() {
            note(&mut memory.faults, Kind::StepLimit, || {
                format!("does not end within {} instructions", launch.steps)
            });
            return Ok(false);
        }
        let Some(waiting) = first(Stop::Barrier) else { return Ok(true) };
        if let Some(ended) = first(Stop::Finished) {
            note(&mut memory.faults, Kind::BarrierMismatch, || {
                format!(
                    "has barriers that do not pair up: wave {ended} ends after {barriers}, and wave {waiting} waits at one more"
                )
            });
        }
        barriers += 1;
        memory.shared.barrier();
    }
}
