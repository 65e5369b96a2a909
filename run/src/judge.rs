//! A case's verdict: by a proof, or else by tests.

use crate::compare::Rounding;
use crate::emulation::Emulation;
use crate::inputs::rounds::{Round, Rounds};
use crate::inputs::scalars::Scalars;
use crate::prove::prove;
use crate::referee::{Referee, Reference};
use crate::reference::formula::{Formulas, Meaning};
use crate::sample::Sample;
use crate::tester::Tester;
use crate::verdict::Verdict;
use std::time::Instant;
use ukembed_diagnostics::Result;
use ukembed_emulate::{MOST_MEMORY, Stop};
use ukembed_host::trace;
use ukembed_probes::launch::Effort;
use ukembed_probes::oracle::Oracle;
use ukembed_verify::cases::Case;
use ukembed_verify::session::Session;

/// The emulator holds at least this many bytes for each that a workgroup reads.
const MEMORY_FOR_A_BYTE: u64 = 3;

pub(crate) fn judge(
    session: &Session<'_>,
    case: &Case<'_>,
    emulation: &Emulation<'_>,
) -> Result<Verdict> {
    // A product reads all of its operands, so there is no need to run until the memory is used up.
    let share = emulation.bytes_for_a_workgroup();
    if matches!(emulation.oracle, Oracle::Product(_)) && share > MOST_MEMORY / MEMORY_FOR_A_BYTE {
        return Ok(Verdict::stopped(Stop::OutOfMemory));
    }
    let scalars = Scalars::of(emulation.launch, emulation.facts.range);
    let Some(launch) = scalars.and_then(|scalars| scalars.ordinary()) else {
        return Ok(Verdict::undecided(
            "one of its scalars has no value that `[inputs]` and the program allow",
        ));
    };
    let emulation = &emulation.with_launch(&launch);
    let rounds = match Rounds::of(emulation) {
        Ok(rounds) => rounds,
        Err(why) => return Ok(Verdict::undecided(&why)),
    };
    let rounding = Rounding::of(rounds.arithmetic, &emulation.tensors);
    let mut referee = Referee::new(session, case, emulation, rounding);
    let formulas = Formulas::of(emulation.oracle);

    let name =
        format!("{} on {}, {}", case.subject.name(), case.subject.processor, case.origin.name());
    let started = Instant::now();
    let proof = emulation.aside(|emulation| prove(emulation, emulation.deciding_sample()));
    trace::ended(started, &|| format!("proof of {name}"));
    let failure = match proof {
        Ok(workgroups_run) => {
            // Some cases of each kernel are tested too, so that no verdict rests on symbols alone.
            let is_tested = emulation.launch.effort == Effort::Full;
            if !is_tested
                || agrees_on_numbers(&mut referee, &rounds, formulas.as_ref(), emulation, &name)?
            {
                return Ok(Verdict { workgroups_run, proof: Some(Ok(())), ..Verdict::default() });
            }
            None
        }
        Err(failure) => Some(failure),
    };
    let meaning = formulas.as_ref().and_then(|it| Meaning::of(it, emulation.launch));
    let tester = Tester {
        session,
        emulation,
        rounds: &rounds,
        formulas: formulas.as_ref(),
        referee,
        failure: failure.as_ref(),
        verdict: Verdict::default(),
    };
    let verdict = tester.play_all(meaning.as_ref())?;
    Ok(Verdict { proof: failure.map(Err), ..verdict })
}

/// Whether one workgroup of a proved case shows nothing against the proof, on its first round.
fn agrees_on_numbers(
    referee: &mut Referee<'_>,
    rounds: &Rounds<'_>,
    formulas: Option<&Formulas<'_>>,
    emulation: &Emulation<'_>,
    name: &str,
) -> Result<bool> {
    let started = Instant::now();
    let round = rounds.first();
    let is_exact = matches!(round, Round::Exact { .. });
    let meaning = formulas.filter(|_| !is_exact).and_then(|it| Meaning::of(it, emulation.launch));
    if !is_exact && meaning.is_none() {
        return Ok(true);
    }
    let reference = meaning.as_ref().map(Reference::Formula);
    let test = referee.play(&round, Sample::First(1), reference)?.verdict;
    trace::ended(started, &|| format!("test of one workgroup of {name}"));
    Ok(!test.is_settled() && test.faults.is_empty())
}
