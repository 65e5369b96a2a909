//! The code that IREE makes of a case by itself, with no kernel and no configuration.

use crate::compare::Stored;
use crate::emulation::Emulation;
use crate::grid::{self, count};
use crate::parts::Part;
use crate::sample::{self, CHEAP_WORK};
use ukembed_diagnostics::Result;
use ukembed_emulate::{Buffer, Kernel};
use ukembed_iree::Lowered;
use ukembed_probes::launch::{Grid, Launch};
use ukembed_probes::probe::ENTRY_POINT;
use ukembed_verify::cases::{Case, compile};
use ukembed_verify::session::Session;

/// How much is run to find the workgroups that have some elements.
const MOST_WORK: u64 = 4 * CHEAP_WORK;

pub(crate) struct OwnCode {
    pub kernel: Kernel,
    launch: Launch,
    grid: [u32; 3],
}

impl OwnCode {
    /// The inner error says why there is none to run.
    pub(crate) fn of(
        session: &Session<'_>,
        case: &Case<'_>,
        launch: &Launch,
    ) -> Result<std::result::Result<Self, String>> {
        let program = match case.without_pattern() {
            Ok(program) => program,
            Err(why) => return Ok(Err(why.into())),
        };
        let code = match compile(session, &case.subject, &program)? {
            Lowered::Compiled(compiled) => compiled.code,
            Lowered::Failed(failure) => {
                return Ok(Err(format!("it does not compile: {}", failure.reason())));
            }
            Lowered::Unusable(_) => return Ok(Err("IREE cannot take the probe".into())),
        };
        let mut launch = launch.clone();
        let grid = match &launch.grid {
            Grid::Formula { workload, .. } => grid::by_formula(session, &code, workload)?,
            // Such a probe has static sizes.
            Grid::Tiles => {
                launch.constants.clear();
                launch.grid = Grid::Formula { workload: Vec::new(), operations: None };
                Some(grid::stated(&code))
            }
        };
        let kernel = Kernel::read(&code.assembly, ENTRY_POINT).map_err(String::from);
        Ok(kernel.and_then(|kernel| Ok(Self { kernel, launch, grid: grid.ok_or(grid::UNKNOWN)? })))
    }

    /// It in the place of a case's code.
    pub(crate) fn in_place_of<'a>(&'a self, emulation: &Emulation<'a>) -> Emulation<'a> {
        emulation.with_code(&self.kernel, &self.launch, self.grid)
    }

    /// What it stores where `part` is. It stops once it has stored the elements with these numbers.
    pub(crate) fn stored<'t>(
        &self,
        emulation: &'t Emulation<'_>,
        buffers: &[&dyn Buffer],
        part: &Part<'_>,
        counts: &[usize],
    ) -> Stored<'t> {
        let own = self.in_place_of(emulation);
        let mut runs = Vec::new();
        let mut work = 0;
        let mut next = 0;
        loop {
            let numbers = Vec::from_iter(next..(2 * next + 1).min(count(self.grid)));
            next += numbers.len() as u64;
            let outcome = own.run_workgroups(buffers, &numbers);
            work += sample::work(outcome.counts);
            let written = outcome.workgroups.into_iter().flat_map(|workgroup| workgroup.written);
            runs.extend(written.filter(|run| run.buffer == part.buffer));
            let tensor = &emulation.tensors[part.buffer];
            let stored =
                Stored::new(tensor, None, part.stored.region.clone(), &Vec::from_iter(&runs));
            let has_all = counts.iter().all(|count| stored.get(*count).is_some());
            if has_all || numbers.is_empty() || outcome.stop.is_some() || work > MOST_WORK {
                return stored;
            }
        }
    }
}
