//! Which allocation of workgroup memory each instruction must stay in. Machine code has only their
//! total size, so this comes from LLVM IR, and is written into the assembly as comments.
//!
//! Most accesses are shown to stay inside by the `interval`s of their indices, in the IR that the
//! compile left. Only if some are not does LLVM generate the code again, and print the stages that
//! `trace` follows. Printing those in every compile would make it a third slower.

mod accesses;
mod branches;
mod interval;
mod layout;
mod machine;
mod syntax;
mod threads;
mod trace;
mod values;

use crate::lower::{find, scratch};
use crate::source_lines::with_line_for_each_op;
use crate::spelling::{
    ASSEMBLY_FILE, LAST_MACHINE_PASS, LLVM_DUMP_AFTER_FLAG, LLVM_DUMP_BEFORE_FLAG, LLVM_DUMP_TITLE,
    OPTIMIZED_FILE, PACKING_PASS, SELECTION_PASS,
};
use crate::toolchain::Toolchain;
use accesses::{accesses, has_flat_pointer};
use std::path::Path;
use trace::Stages;
use ukembed_host::{Result, output};
use values::{Allocation, Threads};

/// Starts the comment with an instruction's bounds: `0..64`, or `0..64 or 64..96` if it can be in
/// either. `0..64 and 64..96` is for the lower and the higher of two addresses.
const WITHIN: &str = "; within ";
/// The line which says that some instruction's bounds are missing.
const UNKNOWN: &str = "; within unknown bounds\n";

/// Whether the size of all workgroup memory is the only bound that a run of this LLVM IR must check.
pub fn stays_in_allocations(module: &str) -> bool {
    let allocations = Allocation::all_in(module);
    let is_proved = |threads| accesses(module, &allocations, threads).iter().all(|it| it.is_proved);
    allocations.len() < 2
        || !has_flat_pointer(module) && (is_proved(Threads::Together) || is_proved(Threads::Apart))
}

impl Toolchain {
    /// `executable` is the MLIR that was handed to LLVM, and `optimized` what LLVM made of it first.
    pub(crate) fn with_bounds(
        &self,
        assembly: String,
        executable: &str,
        optimized: Option<&str>,
    ) -> Result<String> {
        if optimized.is_some_and(stays_in_allocations) {
            return Ok(assembly);
        }
        let scratch = scratch()?;
        let folder = scratch.path();
        let after = format!("{LLVM_DUMP_AFTER_FLAG}={PACKING_PASS},{SELECTION_PASS}");
        let before = format!("{LLVM_DUMP_BEFORE_FLAG}={LAST_MACHINE_PASS}");
        let printed =
            self.serialize(with_line_for_each_op(executable), folder, &[&after, &before])?;
        let annotated = annotate(&assembly, folder, &printed.stderr);
        if annotated.is_none() {
            output::check_room_in(folder)?;
        }
        Ok(annotated.unwrap_or_else(|| assembly + UNKNOWN))
    }
}

/// `folder` and `printed` are what the second run of LLVM left.
fn annotate(assembly: &str, folder: &Path, printed: &str) -> Option<String> {
    if !instructions(assembly).eq(instructions(&find(folder, ASSEMBLY_FILE)?)) {
        return None;
    }
    // IREE generates code twice, and first for the assembly.
    let dump_of = |pass: &str| {
        let has_title = |dump: &&str| dump.lines().next().is_some_and(|it| it.contains(pass));
        printed.split(LLVM_DUMP_TITLE).find(has_title)
    };
    let stages = Stages {
        optimized: &find(folder, OPTIMIZED_FILE)?,
        packed: dump_of(PACKING_PASS)?,
        selected: dump_of(SELECTION_PASS)?,
        finished: dump_of(LAST_MACHINE_PASS)?,
    };
    trace::annotate(assembly, &stages)
}

/// Those that can touch workgroup memory, without their comments.
fn instructions(assembly: &str) -> impl Iterator<Item = &str> {
    let lines = assembly.lines().filter(|line| machine::is_written_as(line));
    lines.filter_map(|line| Some(line.split(';').next()?.trim()))
}
