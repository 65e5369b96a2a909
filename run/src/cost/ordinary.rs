//! Counting the code that IREE makes of a case by itself, with no kernel and no configuration.

use super::counts;
use crate::emulation::Emulation;
use crate::grid;
use crate::observation::unmodelled;
use ukembed_diagnostics::Result;
use ukembed_emulate::Kernel;
use ukembed_iree::Lowered;
use ukembed_probes::launch::{Grid, Launch};
use ukembed_probes::probe::ENTRY_POINT;
use ukembed_verify::cases::{Case, Compiled, compile};
use ukembed_verify::cost::Ordinary;
use ukembed_verify::session::Session;

pub(super) fn of(session: &Session<'_>, case: &Case<'_>) -> Result<Ordinary> {
    let not_counted = |why: String| Ordinary::NotCounted { why };
    let program = match case.without_pattern() {
        Ok(program) => program,
        Err(why) => return Ok(not_counted(why.into())),
    };
    let compiled = match compile(session, &case.subject, &program)? {
        Ok(compiled) => compiled,
        Err(Lowered::Failed(failure)) => {
            return Ok(not_counted(format!("it does not compile: {}", failure.reason())));
        }
        Err(_) => return Ok(not_counted("IREE cannot take the probe".into())),
    };
    let mut launch = case.launch.clone();
    let grid = match &launch.grid {
        Grid::Formula { workload, .. } => grid::by_formula(session, &compiled.code, workload)?,
        // Such a probe has static sizes.
        Grid::Tiles => {
            launch.constants.clear();
            Some(grid::stated(&compiled.code))
        }
    };
    Ok(count(session, case, &compiled, &launch, grid).unwrap_or_else(not_counted))
}

fn count(
    session: &Session<'_>,
    case: &Case<'_>,
    compiled: &Compiled,
    launch: &Launch,
    grid: Option<[u32; 3]>,
) -> std::result::Result<Ordinary, String> {
    let kernel =
        Kernel::read(&compiled.code.assembly, ENTRY_POINT).map_err(|it| unmodelled(&it))?;
    let grid = grid.ok_or(grid::UNKNOWN)?;
    let emulation = Emulation::new(&kernel, launch, &case.oracle, grid, session.options.timeout)
        .map_err(|it| unmodelled(&it))?;
    Ok(Ordinary::Counted {
        occupancy: counts::occupancy(&kernel),
        counts: counts::of(&emulation)?.0,
    })
}
