//! A dispatch of any op, on seeded inputs, against IREE's CPU back end.

use super::emulation::{Emulation, Part, WORK};
use crate::lower::run::verdict::Verdict;
use ukembed_catalog::Result;
use ukembed_emulate::{Buffer, Format};
use ukembed_iree::Toolchain;
use ukembed_iree::alone::{Arithmetic, CpuProgram, Slice};
use ukembed_model::Element;
use ukembed_reference::dispatch::{Numbers, Rounding, Seeded};
use ukembed_reference::format_named;

const MOST_ROUNDS: u64 = 16;
/// The CPU gets each buffer whole, as a file.
const MOST_BYTES: u64 = 2 << 30;

pub(super) fn verdict(tools: &Toolchain, emulation: &Emulation<'_>) -> Result<Verdict> {
    let rounding = rounding(&emulation.launch.arithmetic);
    let numbers = if rounding.has_narrow_sums { Numbers::Units } else { Numbers::Signed };
    let mut trial = Trial { tools, emulation, rounding, numbers, cpu: None };
    let mut round = trial.round(0)?;
    if round.lacks_numbers && round.verdict.differences.is_empty() {
        trial.numbers = Numbers::Positive;
        round = trial.round(0)?;
    }
    for number in 1..trial.rounds_of_peaks().min(round.affordable).min(MOST_ROUNDS) {
        if !round.verdict.is_clean() {
            break;
        }
        round = trial.round(number)?;
    }
    Ok(round.verdict)
}

fn rounding(arithmetic: &Arithmetic) -> Rounding {
    let narrowest = |floats: &[Element]| {
        floats.iter().filter_map(|float| format_named(float.name())).min_by_key(|it| it.precision())
    };
    Rounding {
        on_the_way: narrowest(&arithmetic.floats),
        has_narrow_sums: narrowest(&arithmetic.sums).is_some_and(|format| format.bits() <= 16),
        to_integers: arithmetic.makes_integers_of_floats,
    }
}

struct Trial<'a> {
    tools: &'a Toolchain,
    emulation: &'a Emulation<'a>,
    rounding: Rounding,
    numbers: Numbers,
    /// With the slices that it computes. The next round most often needs the same.
    cpu: Option<(Vec<Slice>, CpuProgram<'a>)>,
}

struct Round {
    verdict: Verdict,
    lacks_numbers: bool,
    /// How many such rounds there is time for.
    affordable: u64,
}

impl Trial<'_> {
    fn has_peaks(&self) -> bool {
        self.emulation.launch.arithmetic.finds_extremes && self.numbers == Numbers::Signed
    }

    /// Those that the largest buffer needs.
    fn rounds_of_peaks(&self) -> u64 {
        let largest = self.emulation.tensors.iter().max_by_key(|tensor| tensor.elements());
        largest.filter(|_| self.has_peaks()).map_or(0, Seeded::rounds_of_peaks)
    }

    fn buffers(&self, round: u64) -> Vec<Seeded> {
        let (tensors, mut buffers) = (&self.emulation.tensors, Vec::new());
        for (position, tensor) in (0..).zip(tensors) {
            let seed = round * tensors.len() as u64 + position;
            let may_index = matches!(tensor.format, Format::Int(32 | 64));
            buffers.push(if may_index && self.emulation.launch.arithmetic.gathers {
                Seeded::new(tensor, Numbers::Indices, seed)
            } else if self.has_peaks() {
                Seeded::new(tensor, self.numbers, seed).with_peaks(round)
            } else {
                Seeded::new(tensor, self.numbers, seed)
            });
        }
        buffers
    }

    fn round(&mut self, number: u64) -> Result<Round> {
        let buffers = self.buffers(number);
        let run = self.emulation.run(&Vec::from_iter(buffers.iter().map(|it| it as &dyn Buffer)));
        let affordable = WORK / run.work.max(1);
        let mut round = Round { verdict: run.verdict, lacks_numbers: false, affordable };
        if run.parts.is_empty() {
            return Ok(round);
        }
        let results = match self.reference(&run.parts, &buffers)? {
            Ok(results) => results,
            Err(why) => {
                round.verdict.undecided = Some(why);
                return Ok(round);
            }
        };
        for (part, bytes) in run.parts.iter().zip(results) {
            let wanted = self.emulation.tensors[part.buffer].decode(&bytes);
            let comparison = part.stored.compare(&wanted, Some(self.rounding));
            round.lacks_numbers |= comparison.lacks_numbers;
            if let Some(wrong) = comparison.wrong {
                round.verdict.add(wrong, part.workgroup);
            } else if let Some(why) = comparison.undecided {
                round.verdict.undecided = Some(why.into());
            }
        }
        Ok(round)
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
            None => match self.tools.compile_for_cpu(self.emulation.launch, &slices)? {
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
