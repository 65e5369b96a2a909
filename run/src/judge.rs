//! Playing a case's rounds of inputs, and comparing what each wrote with its reference.

use crate::compare::{Rounding, Wanted};
use crate::emulation::{CHEAP_WORK, Emulation};
use crate::grid::count;
use crate::inputs::rounds::{Round, Rounds};
use crate::parts::Part;
use crate::reference::cpu::{self, CpuProgram};
use crate::reference::product;
use crate::tensor::Tensor;
use crate::verdict::{DifferenceKind, Verdict};
use ukembed_diagnostics::Result;
use ukembed_emulate::{Buffer, MOST_MEMORY, Stop, Unmodelled};
use ukembed_iree::Toolchain;
use ukembed_probes::dispatch::{Slice, TensorFunction};
use ukembed_probes::oracle::Oracle;

const MOST_ROUNDS_OF_PEAKS: u64 = 16;
/// The emulator holds at least this many bytes for each that a workgroup reads.
const MEMORY_FOR_A_BYTE: u64 = 3;

pub(crate) fn judge(tools: &Toolchain, emulation: &Emulation<'_>) -> Result<Verdict> {
    if let Some(function) = emulation.oracle.function()
        && !emulation.launch.constants.is_empty()
    {
        match cpu::sizes_agree(tools, function, emulation.launch)? {
            Ok(true) => {}
            Ok(false) => {
                return Ok(Verdict::undecided("no dynamic sizes were found that fit each other"));
            }
            Err(why) => return Ok(Verdict { lacks_reference: true, ..Verdict::undecided(&why) }),
        }
    }
    // A product reads all of its operands, so there is no need to run until the memory is used up.
    let share = bytes(emulation) / count(emulation.grid);
    if matches!(emulation.oracle, Oracle::Product(_)) && share > MOST_MEMORY / MEMORY_FOR_A_BYTE {
        return Ok(Verdict::stopped(Stop::OutOfMemory));
    }
    let unmodelled = |what: Unmodelled| Ok(Verdict::stopped(Stop::Unmodelled(what)));
    let mut judge = Judge { tools, emulation, cpu: None };
    Rounds::of(emulation).map_or_else(unmodelled, |rounds| {
        rounds.first().map_or_else(unmodelled, |first| judge.play_all(&first, &rounds))
    })
}

fn bytes(emulation: &Emulation<'_>) -> u64 {
    emulation.tensors.iter().map(Tensor::bytes).fold(0, u64::saturating_add)
}

struct Judge<'a> {
    tools: &'a Toolchain,
    emulation: &'a Emulation<'a>,
    /// The next round most often needs the same.
    cpu: Option<CpuProgram>,
}

/// What one round showed.
#[derive(Default)]
struct Played {
    verdict: Verdict,
    lacks_numbers: bool,
    /// Whether the reference's elements differ from each other.
    varies: bool,
    work: u64,
}

impl Judge<'_> {
    fn play_all(&mut self, first: &Round<'_>, rounds: &Rounds<'_>) -> Result<Verdict> {
        let Played { mut verdict, lacks_numbers, mut varies, work } = self.play(first)?;
        if verdict.difference(DifferenceKind::Wrong).is_some()
            && let Some(small) = rounds.small()
        {
            tell_rounding_from_wrong(&mut verdict, self.play(&small)?.verdict);
        }
        // The further rounds have negative numbers too.
        let needs_positive = lacks_numbers && verdict.differences.is_empty();
        let positive = rounds.positive().filter(|_| needs_positive);
        if let Some(positive) = &positive {
            let played = self.play(positive)?;
            varies = played.varies;
            verdict.undecided.clone_from(&played.verdict.undecided);
            verdict.add_round(played.verdict);
        }
        let most_peaks = (CHEAP_WORK / work.max(1)).min(cpu::MOST_BYTES / bytes(self.emulation));
        let mut further = rounds.further(most_peaks.clamp(1, MOST_ROUNDS_OF_PEAKS));
        while positive.is_none()
            && !verdict.is_settled()
            && let Some(round) = further.next()
        {
            let played = self.play(&round)?;
            varies |= played.varies;
            verdict.add_round(played.verdict);
        }
        if let Round::Seeded { function, .. } = first
            && (function.arithmetic.reduces_one_input || function.arithmetic.finds_extremes)
            && !varies
            && !verdict.is_settled()
        {
            let why = "all its results are alike on seeded inputs, so they could not show a fault";
            verdict.undecided.get_or_insert(why.into());
        }
        Ok(verdict)
    }

    fn play(&mut self, round: &Round<'_>) -> Result<Played> {
        let run = round.with_buffers(|buffers| self.emulation.run(buffers));
        let mut played = Played { verdict: run.verdict, work: run.work, ..Played::default() };
        let mut all_wanted = self.wanted(round, &run.parts, &mut played.verdict)?;
        all_wanted.resize_with(run.parts.len(), Wanted::default);
        for (part, wanted) in run.parts.iter().zip(all_wanted) {
            let values = &wanted.values;
            played.varies |= values.len() == 1 || values.windows(2).any(|pair| pair[0] != pair[1]);
            let comparison = part.stored.compare(&wanted);
            played.lacks_numbers |= comparison.lacks_numbers;
            if let Some(why) = comparison.undecided {
                played.verdict.undecided = Some(why.into());
            }
            played.verdict.add(comparison.differences, part.workgroup);
        }
        Ok(played)
    }

    /// The right values of each part. If some are missing, `verdict` gets the reason.
    fn wanted(
        &mut self,
        round: &Round<'_>,
        parts: &[Part<'_>],
        verdict: &mut Verdict,
    ) -> Result<Vec<Wanted>> {
        let mut all = Vec::new();
        match round {
            _ if parts.is_empty() => {}
            Round::Exact { operands, oracle } => {
                for part in parts {
                    let should_stop = || self.emulation.should_stop();
                    let Some(wanted) = product::wanted(operands, &part.stored.region, &should_stop)
                    else {
                        verdict.stop = Some(Stop::Asked);
                        break;
                    };
                    all.push(Wanted { may_lack_start: oracle.may_lack_start, ..wanted });
                }
            }
            Round::Seeded { function, .. } => {
                let results = round.with_buffers(|it| self.on_cpu(function, parts, it))?;
                let tensors = &self.emulation.tensors;
                let rounding = Some(Rounding::of(&function.arithmetic, tensors));
                for (part, bytes) in parts.iter().zip(results.iter().flatten()) {
                    let values = tensors[part.buffer].decode(bytes);
                    all.push(Wanted { values, rounding, ..Wanted::default() });
                }
                if let Err(why) = results {
                    verdict.undecided = Some(why);
                    verdict.lacks_reference = true;
                }
            }
        }
        Ok(all)
    }

    /// The bytes that each part should have, or why there are none.
    fn on_cpu(
        &mut self,
        function: &TensorFunction,
        parts: &[Part<'_>],
        buffers: &[&dyn Buffer],
    ) -> Result<std::result::Result<Vec<Vec<u8>>, String>> {
        let slice = |part: &Part<'_>| Slice {
            buffer: part.buffer,
            starts: part.stored.region.spans.iter().map(|span| span.start).collect(),
            sizes: part.stored.region.spans.iter().map(|span| span.length).collect(),
        };
        let slices: Vec<_> = parts.iter().map(slice).collect();
        let program = match self.cpu.take().filter(|program| program.slices == slices) {
            Some(program) => program,
            None => match CpuProgram::compile(self.tools, function, self.emulation.launch, slices)?
            {
                Ok(program) => program,
                Err(why) => return Ok(Err(why)),
            },
        };
        Ok(self.cpu.insert(program).run(self.tools, buffers)?)
    }
}

fn tell_rounding_from_wrong(verdict: &mut Verdict, mut small: Verdict) {
    let went_as_far = small.stop == verdict.stop;
    match (verdict.difference(DifferenceKind::Wrong), small.difference(DifferenceKind::Wrong)) {
        (Some(precise), Some(small)) => std::mem::swap(precise, small),
        (Some(precise), None) if went_as_far => precise.kind = DifferenceKind::LostPrecision,
        _ => {}
    }
}
