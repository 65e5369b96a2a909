//! The lines that a kernel's cost comes from, and the cost of IREE's own code to hold it against.

use super::{better_rows, counts};
use crate::emulation::Emulation;
use crate::grid;
use crate::lines::SourceLines;
use ukembed_diagnostics::Result;
use ukembed_emulate::Kernel;
use ukembed_emulate::cost::Traffic;
use ukembed_iree::Lowered;
use ukembed_model::Shaped;
use ukembed_probes::launch::Grid;
use ukembed_probes::probe::ENTRY_POINT;
use ukembed_verify::cases::{Case, Compiled, compile};
use ukembed_verify::cost::{Explanation, Line, Ordinary};
use ukembed_verify::session::Session;

pub(super) fn explain(
    session: &Session<'_>,
    case: &Case<'_>,
    compiled: &Compiled,
    traffic: &Traffic,
) -> Result<Explanation> {
    let lines = SourceLines::of(session, case, compiled)?;
    Ok(Explanation {
        probe: case.origin.described(),
        shapes: case.launch.operands.iter().map(Shaped::sizes_and_element).collect(),
        lines: costly_lines(traffic, &lines),
        better_rows: better_rows::find(session, &case.subject, &compiled.usage, traffic, &lines)?,
        is_padded_by_iree: better_rows::is_padded_by_iree(&case.subject, &compiled.usage),
        ordinary: ordinary(session, case)?,
    })
}

fn costly_lines(traffic: &Traffic, lines: &SourceLines) -> Vec<Line> {
    let places = traffic.reads.keys().map(|(place, _)| place).chain(traffic.loads.keys());
    let mut distinct = Vec::from_iter(places.map(|place| lines.line_of(*place)));
    distinct.sort_by_key(|at| at.map_or((usize::MAX, 0), |at| (at.line, at.column)));
    distinct.dedup();
    let mut costly = Vec::new();
    for at in distinct {
        let accesses = counts::accesses_of(traffic, &|place| lines.line_of(place) == at);
        if accesses.bank_conflicts.is_some_and(|conflicts| conflicts > 0.0)
            || accesses.load_efficiency.is_some_and(|efficiency| efficiency < 1.0)
            || accesses.uncounted_reads > 0
        {
            costly.push(Line { at, accesses });
        }
    }
    costly
}

/// Counts the code that IREE makes of a case by itself, with no kernel and no configuration.
fn ordinary(session: &Session<'_>, case: &Case<'_>) -> Result<Ordinary> {
    let not_counted = |why: String| Ok(Ordinary::NotCounted { why });
    let program = match case.without_pattern() {
        Ok(program) => program,
        Err(why) => return not_counted(why.into()),
    };
    let code = match compile(session, &case.subject, &program)? {
        Lowered::Compiled(compiled) => compiled.code,
        Lowered::Failed(failure) => {
            return not_counted(format!("it does not compile: {}", failure.reason()));
        }
        Lowered::Unusable(_) => return not_counted("IREE cannot take the probe".into()),
    };
    let mut launch = case.launch.clone();
    let grid = match &launch.grid {
        Grid::Formula { workload, .. } => grid::by_formula(session, &code, workload)?,
        // Such a probe has static sizes.
        Grid::Tiles => {
            launch.constants.clear();
            Some(grid::stated(&code))
        }
    };
    let count = || {
        let kernel = Kernel::read(&code.assembly, ENTRY_POINT)?;
        let grid = grid.ok_or(grid::UNKNOWN)?;
        let emulation =
            Emulation::new(&kernel, &launch, &case.oracle, grid, session.options.timeout)?;
        let (counts, _) = counts::of(&emulation)?;
        Ok(Ordinary::Counted { occupancy: counts::occupancy(&kernel), counts })
    };
    count().or_else(not_counted)
}
