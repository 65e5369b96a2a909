//! From instructions back to the kernel's source.

use super::Executable;
use crate::program::PlacedFunction;
use crate::session::Session;
use ukembed_diagnostics::{Result, Target};
use ukembed_emulate::{Kernel, Place};
use ukembed_model::ir::Loc;
use ukembed_model::{Generic, allocations_used_at};
use ukembed_probes::probe::ENTRY_POINT;

impl Executable {
    /// `None` for an instruction that IREE added, or that LLVM made from several lines.
    pub(super) fn line_of(
        &self,
        session: &Session<'_>,
        processor: &Target,
        place: Place,
    ) -> Result<Option<Loc>> {
        if self.with_lines.get().is_none() {
            let assembly = session.tools.assembly_with_lines(processor.as_str(), &self.program)?;
            self.with_lines.get_or_init(|| self.same_code(&assembly?));
        }
        let with_lines = self.with_lines.get().and_then(Option::as_ref);
        let line = with_lines.and_then(|kernel| kernel.source_line(place));
        Ok(line.map(|at| Loc { line: at.line as usize, column: at.column as usize }))
    }

    /// The lines of other code would point at the wrong places.
    fn same_code(&self, assembly: &str) -> Option<Kernel> {
        let (ran, other) = (self.kernel.as_ref().ok()?, Kernel::read(assembly, ENTRY_POINT).ok()?);
        let mnemonic = |instruction: &String| instruction.split(' ').next().map(str::to_owned);
        let [ran_code, other_code] = [ran, &other].map(|it| it.instructions().iter().map(mnemonic));
        ran_code.eq(other_code).then_some(other)
    }
}

/// The allocations of workgroup memory that fit all these lines of the kernel, whose file is `generic`.
pub(super) fn allocations_at(
    generic: &Generic,
    kernel: &PlacedFunction<'_>,
    lines: &[Loc],
) -> Vec<Loc> {
    let mut fitting = Vec::from_iter(kernel.function.allocations.iter().map(|it| it.at));
    for line in lines {
        let used = allocations_used_at(generic, *line);
        if !used.is_empty() {
            fitting.retain(|allocation| used.contains(allocation));
        }
    }
    fitting
}
