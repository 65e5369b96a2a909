//! Counting what a probe's code costs, and on request explaining that.

mod accesses;
mod better_rows;
mod ordinary;
mod widths;

pub(super) use ordinary::{of_dispatch, of_probe};

use super::Executable;
use crate::cost::{Counts, Explanation, Line, Occupancy, Ordinary};
use crate::lower::job::Attempt;
use crate::lower::tested::Tested;
use crate::session::Session;
use std::collections::BTreeMap;
use std::time::Instant;
use ukembed_diagnostics::Result;
use ukembed_emulate::cost::{Limit, Traffic};
use ukembed_emulate::{Buffer, Launch, Place, Stop, Unmodelled};
use ukembed_model::Shaped;
use ukembed_model::ir::Loc;

/// The line of the kernel that each load came from, where it has one.
type Lines = BTreeMap<Place, Option<Loc>>;

/// How code is started.
pub(super) struct Start<'a> {
    pub grid: [u32; 3],
    pub buffers: &'a [&'a dyn Buffer],
    pub constants: &'a [u32],
}

/// A probe that has run to its end.
pub(super) struct Counted<'a> {
    pub name: &'a str,
    pub shapes: &'a [Shaped],
    pub start: &'a Start<'a>,
    /// Counts what IREE makes of it with no kernel.
    pub ordinary: &'a dyn Fn() -> Result<Ordinary>,
}

/// For code whose addresses do not depend on what it reads.
pub(super) struct Zeros(pub u64);

impl Buffer for Zeros {
    fn size(&self) -> u64 {
        self.0
    }

    fn fill(&self, _: u64, bytes: &mut [u8]) {
        bytes.fill(0);
    }
}

impl Executable {
    pub(super) fn occupancy(&self) -> Option<Occupancy> {
        let occupancy = self.kernel.as_ref().ok()?.occupancy()?;
        let limits = occupancy.limits.into_iter().map(|limit| words(limit).into()).collect();
        Some(Occupancy { waves: occupancy.waves, most_waves: occupancy.most_waves, limits })
    }

    pub(super) fn add_counts(
        &self,
        session: &Session<'_>,
        tested: &Tested<'_>,
        probe: &Counted<'_>,
        attempt: &mut Attempt,
    ) -> Result<()> {
        let Ok((counts, traffic)) = self.count(session, probe.start) else {
            attempt.has_failed_count = true;
            return Ok(());
        };
        attempt.cost.counts = Some(counts);
        if session.options.explain_cost {
            let explanation = self.explain(session, tested, probe, &traffic)?;
            attempt.has_failed_count = matches!(explanation.ordinary, Ordinary::NotCounted { .. });
            attempt.cost.explanation = Some(Box::new(explanation));
        }
        Ok(())
    }

    /// Runs the first workgroup, which has a whole tile. The error says why that did not end.
    fn count(
        &self,
        session: &Session<'_>,
        start: &Start<'_>,
    ) -> std::result::Result<(Counts, Traffic), String> {
        let unmodelled = |what: &Unmodelled| format!("the emulator does not model {}", what.0);
        let (started, limit) = (Instant::now(), session.options.timeout);
        let (outcome, traffic) = self.kernel.as_ref().map_err(unmodelled)?.run_recording(&Launch {
            grid: start.grid,
            workgroups: &[[0; 3]],
            buffers: start.buffers,
            constants: start.constants,
            step_limit: u64::MAX,
            should_stop: &|| started.elapsed() > limit,
        });
        match outcome.stop {
            Some(Stop::Unmodelled(what)) => return Err(unmodelled(&what)),
            Some(Stop::Fault) => return Err("it stopped at a fault".into()),
            Some(Stop::Asked) => return Err(format!("it took more than {limit:?}")),
            None => {}
        }
        let workgroups = start.grid.iter().fold(1, |all: u64, it| all.saturating_mul((*it).into()));
        let bytes: u64 = traffic.loads.values().map(|loaded| loaded.bytes).sum();
        let counts = Counts {
            workgroups,
            matrix_instructions: outcome.counts.matrix_instructions.saturating_mul(workgroups),
            bytes_loaded: bytes.saturating_mul(workgroups),
            accesses: accesses::of_all(&traffic),
        };
        Ok((counts, traffic))
    }

    fn explain(
        &self,
        session: &Session<'_>,
        tested: &Tested<'_>,
        probe: &Counted<'_>,
        traffic: &Traffic,
    ) -> Result<Explanation> {
        let mut lines = Lines::new();
        for place in traffic.reads.keys().map(|(place, _)| place).chain(traffic.loads.keys()) {
            lines.insert(*place, self.line_of(session, tested.processor, *place)?);
        }
        Ok(Explanation {
            probe: probe.name.into(),
            shapes: probe.shapes.iter().map(Shaped::sizes_and_element).collect(),
            lines: costly_lines(traffic, &lines),
            better_rows: better_rows::find(session, tested, &self.usage, traffic, &lines)?,
            is_padded_by_iree: better_rows::is_padded_by_iree(tested, &self.usage),
            ordinary: (probe.ordinary)()?,
        })
    }
}

fn costly_lines(traffic: &Traffic, lines: &Lines) -> Vec<Line> {
    let mut distinct = Vec::from_iter(lines.values().copied());
    distinct.sort_by_key(|at| at.map_or((usize::MAX, 0), |at| (at.line, at.column)));
    distinct.dedup();
    let mut costly = Vec::new();
    for at in distinct {
        let accesses = accesses::of(traffic, &|place| lines[&place] == at);
        if accesses.bank_conflicts.is_some_and(|conflicts| conflicts > 0.0)
            || accesses.load_efficiency.is_some_and(|efficiency| efficiency < 1.0)
            || accesses.uncounted_reads > 0
        {
            costly.push(Line { at, accesses });
        }
    }
    costly
}

fn words(limit: Limit) -> &'static str {
    match limit {
        Limit::VectorRegisters => "vector registers",
        Limit::ScalarRegisters => "scalar registers",
        Limit::WorkgroupMemory => "workgroup memory",
        Limit::WorkgroupSize => "workgroup size",
        Limit::ReservedRegisters => "reserved registers",
    }
}
