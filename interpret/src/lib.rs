//! Runs a lowered probe on the CPU, a whole wave at a time, and compares it with a plain matmul.
//!
//! What runs is the LLVM-dialect IR that `iree-compile` hands to LLVM, not the kernel's source.
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod compare;
mod data;
mod decode;
mod fault;
mod matrix;
mod memory;
mod number;
mod program;
mod scalar;
mod shared;
mod wave;
mod workgroup;

pub use fault::{Fault, Kind};
pub use matrix::INSTRUCTIONS;

use std::collections::BTreeSet;
use ukembed_iree::probe::Probe;

/// The error names what is not modelled, and means that the kernel is unchecked.
pub type Result<T> = std::result::Result<T, String>;

/// Why a run did not get to compare all that it should have.
#[derive(Debug, PartialEq, Eq)]
pub enum Interruption {
    /// It met this, which is not modelled.
    Unmodelled(String),
    /// A workgroup did not end.
    StepLimit,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// The first of each kind. Those that came before an interruption are kept.
    pub faults: Vec<Fault>,
    pub interruption: Option<Interruption>,
}

/// What the kernel is to leave in its accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// The product, added to what it held.
    Sum,
    /// That, or the product alone, from a kernel that is known to ignore what it held. Where the
    /// accumulator is an input, IREE can add it after the kernel.
    SumOrProduct,
}

/// Runs the first workgroup, the last, and one between.
pub fn run(ir: &str, processor: &str, probe: &Probe, expected: Expected) -> Outcome {
    let mut outcome = Outcome::default();
    if let Err(what) = run_workgroups(ir, processor, probe, expected, &mut outcome) {
        outcome.interruption = Some(Interruption::Unmodelled(what));
    }
    outcome
}

fn run_workgroups(
    ir: &str,
    processor: &str,
    probe: &Probe,
    expected: Expected,
    outcome: &mut Outcome,
) -> Result<()> {
    let program = decode::program(ir, processor)?;
    let data = data::Data::new(probe)?;
    let tiles = data.tiles();
    // IREE numbers its workgroups along x, unless the IR gives ranges that say otherwise.
    let grid = match program.grid {
        [_, None, None] => [tiles, 1, 1],
        ranges => ranges.map(|range| range.unwrap_or(1)),
    };
    if grid.iter().try_fold(1u64, |all, count| all.checked_mul(*count)) != Some(tiles) {
        return Err("a grid that is not one workgroup for each tile".into());
    }
    for index in BTreeSet::from([0, tiles / 2, tiles - 1]) {
        let id = [index % grid[0], index / grid[0] % grid[1], index / grid[0] / grid[1]];
        let mut memory = memory::Memory::new(&program, &data);
        let launch =
            workgroup::Launch { id, grid, arguments: &data.arguments(), steps: data.step_limit() };
        let ended = workgroup::run(&program, &launch, &mut memory);
        let place = format!("in workgroup {index} of {tiles}");
        outcome.keep(std::mem::take(&mut memory.faults), &place);
        if ended? {
            outcome.keep(compare::compare(&data, memory.output(), expected)?, &place);
        } else {
            outcome.interruption = Some(Interruption::StepLimit);
        }
    }
    Ok(())
}

impl Outcome {
    fn keep(&mut self, faults: Vec<Fault>, place: &str) {
        for fault in faults {
            if self.faults.iter().all(|known| known.kind != fault.kind) {
                self.faults.push(Fault { place: place.into(), ..fault });
            }
        }
    }
}
