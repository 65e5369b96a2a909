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

/// Runs the first workgroup, the last, and one between, and returns the faults of the first that has any.
pub fn run(ir: &str, processor: &str, probe: &Probe) -> Result<Vec<Fault>> {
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
        if workgroup::run(&program, &launch, &mut memory)? {
            let found = compare::compare(&data, memory.output())?;
            memory.faults.extend(found);
        }
        if !memory.faults.is_empty() {
            let place = format!("in workgroup {index} of {tiles}");
            return Ok(memory
                .faults
                .into_iter()
                .map(|fault| Fault { place: place.clone(), ..fault })
                .collect());
        }
    }
    Ok(Vec::new())
}
