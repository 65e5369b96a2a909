//! The [`Runner`]. Each step is keyed by what it reads, so code is emulated once, whatever kernel,
//! line or member of a generic it came from.

use crate::emulation::Emulation;
use crate::explain::{Explanation, explain};
use crate::judge::judge;
use crate::kernel_facts::KernelFacts;
use crate::observation::{End, Observations};
use crate::{cost, grid, lines, places};
use ukembed_catalog::InputRange;
use ukembed_diagnostics::Result;
use ukembed_emulate::{Kernel, Stop};
use ukembed_probes::launch::Grid;
use ukembed_probes::oracle::Oracle;
use ukembed_probes::probe::ENTRY_POINT;
use ukembed_verify::cases::{Case, Compiled, Run, RunFinding, Runner, WrongElement, fingerprint};
use ukembed_verify::session::Session;

/// Runs machine code on the CPU.
pub struct Emulator;

impl Runner for Emulator {
    fn run(
        &self,
        session: &Session<'_>,
        case: &Case<'_>,
        compiled: &Compiled,
        range: Option<InputRange>,
    ) -> Result<Run> {
        let undecided = |why: String| Observations::undecided(why).into_run(session, case);
        let kernel = match Kernel::read(&compiled.code.assembly, ENTRY_POINT) {
            Ok(kernel) => kernel,
            Err(what) => return Ok(undecided(what.into())),
        };
        let facts = KernelFacts::of(case.subject.kernel.map(|kernel| kernel.function), range);
        let mut run = match emulation(session, case, compiled, &kernel, &facts)? {
            Ok(emulation) => {
                let identity = identity(session, &emulation);
                let observations = observe(session, case, &emulation, &identity)?;
                let line_of = |place| lines::line_in_words(session, case, compiled, place);
                let is_judged = observations.end == End::Finished;
                let evidence =
                    is_judged.then(|| observations.proof.evidence(line_of)).transpose()?;
                let mut run = Run { evidence, ..observations.into_run(session, case) };
                if case.is_counted && run.is_finished {
                    run.cost =
                        cost::count(session, case, compiled, emulation.restarted(), &identity)?;
                }
                run
            }
            Err(why) => undecided(why),
        };
        run.cost.occupancy = cost::occupancy(&kernel);
        Ok(run)
    }

    fn explain(
        &self,
        session: &Session<'_>,
        case: &Case<'_>,
        compiled: &Compiled,
        range: Option<InputRange>,
        finding: &mut RunFinding,
    ) -> Result<()> {
        let explanation = match finding.wrong {
            Some(wrong) => explanation(session, case, compiled, range, wrong)?,
            None => None,
        };
        if let Some(Explanation { words, help, instructions, .. }) = &explanation {
            finding.diagnostic.notes.insert(0, words.clone());
            finding.diagnostic.help = Some(help.clone());
            finding.instructions = instructions.clone();
        }
        places::locate(session, case, compiled, finding, explanation.as_ref())
    }
}

fn explanation(
    session: &Session<'_>,
    case: &Case<'_>,
    compiled: &Compiled,
    range: Option<InputRange>,
    wrong: WrongElement,
) -> Result<Option<Explanation>> {
    let Ok(kernel) = Kernel::read(&compiled.code.assembly, ENTRY_POINT) else { return Ok(None) };
    let facts = KernelFacts::of(case.subject.kernel.map(|kernel| kernel.function), range);
    let Ok(emulation) = emulation(session, case, compiled, &kernel, &facts)? else {
        return Ok(None);
    };
    let parts = [identity(session, &emulation), format!("{wrong:?}")];
    let key = session.cache.key("explanation", &parts.each_ref().map(String::as_bytes));
    let kept = session.cache.get_or(&key, || {
        let explanation = explain(&emulation, wrong);
        if emulation.should_stop() { Err(explanation) } else { Ok(explanation) }
    });
    Ok(kept.unwrap_or_else(|late| late))
}

/// The inner error says why the case cannot be run.
pub fn emulation<'a>(
    session: &Session<'_>,
    case: &'a Case<'_>,
    compiled: &Compiled,
    kernel: &'a Kernel,
    facts: &'a KernelFacts,
) -> Result<std::result::Result<Emulation<'a>, String>> {
    let grid = match (&case.launch.grid, &case.oracle) {
        (_, Oracle::Unknown(why)) => Err(why.clone()),
        (Grid::Tiles, Oracle::Product(oracle)) => {
            grid::for_tiles(&compiled.code, oracle.product.tiles()).map_err(String::from)
        }
        (Grid::Formula { workload, .. }, _) => {
            grid::by_formula(session, &compiled.code, workload)?.ok_or_else(|| grid::UNKNOWN.into())
        }
        (Grid::Tiles, Oracle::Function(_)) => Err(grid::UNKNOWN.into()),
    };
    let limit = session.options.timeout;
    Ok(grid.and_then(|grid| {
        Ok(Emulation::new(kernel, &case.launch, &case.oracle, facts, grid, limit)?)
    }))
}

/// All that the verdict of an emulation depends on.
fn identity(session: &Session<'_>, emulation: &Emulation<'_>) -> String {
    let Emulation { kernel, launch, facts, grid, .. } = emulation;
    let oracle = match emulation.oracle {
        Oracle::Product(oracle) => format!("{oracle:?}"),
        Oracle::Function(function) => {
            let runner = session.tools.runner().map(|runner| session.cache.stamp(&runner));
            format!("{} {runner:?}", fingerprint(&function.body))
        }
        Oracle::Unknown(_) => String::new(),
    };
    format!("{}\n{launch:?} {facts:?} {grid:?} {oracle}", kernel.identity())
}

/// What a lack of time or a failed tool cut short is not kept.
fn observe(
    session: &Session<'_>,
    case: &Case<'_>,
    emulation: &Emulation<'_>,
    identity: &str,
) -> Result<Observations> {
    let key = session.cache.key("emulation", &[identity.as_bytes()]);
    let observed = session.cache.get_or_try(&key, || {
        // It may have waited for another thread, which then gave up.
        let emulation = emulation.restarted();
        let verdict = judge(session, case, &emulation)?;
        let is_proof_late = matches!(&verdict.proof, Some(Err(failure)) if failure.ran_out_of_time);
        let is_cut_short =
            verdict.lacks_reference || verdict.stop == Some(Stop::Asked) || is_proof_late;
        let observations = emulation.observe(verdict);
        Result::Ok(if is_cut_short { Err(observations) } else { Ok(observations) })
    })?;
    Ok(observed.unwrap_or_else(|cut_short| cut_short))
}
