//! Playing one round of inputs, and comparing what it wrote with a reference.

use crate::compare::{Rounding, Sharpness, Wanted};
use crate::emulation::Emulation;
use crate::evaluate::{Interval, Lines};
use crate::inputs::rounds::Round;
use crate::parts::Part;
use crate::reference::cpu::CpuProgram;
use crate::reference::formula::Meaning;
use crate::reference::own_code::OwnCode;
use crate::reference::product;
use crate::sample::Sample;
use crate::verdict::Verdict;
use ukembed_diagnostics::Result;
use ukembed_emulate::{Buffer, Stop};
use ukembed_probes::dispatch::{Slice, TensorFunction};
use ukembed_probes::launch::Effort;
use ukembed_probes::oracle::Oracle;
use ukembed_verify::cases::Case;
use ukembed_verify::session::Session;

/// What gives the right values in a round that is not exact.
#[derive(Clone, Copy)]
pub(crate) enum Reference<'a> {
    Formula(&'a Meaning<'a>),
    Cpu(&'a TensorFunction),
}

pub(crate) struct Referee<'a> {
    session: &'a Session<'a>,
    case: &'a Case<'a>,
    emulation: &'a Emulation<'a>,
    rounding: Rounding,
    /// For each buffer, the size of a result on ordinary numbers, once that is known.
    typical: Vec<Option<f64>>,
    /// The next round most often needs the same.
    cpu: Option<CpuProgram>,
    /// It is compiled when it is first needed.
    own_code: Option<Option<OwnCode>>,
}

/// What one round showed.
pub(crate) struct Played {
    pub verdict: Verdict,
    pub sharpness: Sharpness,
    /// The buffer and the position of an element that is wrong.
    pub wrong: Option<(usize, u64)>,
}

impl<'a> Referee<'a> {
    pub(crate) fn new(
        session: &'a Session<'a>,
        case: &'a Case<'a>,
        emulation: &'a Emulation<'a>,
        rounding: Rounding,
    ) -> Self {
        let typical = vec![None; emulation.tensors.len()];
        Self { session, case, emulation, rounding, typical, cpu: None, own_code: None }
    }

    /// One for the same case with other scalars.
    pub(crate) fn of_other<'b>(&self, emulation: &'b Emulation<'b>) -> Referee<'b>
    where
        'a: 'b,
    {
        Referee {
            typical: self.typical.clone(),
            ..Referee::new(self.session, self.case, emulation, self.rounding)
        }
    }

    /// An exact round needs no `reference`.
    pub(crate) fn play(
        &mut self,
        round: &Round<'_>,
        sample: Sample,
        reference: Option<Reference<'_>>,
    ) -> Result<Played> {
        round.with_buffers(|buffers| {
            let run = self.emulation.run(buffers, sample);
            let mut played =
                Played { verdict: run.verdict, sharpness: Sharpness::default(), wrong: None };
            let mut all =
                self.wanted(round, buffers, &run.parts, reference, &mut played.verdict)?;
            all.resize_with(run.parts.len(), Wanted::default);
            for (part, mut wanted) in run.parts.iter().zip(all) {
                if matches!(round, Round::Seeded(_)) {
                    played.sharpness.add(&wanted);
                }
                let mut comparison = part.stored.compare(&wanted);
                let is_wrong = comparison.differences.iter().any(|it| it.position.is_some());
                if is_wrong
                    && played.wrong.is_none()
                    && matches!(reference, Some(Reference::Formula(_)))
                {
                    self.excuse(round, buffers, part, &mut wanted)?;
                    comparison = part.stored.compare(&wanted);
                }
                let position = comparison.differences.iter().find_map(|it| it.position);
                played.wrong = played.wrong.or(position.map(|it| (part.buffer, it)));
                if let Some(why) = comparison.undecided {
                    played.verdict.undecided = Some(why.into());
                }
                part.attribute(&mut comparison);
                played.verdict.add(comparison.differences, part.workgroup);
            }
            Ok(played)
        })
    }

    /// The lines of each buffer that the results of these workgroups are made of. `None` if there
    /// are more than `most` elements to look at.
    pub(crate) fn lines(
        &self,
        round: &Round<'_>,
        sample: Sample,
        meaning: &Meaning<'_>,
        most: usize,
    ) -> Option<Vec<Lines>> {
        let parts = round.with_buffers(|buffers| self.emulation.run(buffers, sample).parts);
        let results =
            parts.iter().flat_map(|it| it.stored.region.positions().map(|at| (it.buffer, at)));
        meaning.plan.lines(self.emulation.tensors.len(), results, most)
    }

    /// The right values of each part. If some are missing, `verdict` gets the reason.
    fn wanted(
        &mut self,
        round: &Round<'_>,
        buffers: &[&dyn Buffer],
        parts: &[Part<'_>],
        reference: Option<Reference<'_>>,
        verdict: &mut Verdict,
    ) -> Result<Vec<Wanted>> {
        let all = match (round, reference) {
            _ if parts.is_empty() => Some(Vec::new()),
            (Round::Exact { operands, oracle }, _) => {
                let should_stop = || self.emulation.should_stop();
                let of_part = |part: &Part<'_>| {
                    let wanted = product::wanted(operands, &part.stored.region, &should_stop)?;
                    Some(Wanted { may_lack_start: oracle.may_lack_start, ..wanted })
                };
                parts.iter().map(of_part).collect()
            }
            (_, Some(Reference::Formula(meaning))) => {
                self.by_formula(meaning, round, buffers, parts)
            }
            (_, Some(Reference::Cpu(function))) => {
                Some(self.by_cpu(function, buffers, parts)?.unwrap_or_else(|why| {
                    verdict.undecided = Some(why);
                    verdict.lacks_reference = true;
                    Vec::new()
                }))
            }
            (_, None) => unreachable!("each round but an exact one is given a reference"),
        };
        if all.is_none() {
            verdict.stop = Some(Stop::Asked);
        }
        Ok(all.unwrap_or_default())
    }

    fn by_formula(
        &mut self,
        meaning: &Meaning<'_>,
        round: &Round<'_>,
        buffers: &[&dyn Buffer],
        parts: &[Part<'_>],
    ) -> Option<Vec<Wanted>> {
        let mut all = meaning.wanted(self.emulation, buffers, parts)?;
        for (wanted, part) in all.iter_mut().zip(parts).filter(|_| meaning.plan.is_approximate) {
            let known = &mut self.typical[part.buffer];
            let typical = match round {
                Round::Extreme { .. } => Some(known.unwrap_or(0.0)),
                _ => {
                    *known = known.or_else(|| Some(wanted.typical()).filter(|it| *it > 0.0));
                    None
                }
            };
            wanted.rounding = Some(Rounding { typical, ..self.rounding.beside_sums() });
        }
        Some(all)
    }

    /// The inner error says why there are none.
    fn by_cpu(
        &mut self,
        function: &TensorFunction,
        buffers: &[&dyn Buffer],
        parts: &[Part<'_>],
    ) -> Result<std::result::Result<Vec<Wanted>, String>> {
        let tools = &self.session.tools;
        let slice = |part: &Part<'_>| Slice {
            buffer: part.buffer,
            starts: part.stored.region.spans.iter().map(|span| span.start).collect(),
            sizes: part.stored.region.spans.iter().map(|span| span.length).collect(),
        };
        let slices: Vec<_> = parts.iter().map(slice).collect();
        let program = match self.cpu.take().filter(|program| program.slices == slices) {
            Some(program) => program,
            None => match CpuProgram::compile(tools, function, self.emulation.launch, slices)? {
                Ok(program) => program,
                Err(why) => return Ok(Err(why)),
            },
        };
        // Back ends differ in what they make of a NaN and of an overflow.
        let allowed = |it: f64| if it.is_finite() { it.into() } else { Interval::ANY };
        let wanted = |(part, bytes): (&Part<'_>, Vec<u8>)| Wanted {
            values: self.emulation.tensors[part.buffer]
                .decode(&bytes)
                .into_iter()
                .map(allowed)
                .collect(),
            rounding: Some(self.rounding),
            ..Wanted::default()
        };
        let results = self.cpu.insert(program).run(tools, buffers)?;
        Ok(results.map(|results| parts.iter().zip(results).map(wanted).collect()))
    }

    /// Opens each element at which IREE's own code for the GPU is wrong too. On ordinary numbers it
    /// must be wrong in the same way, and by no more than rounding.
    fn excuse(
        &mut self,
        round: &Round<'_>,
        buffers: &[&dyn Buffer],
        part: &Part<'_>,
        wanted: &mut Wanted,
    ) -> Result<()> {
        let is_extreme = matches!(round, Round::Extreme { .. });
        let wrong = part.stored.beyond(&wanted.values, wanted.rounding);
        let is_near =
            || part.stored.beyond(&wanted.values, Some(self.rounding.beside_sums())).is_empty();
        // A plain product leaves IREE no choice, and its own code for a huge one can take minutes to compile.
        let Emulation { oracle, launch, .. } = self.emulation;
        let is_plain = matches!(oracle, Oracle::Product(_)) && launch.effort != Effort::Full;
        if wrong.is_empty() || is_plain || !is_extreme && !is_near() {
            return Ok(());
        }
        if self.own_code.is_none() {
            self.own_code = Some(OwnCode::of(self.session, self.case, launch)?.ok());
        }
        let Some(Some(own_code)) = &self.own_code else { return Ok(()) };
        let own = own_code.stored(self.emulation, buffers, part, &wrong);
        let own_wrong = own.beyond(&wanted.values, wanted.rounding);
        let is_excused = |count: &usize| match is_extreme {
            true => own_wrong.binary_search(count).is_ok(),
            false => own.get(*count) == part.stored.get(*count),
        };
        // If each that it got to is excused, the rest are of the same kind.
        let mut reached = wrong.iter().filter(|count| own.get(**count).is_some()).peekable();
        let are_all_excused = reached.peek().is_some() && reached.all(is_excused);
        for count in wrong.iter().filter(|count| are_all_excused || is_excused(count)) {
            wanted.values[*count] = Interval::ANY;
        }
        Ok(())
    }
}
