//! The lines that a kernel's cost comes from, and the cost of IREE's own code to hold it against.

use super::{better_rows, counts};
use crate::emulation::Emulation;
use crate::lines::SourceLines;
use crate::reference::own_code::OwnCode;
use ukembed_diagnostics::Result;
use ukembed_emulate::cost::Traffic;
use ukembed_model::Shaped;
use ukembed_verify::cases::{Case, Compiled};
use ukembed_verify::cost::{Explanation, Line, Ordinary};
use ukembed_verify::session::Session;

pub(super) fn explain(
    session: &Session<'_>,
    case: &Case<'_>,
    compiled: &Compiled,
    emulation: &Emulation<'_>,
    traffic: &Traffic,
) -> Result<Explanation> {
    let lines = SourceLines::of(session, case, compiled)?;
    Ok(Explanation {
        probe: case.origin.described(),
        shapes: case.launch.operands.iter().map(Shaped::sizes_and_element).collect(),
        lines: costly_lines(traffic, &lines),
        better_rows: better_rows::find(session, &case.subject, &compiled.usage, traffic, &lines)?,
        is_padded_by_iree: better_rows::is_padded_by_iree(&case.subject, &compiled.usage),
        ordinary: ordinary(session, case, emulation)?,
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

/// Counts the code that IREE makes of a case by itself.
fn ordinary(session: &Session<'_>, case: &Case<'_>, emulation: &Emulation<'_>) -> Result<Ordinary> {
    let counted = OwnCode::of(session, case, &case.launch)?.and_then(|own| {
        let (counts, _) = counts::of(&own.in_place_of(&emulation.restarted()))?;
        Ok(Ordinary::Counted { occupancy: counts::occupancy(&own.kernel), counts })
    });
    Ok(counted.unwrap_or_else(|why| Ordinary::NotCounted { why }))
}
