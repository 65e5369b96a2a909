//! Pointing a finding at the lines of its kernel.

use crate::explain::{Explanation, Omission, parameter_of};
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
    explanation: Option<&Explanation>,
) -> Result<()> {
    let Some(kernel) = case.subject.kernel.filter(|_| !finding.instructions.is_empty()) else {
        return Ok(());
    };
    let source_lines = SourceLines::of(session, case, compiled)?;
    let generic = session.generic(kernel.source)?;
    let count = kernel.function.parameters.len();
    let parameter_of = |buffer| parameter_of(buffer, &case.launch, &case.oracle, count);
    let accesses_of = |parameter| parameter_uses(&generic, kernel.function.at, parameter).accesses;
    let mut lines = Vec::new();
    if let Some(omission) = explanation.and_then(|it| it.omission.as_ref())
        && let Some(parameter) = parameter_of(omission.buffer)
    {
        lines = idle_reads(accesses_of(parameter), omission, &source_lines);
    }
    for mention in &finding.instructions {
        let line = source_lines.line_of(Place(mention.instruction));
        let accesses = match mention.buffer.map(parameter_of) {
            Some(Some(parameter)) => accesses_of(parameter),
            Some(None) => (0..count).flat_map(accesses_of).collect(),
            None => Vec::new(),
        };
        let access = access_with(line, accesses);
        let Some(line) = access.as_ref().map(|it| it.at).or(line) else { continue };
        let is_first = lines.is_empty();
        lines.push((line, mention.label.clone()));
        if let Some(access) = access.filter(|_| is_first) {
            lines.extend(surroundings(&access, explanation.is_some_and(|it| it.suspects_loop)));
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

/// LLVM drops the line of an instruction that it moves out of a loop. That does not matter where a buffer has one access.
fn access_with(line: Option<Loc>, mut accesses: Vec<ParameterAccess>) -> Option<ParameterAccess> {
    if accesses.len() > 1 {
        accesses.retain(|it| line.is_some_and(|line| has_line(it, line)));
    }
    accesses.into_iter().next()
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
