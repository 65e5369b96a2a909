//! Running one dispatch of a program, whatever its op.

mod contraction;
mod emulation;
mod rounds;
mod seeded;

use super::Executable;
use super::cost::{self, Counted, Start};
use super::findings::ProbeName;
use super::verdict::Verdict;
use crate::lower::job::Attempt;
use crate::lower::tested::Tested;
use crate::session::Session;
use emulation::Emulation;
use ukembed_diagnostics::{Diagnostic, Result};
use ukembed_emulate::Buffer;
use ukembed_iree::configure::Dispatch;
use ukembed_probes::alone::Launch;

/// How a dispatch is to be run, or why it cannot be.
pub(in crate::lower) struct DispatchRun(std::result::Result<Launch, String>);

impl DispatchRun {
    pub(in crate::lower) fn plan(dispatch: &Dispatch<'_, '_>) -> Self {
        Self(Launch::of(dispatch))
    }

    /// `name` is what messages call the dispatch.
    pub(in crate::lower) fn run(
        &self,
        session: &Session<'_>,
        tested: &Tested<'_>,
        executable: &Executable,
        name: &str,
        will_be_shown: &dyn Fn(&Diagnostic) -> bool,
    ) -> Result<Attempt> {
        let mut probe = ProbeName { name: name.into(), shapes: Vec::new(), buffers: Vec::new() };
        let verdict = match &self.0 {
            Ok(launch) => {
                probe.buffers = launch.buffers.iter().map(|buffer| buffer.shape()).collect();
                probe.shapes.clone_from(&probe.buffers);
                verdict(session, executable, launch)?
            }
            Err(why) => Verdict::undecided(why),
        };
        let mut attempt = executable.conclude(session, tested, &probe, verdict, will_be_shown)?;
        attempt.cost.occupancy = executable.occupancy();
        Ok(attempt)
    }

    /// For one that has run to its end. The inputs are seeded, since addresses can depend on them.
    pub(in crate::lower) fn add_counts(
        &self,
        session: &Session<'_>,
        tested: &Tested<'_>,
        executable: &Executable,
        name: &str,
        attempt: &mut Attempt,
    ) -> Result<()> {
        let Ok(launch) = &self.0 else { return Ok(()) };
        let Ok(emulation) = emulation(session, executable, launch)? else { return Ok(()) };
        let inputs = seeded::first_inputs(&emulation);
        let buffers = Vec::from_iter(inputs.iter().map(|buffer| buffer as &dyn Buffer));
        let start = Start { grid: emulation.grid, buffers: &buffers, constants: &launch.constants };
        let shapes = Vec::from_iter(launch.buffers.iter().map(|buffer| buffer.shape()));
        let ordinary = || cost::of_dispatch(session, tested.processor, executable, launch, &start);
        let counted = Counted { name, shapes: &shapes, start: &start, ordinary: &ordinary };
        executable.add_counts(session, tested, &counted, attempt)
    }
}

/// The error is the verdict of a dispatch that cannot be run.
fn emulation<'a>(
    session: &Session<'_>,
    executable: &'a Executable,
    launch: &'a Launch,
) -> Result<std::result::Result<Emulation<'a>, Verdict>> {
    let Some(grid) = ukembed_probes::alone::grid(&session.tools, &executable.code, launch)? else {
        return Ok(Err(Verdict::undecided("its count of workgroups is not known")));
    };
    Ok(Emulation::new(executable, launch, grid, session.options.timeout)
        .map_err(Verdict::unmodelled))
}

fn verdict(session: &Session<'_>, executable: &Executable, launch: &Launch) -> Result<Verdict> {
    if !launch.constants.is_empty() && !ukembed_probes::alone::sizes_agree(&session.tools, launch)?
    {
        return Ok(Verdict::undecided("no dynamic sizes were found that fit each other"));
    }
    let emulation = match emulation(session, executable, launch)? {
        Ok(emulation) => emulation,
        Err(verdict) => return Ok(verdict),
    };
    match contraction::verdict(&emulation) {
        Some(verdict) => Ok(verdict),
        None => seeded::verdict(&session.tools, &emulation),
    }
}
