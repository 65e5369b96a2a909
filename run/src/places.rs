//! Pointing a finding at the lines of its kernel.

use crate::explain::{Omission, parameter_of};
use crate::lines::{SourceLines, allocations_at};
use ukembed_diagnostics::Result;
use ukembed_emulate::Place;
use ukembed_model::ir::Loc;
use ukembed_model::{ParameterAccess, parameter_uses};
use ukembed_verify::cases::{Case, Compiled, RunFinding};
use ukembed_verify::session::Session;

/// The first line becomes the finding's own place, and the rest come before its other places.
pub(crate) fn locate(
    session: &Session<'_>,
    case: &Case<'_>,
    compiled: &Compiled,
    finding: &mut RunFinding,
    omission: Option<&Omission>,
) -> Result<()> {
    let Some(kernel) = case.subject.kernel.filter(|_| !finding.instructions.is_empty()) else {
        return Ok(());
    };
    let source_lines = SourceLines::of(session, case, compiled)?;
    let generic = session.generic(kernel.source)?;
    let accesses_of = |buffer: Option<usize>| {
        let count = kernel.function.parameters.len();
        let parameter = buffer.and_then(|it| parameter_of(it, &case.launch, &case.oracle, count));
        parameter.map_or(Vec::new(), |it| parameter_uses(&generic, kernel.function.at, it).accesses)
    };
    let mut lines = Vec::new();
    if let Some(omission) = omission {
        lines = idle_reads(accesses_of(Some(omission.buffer)), omission, &source_lines);
    }
    for mention in &finding.instructions {
        let Some(line) = source_lines.line_of(Place(mention.instruction)) else { continue };
        let access = accesses_of(mention.buffer).into_iter().find(|it| has_line(it, line));
        let is_first = lines.is_empty();
        lines.push((access.as_ref().map_or(line, |it| it.at), mention.label.clone()));
        if let Some(access) = access.filter(|_| is_first) {
            lines.extend(surroundings(&access, omission.is_some()));
        }
    }
    if finding.is_in_workgroup_memory
        && let [allocation] =
            allocations_at(&generic, kernel, &Vec::from_iter(lines.iter().map(|it| it.0)))[..]
        && !lines.is_empty()
    {
        lines.push((allocation, "the allocation".into()));
    }
    // The two accesses of a race can be of one line.
    if finding.wrong.is_some() {
        let mut seen = Vec::new();
        lines.retain(|(line, _)| {
            !seen.contains(line) && {
                seen.push(*line);
                true
            }
        });
    }
    let places = lines.into_iter().map(|(line, label)| (kernel.place(line), label));
    finding.diagnostic.put_first(places.collect());
    Ok(())
}

fn has_line(access: &ParameterAccess, line: Loc) -> bool {
    access.at == line || access.inner.contains(&line)
}

/// What else decides which elements an access takes.
fn surroundings(access: &ParameterAccess, with_loop: bool) -> Vec<(Loc, String)> {
    let slice = access.slice.map(|at| (at, "it goes through this slice".into()));
    let in_loop = access.in_loop.filter(|_| with_loop).map(|at| (at, "it is in this loop".into()));
    slice.into_iter().chain(in_loop).collect()
}

/// A read that has left no instruction is the likeliest reason why some elements are never loaded.
fn idle_reads(
    mut accesses: Vec<ParameterAccess>,
    omission: &Omission,
    source_lines: &SourceLines,
) -> Vec<(Loc, String)> {
    let Some(with_code) = source_lines.all() else { return Vec::new() };
    accesses.retain(|it| it.is_read && !with_code.iter().any(|line| has_line(it, *line)));
    let idle = if omission.is_at_the_end { accesses.last() } else { accesses.first() };
    let Some(idle) = idle else { return Vec::new() };
    let label = "at these sizes, the compiled code has nothing of this read".into();
    [vec![(idle.at, label)], surroundings(idle, true)].concat()
}
