//! From instructions back to the kernel's source.

use ukembed_diagnostics::Result;
use ukembed_emulate::{Kernel, Place};
use ukembed_model::ir::Loc;
use ukembed_model::{Generic, allocations_used_at};
use ukembed_probes::probe::ENTRY_POINT;
use ukembed_verify::cases::{Case, Compiled};
use ukembed_verify::linked::PlacedFunction;
use ukembed_verify::session::Session;

/// A case's code, compiled once more with today's lines of its kernel.
pub(crate) struct SourceLines(Option<Kernel>);

impl SourceLines {
    pub(crate) fn of(session: &Session<'_>, case: &Case<'_>, compiled: &Compiled) -> Result<Self> {
        let Ok(program) = case.compilable() else { return Ok(Self(None)) };
        let processor = case.subject.processor.as_str();
        let parts = [processor, &format!("{program:?}"), &compiled.code.assembly];
        let key = session.cache.key("lines", &parts.map(str::as_bytes));
        let with_lines = session.cache.get_or_try(&key, || {
            let assembly = session.tools.assembly_with_lines(processor, &program);
            assembly.map(|assembly| assembly.ok_or(()))
        })?;
        Ok(Self(with_lines.ok().and_then(|assembly| same_code(&compiled.code.assembly, &assembly))))
    }

    /// `None` for an instruction that IREE added, or that LLVM made from several lines.
    pub(crate) fn line_of(&self, place: Place) -> Option<Loc> {
        let at = self.0.as_ref()?.source_line(place)?;
        Some(Loc { line: at.line as usize, column: at.column as usize })
    }

    /// Those of all instructions, unless the code has no lines.
    pub(crate) fn all(&self) -> Option<Vec<Loc>> {
        let count = self.0.as_ref()?.instructions().len();
        Some((0..count).filter_map(|it| self.line_of(Place(it))).collect())
    }
}

/// The lines of other code would point at the wrong places.
fn same_code(ran: &str, with_lines: &str) -> Option<Kernel> {
    let ran = Kernel::read(ran, ENTRY_POINT).ok()?;
    let other = Kernel::read(with_lines, ENTRY_POINT).ok()?;
    let mnemonic = |instruction: &String| instruction.split(' ').next().map(str::to_owned);
    let [ran_code, other_code] = [&ran, &other].map(|it| it.instructions().iter().map(mnemonic));
    ran_code.eq(other_code).then_some(other)
}

/// The allocations of workgroup memory that fit all these lines of the kernel, whose file is `generic`.
pub(crate) fn allocations_at(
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

/// Where an instruction comes from, such as "matmul.mlir:12:5". It takes another compile, so it is
/// `None` unless rows will be shown.
pub(crate) fn line_in_words(
    session: &Session<'_>,
    case: &Case<'_>,
    compiled: &Compiled,
    place: Place,
) -> Result<Option<String>> {
    let Some(kernel) = case.subject.kernel.filter(|_| session.options.shows_rows) else {
        return Ok(None);
    };
    let line = SourceLines::of(session, case, compiled)?.line_of(place);
    Ok(line.map(|at| format!("{}:{}:{}", kernel.item().file, at.line, at.column)))
}
