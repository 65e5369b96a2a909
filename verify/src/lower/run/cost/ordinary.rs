//! Counting the code that IREE makes of a probe by itself, with no kernel and no configuration.

use super::Start;
use crate::cost::Ordinary;
use crate::lower::job::Job;
use crate::lower::run::Executable;
use crate::session::Session;
use ukembed_diagnostics::{Result, Target};
use ukembed_iree::{Compilable, Configuration, Lowered};
use ukembed_probes::alone::Launch;
use ukembed_probes::probe::Probe;

/// It gets static sizes, with which IREE does best.
pub(in crate::lower::run) fn of_probe(
    session: &Session<'_>,
    job: &Job<'_, '_, '_>,
    probe: &Probe,
    start: &Start<'_>,
) -> Result<Ordinary> {
    Ok(match compile(session, job.processor, probe.ordinary_program(job.facts))? {
        Ok(executable) => {
            let grid = executable.code.grid.map(|count| count.unwrap_or(1));
            count(session, &executable, &Start { grid, constants: &[], ..*start })
        }
        Err(why) => Ordinary::NotCounted { why },
    })
}

/// `configured` is the dispatch as its spec made it.
pub(in crate::lower::run) fn of_dispatch(
    session: &Session<'_>,
    processor: &Target,
    configured: &Executable,
    launch: &Launch,
    start: &Start<'_>,
) -> Result<Ordinary> {
    let executable = match compile(session, processor, configured.program.program.clone())? {
        Ok(executable) => executable,
        Err(why) => return Ok(Ordinary::NotCounted { why }),
    };
    Ok(match ukembed_probes::alone::grid(&session.tools, &executable.code, launch)? {
        Some(grid) => count(session, &executable, &Start { grid, ..*start }),
        None => Ordinary::NotCounted { why: "its count of workgroups is not known".into() },
    })
}

fn compile(
    session: &Session<'_>,
    processor: &Target,
    program: String,
) -> Result<std::result::Result<Executable, String>> {
    let Some(facts) = session.facts(processor)? else {
        return Ok(Err(format!("IREE does not know {processor}")));
    };
    let program = Compilable { program, configuration: Configuration::Ordinary };
    Ok(
        match session.tools.lower(
            processor.as_str(),
            &program,
            &ukembed_probes::probe::empty(&facts),
        )? {
            Lowered::Compiled { code, usage, .. } => Ok(Executable::new(program, code, usage)),
            Lowered::Failed(failure) => Err(format!("it does not compile: {}", failure.reason())),
            Lowered::Unusable(_) => Err("IREE cannot take the probe".into()),
        },
    )
}

fn count(session: &Session<'_>, executable: &Executable, start: &Start<'_>) -> Ordinary {
    match executable.count(session, start) {
        Ok((counts, _)) => Ordinary::Counted { occupancy: executable.occupancy(), counts },
        Err(why) => Ordinary::NotCounted { why },
    }
}
