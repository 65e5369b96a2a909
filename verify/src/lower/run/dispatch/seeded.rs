//! A dispatch of any op, on seeded inputs, against IREE's CPU back end.

use super::emulation::{Emulation, Part, WORK};
use super::rounds::{Round, Rounds};
use crate::lower::run::verdict::Verdict;
use ukembed_diagnostics::Result;
use ukembed_emulate::Buffer;
use ukembed_iree::Toolchain;
use ukembed_model::Element;
use ukembed_probes::alone::{CpuProgram, Slice};
use ukembed_reference::dispatch::{Rounding, Seeded, Tensor};
use ukembed_reference::format_named;

const MOST_ROUNDS_OF_PEAKS: u64 = 16;
/// The CPU gets each buffer whole, as a file.
const MOST_BYTES: u64 = 2 << 30;

/// Only the first round must be decided. A further one can only show a fault.
pub(super) fn verdict(tools: &Toolchain, emulation: &Emulation<'_>) -> Result<Verdict> {
    let (launch, rounding) = (emulation.launch, rounding(emulation));
    let rounds = rounds(emulation);
    let mut trial = Trial { tools, emulation, rounding, cpu: None };
    let mut first = trial.run(&first_inputs(emulation))?;
    if first.lacks_numbers && first.verdict.differences.is_empty() {
        // The further rounds have negative numbers too.
        return Ok(trial.run(&rounds.buffers(Round::POSITIVE, 0))?.verdict);
    }
    if !first.has_reference || first.verdict.has_fault_or_stop() {
        return Ok(first.verdict);
    }
    let mut varies = first.varies;
    for (round, number) in rounds.further(trial.rounds_of_peaks(first.work)).into_iter().zip(1..) {
        let further = trial.run(&rounds.buffers(round, number))?;
        if !further.has_reference || further.verdict.has_fault_or_stop() {
            return Ok(further.verdict);
        }
        varies |= further.varies;
    }
    if !varies && (launch.arithmetic.reduces_one_input || launch.arithmetic.finds_extremes) {
        let why = "all its results are alike on seeded inputs, so they could not show a fault";
        first.verdict.undecided.get_or_insert(why.into());
    }
    Ok(first.verdict)
}

pub(super) fn first_inputs(emulation: &Emulation<'_>) -> Vec<Seeded> {
    let rounds = rounds(emulation);
    rounds.buffers(rounds.first(), 0)
}

fn rounds<'e>(emulation: &'e Emulation<'_>) -> Rounds<'e> {
    let mut results = emulation.launch.buffers.iter().filter(|buffer| buffer.is_written);
    Rounds {
        arithmetic: &emulation.launch.arithmetic,
        tensors: &emulation.tensors,
        has_narrow_sums: rounding(emulation).has_narrow_sums,
        has_integer_result: results.any(|buffer| !buffer.element.is_float()),
    }
}

fn rounding(emulation: &Emulation<'_>) -> Rounding {
    let arithmetic = &emulation.launch.arithmetic;
    let narrowest = |floats: &[Element]| {
        floats.iter().filter_map(|float| format_named(float.name())).min_by_key(|it| it.precision())
    };
    Rounding {
        on_the_way: narrowest(&arithmetic.floats),
        has_narrow_sums: narrowest(&arithmetic.sums).is_some_and(|format| format.bits() <= 16),
        terms: terms(&emulation.tensors),
        divides: arithmetic.divides,
        to_integers: arithmetic.makes_integers_of_floats,
    }
}

/// A sum is along one dimension, or along all that a larger buffer has more than a smaller one.
fn terms(tensors: &[Tensor]) -> u64 {
    let counts = || tensors.iter().map(Tensor::elements);
    let ratio = counts().max().unwrap_or(1) / counts().min().unwrap_or(1);
    tensors.iter().flat_map(|tensor| tensor.sizes.iter().copied()).fold(ratio, u64::max)
}

struct Trial<'a> {
    tools: &'a Toolchain,
    emulation: &'a Emulation<'a>,
    rounding: Rounding,
    /// With the slices that it computes. The next round most often needs the same.
    cpu: Option<(Vec<Slice>, CpuProgram<'a>)>,
}

/// What one round showed.
#[derive(Default)]
struct Shown {
    verdict: Verdict,
    has_reference: bool,
    lacks_numbers: bool,
    /// Whether the reference's elements differ from each other.
    varies: bool,
    work: u64,
}

impl Trial<'_> {
    /// How many there is time for, if one takes `work`.
    fn rounds_of_peaks(&self, work: u64) -> u64 {
        let bytes: u64 = self.emulation.tensors.iter().map(Tensor::bytes).sum();
        (WORK / work.max(1)).min(MOST_BYTES / bytes.max(1)).clamp(1, MOST_ROUNDS_OF_PEAKS)
    }

    fn run(&mut self, buffers: &[Seeded]) -> Result<Shown> {
        let run = self.emulation.run(&Vec::from_iter(buffers.iter().map(|it| it as &dyn Buffer)));
        let mut shown = Shown { verdict: run.verdict, work: run.work, ..Shown::default() };
        if run.parts.is_empty() {
            return Ok(shown);
        }
        let results = match self.reference(&run.parts, buffers)? {
            Ok(results) => results,
            Err(why) => {
                shown.verdict.undecided = Some(why);
                return Ok(shown);
            }
        };
        shown.has_reference = true;
        for (part, bytes) in run.parts.iter().zip(results) {
            let wanted = self.emulation.tensors[part.buffer].decode(&bytes);
            shown.varies |= wanted.len() == 1 || wanted.windows(2).any(|pair| pair[0] != pair[1]);
            let comparison = part.stored.compare(&wanted, Some(self.rounding));
            shown.lacks_numbers |= comparison.lacks_numbers;
            if let Some(wrong) = comparison.wrong {
                shown.verdict.add(wrong, part.workgroup);
            } else if let Some(why) = comparison.undecided {
                shown.verdict.undecided = Some(why.into());
            }
        }
        Ok(shown)
    }

    /// The bytes that each part should have, or why there are none.
    fn reference(
        &mut self,
        parts: &[Part<'_>],
        buffers: &[Seeded],
    ) -> Result<std::result::Result<Vec<Vec<u8>>, String>> {
        if buffers.iter().map(Buffer::size).any(|bytes| bytes >= MOST_BYTES) {
            return Ok(Err("a buffer of 2 GiB or more is too large for its reference".into()));
        }
        let slice = |part: &Part<'_>| Slice {
            buffer: part.buffer,
            starts: part.stored.region.starts.clone(),
            sizes: part.stored.region.sizes.clone(),
        };
        let slices: Vec<_> = parts.iter().map(slice).collect();
        let program = match self.cpu.take().filter(|(computed, _)| *computed == slices) {
            Some((_, program)) => program,
            None => match ukembed_probes::alone::compile_for_cpu(
                self.tools,
                self.emulation.launch,
                &slices,
            )? {
                Ok(program) => program,
                Err(why) => return Ok(Err(why)),
            },
        };
        let results =
            program.run(&|position, offset, bytes| buffers[position].fill(offset, bytes))?;
        self.cpu = Some((slices, program));
        Ok(results)
    }
}
