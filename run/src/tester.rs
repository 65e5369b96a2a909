//! Which rounds a case that is not proved is run on, in what order, and when that is enough.

use crate::emulation::Emulation;
use crate::evaluate::Lines;
use crate::grid::count;
use crate::inputs::rounds::{Round, Rounds, Seeding};
use crate::inputs::scalars::{Scalars, Variant};
use crate::inputs::{Numbers, Precision, Signs, Sizes};
use crate::referee::{Referee, Reference};
use crate::reference::cpu;
use crate::reference::formula::{Formulas, Meaning};
use crate::sample::Sample;
use crate::tensor::Tensor;
use crate::unproved::{Failure, Lead};
use crate::verdict::{DifferenceKind, Verdict};
use ukembed_diagnostics::Result;
use ukembed_probes::dispatch::TensorFunction;
use ukembed_probes::launch::Effort;
use ukembed_probes::oracle::Oracle;
use ukembed_verify::session::Session;

/// The further rounds are run on workgroups that have about so many elements together, and results.
const FEW_ELEMENTS: u64 = 1 << 16;
const FEW_RESULTS: u64 = 1 << 13;
/// The most elements among which numbers are planted.
const MOST_PLANTED: usize = 1 << 23;
/// Each round that IREE's CPU back end judges takes a process.
const MOST_ROUNDS_ON_CPU: usize = 64;

pub(crate) struct Tester<'a> {
    pub session: &'a Session<'a>,
    pub emulation: &'a Emulation<'a>,
    pub rounds: &'a Rounds<'a>,
    pub formulas: Option<&'a Formulas<'a>>,
    pub referee: Referee<'a>,
    /// Why it is not proved. There is none if numbers went against a proof.
    pub failure: Option<&'a Failure>,
    pub verdict: Verdict,
}

/// A round of ordinary numbers that said enough.
#[derive(Clone, Copy)]
struct Decision<'a> {
    reference: Reference<'a>,
    /// Its position among the ordinary rounds, and its numbers.
    number: usize,
    seeding: Seeding,
    /// Whether any term that is left out of a sum would have shown.
    shows_each_term: bool,
}

impl<'a> Tester<'a> {
    pub(crate) fn play_all(mut self, meaning: Option<&'a Meaning<'a>>) -> Result<Verdict> {
        let mut decision = None;
        if let Some(exact) = self.rounds.exact(Precision::Full) {
            self.play_exact(&exact)?;
        } else {
            decision = self.decide(meaning)?;
        }
        if !self.verdict.is_settled() {
            self.play_the_rest(meaning, decision)?;
        }
        if let Some(decision) = decision.filter(|_| self.emulation.launch.effort == Effort::Full) {
            self.play_other_scalars(decision)?;
        }
        Ok(self.verdict)
    }

    fn lead(&self) -> Option<Lead> {
        self.failure?.lead
    }

    /// The numbers that an op has, and those that its code held against data.
    fn constants(&self, meaning: &Meaning<'_>) -> Vec<f64> {
        let met = self.failure.iter().flat_map(|failure| &failure.constants);
        meaning.plan.constants.iter().chain(met).copied().collect()
    }

    /// The rounds that a proof makes needless. With a lead, a case gets them whatever its effort.
    fn play_the_rest(
        &mut self,
        meaning: Option<&'a Meaning<'a>>,
        decision: Option<Decision<'a>>,
    ) -> Result<()> {
        let is_full = self.emulation.launch.effort == Effort::Full;
        let tries_all = is_full || self.lead().is_some();
        let background = Seeding::of(Sizes::Coarse, Signs::Both);
        if let (Some(meaning), Some(element)) = (meaning, self.lead().and_then(|it| it.left_out)) {
            let rounds = self.rounds.with_one_peak(background, element);
            self.play_further(rounds.into_iter(), Reference::Formula(meaning))?;
        }
        if let Some(decision) = decision.filter(|_| tries_all) {
            self.play_other_ordinary(decision)?;
        }
        let sweep =
            decision.filter(|it| self.rounds.arithmetic.needs_sweep() && !it.shows_each_term);
        let meaning_to_try = meaning.filter(|_| tries_all);
        if self.verdict.is_settled() || sweep.is_none() && meaning_to_try.is_none() {
            return Ok(());
        }
        let Some(lines) = self.lines(meaning, background) else {
            let why = "its reductions are too long to be tried on more than ordinary numbers";
            self.verdict.past_a_limit = is_full.then(|| why.into());
            return Ok(());
        };
        if let Some(decision) = sweep {
            self.play_sweep(decision, &lines)?;
        }
        meaning_to_try.map_or(Ok(()), |meaning| self.play_extreme(meaning, &lines, background))
    }

    /// Those of the further rounds. With others, IREE's CPU back end would need another compile.
    fn further_sample(&self, reference: Option<Reference<'_>>) -> Sample {
        if let Some(Reference::Cpu(_)) = reference {
            return self.emulation.deciding_sample();
        }
        if let Some(Lead { workgroup: number @ 1.., .. }) = self.lead() {
            return Sample::Only(number);
        }
        let Emulation { launch, grid, .. } = self.emulation;
        let workgroups = |wanted: u64, are_results: bool| {
            let buffers = launch.buffers.iter().filter(|it| it.is_written || !are_results);
            let all = buffers.map(|it| it.elements()).fold(0, u64::saturating_add);
            wanted / (all / count(*grid)).max(1)
        };
        Sample::First(workgroups(FEW_ELEMENTS, false).min(workgroups(FEW_RESULTS, true)).max(1))
    }

    /// Where it is wrong, small numbers tell a kernel that only rounds from one that is wrong, and
    /// read better.
    fn play_exact(&mut self, round: &Round<'_>) -> Result<()> {
        let played = self.referee.play(round, self.emulation.deciding_sample(), None)?;
        self.verdict = played.verdict;
        if self.verdict.difference(DifferenceKind::Wrong).is_some()
            && let Some(small) = self.rounds.exact(Precision::Small)
        {
            let small = self.referee.play(&small, self.emulation.deciding_sample(), None)?.verdict;
            tell_rounding_from_wrong(&mut self.verdict, small);
        }
        Ok(())
    }

    /// Plays ordinary rounds until one says enough: by the formula, or else by the CPU back end.
    fn decide(&mut self, meaning: Option<&'a Meaning<'a>>) -> Result<Option<Decision<'a>>> {
        if let Some(meaning) = meaning
            && let Some(decision) = self.decide_by(Reference::Formula(meaning))?
        {
            return Ok(Some(decision));
        }
        match self.emulation.oracle {
            Oracle::Function(function) if !self.verdict.is_settled() => {
                if meaning.is_none() && !self.has_agreeing_sizes(function)? {
                    return Ok(None);
                }
                self.decide_by(Reference::Cpu(function))
            }
            Oracle::Product(_) if meaning.is_none() => {
                self.verdict.undecided = Some("ukembed cannot evaluate its sums".into());
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    fn has_agreeing_sizes(&mut self, function: &TensorFunction) -> Result<bool> {
        let launch = self.emulation.launch;
        if launch.constants.is_empty() {
            return Ok(true);
        }
        self.verdict = match cpu::sizes_agree(&self.session.tools, function, launch)? {
            Ok(true) => return Ok(true),
            Ok(false) => Verdict::undecided("no dynamic sizes were found that fit each other"),
            Err(why) => Verdict { lacks_reference: true, ..Verdict::undecided(&why) },
        };
        Ok(false)
    }

    fn decide_by(&mut self, reference: Reference<'a>) -> Result<Option<Decision<'a>>> {
        let must_vary = self.rounds.arithmetic.needs_sweep() || self.rounds.facts.range.is_some();
        for (number, seeding) in self.ordinary(reference).into_iter().enumerate() {
            let round = Round::Seeded(self.rounds.seeded(seeding));
            let played =
                self.referee.play(&round, self.emulation.deciding_sample(), Some(reference))?;
            let shortfall = played.sharpness.shortfall(must_vary).map(String::from);
            let undecided = played.verdict.undecided.clone().or(shortfall);
            let is_decided = undecided.is_none();
            if number == 0 || is_decided || !played.verdict.differences.is_empty() {
                self.verdict.undecided = undecided.filter(|_| played.wrong.is_none());
            }
            self.verdict.add_round(played.verdict);
            if self.verdict.is_settled() {
                break;
            }
            if is_decided {
                let is_plain_sum = matches!(reference, Reference::Formula(Meaning { plan, .. })
                    if plan.only_sums() && !plan.is_approximate && !plan.narrows());
                let shows_each_term = is_plain_sum
                    && played.sharpness.is_all_exact()
                    && seeding.largest.0 != Sizes::Sparse;
                return Ok(Some(Decision { reference, number, seeding, shows_each_term }));
            }
        }
        Ok(None)
    }

    /// The CPU back end sums in one order, which says nothing of others unless the sums are exact.
    fn ordinary(&self, reference: Reference<'_>) -> Vec<Seeding> {
        let mut all = self.rounds.ordinary();
        if matches!(reference, Reference::Cpu(_)) && self.rounds.arithmetic.has_narrow_sums() {
            all.retain(|it| matches!(it.largest.0, Sizes::Units | Sizes::Sparse));
        }
        all
    }

    /// Each can only show a fault: it need not say enough.
    fn play_further<'r>(
        &mut self,
        rounds: impl Iterator<Item = Round<'r>>,
        reference: Reference<'_>,
    ) -> Result<()> {
        let sample = self.further_sample(Some(reference));
        for round in rounds {
            if self.verdict.is_settled() {
                break;
            }
            self.verdict.add_round(self.referee.play(&round, sample, Some(reference))?.verdict);
        }
        Ok(())
    }

    fn play_other_ordinary(
        &mut self,
        Decision { reference, number, .. }: Decision<'_>,
    ) -> Result<()> {
        let rounds = self.rounds;
        let others = self.ordinary(reference).into_iter().skip(number + 1);
        self.play_further(others.map(|seeding| Round::Seeded(rounds.seeded(seeding))), reference)
    }

    /// Those of the further rounds' workgroups. `None` if they are too long.
    fn lines(&self, meaning: Option<&Meaning<'_>>, background: Seeding) -> Option<Vec<Lines>> {
        let tensors = &self.emulation.tensors;
        let Some(meaning) = meaning else {
            let largest = tensors.iter().map(Tensor::elements).max()?;
            let of_tensor = |it: &Tensor| match it.elements() == largest {
                true => Lines::of_rows(it),
                false => Lines::default(),
            };
            return (largest <= MOST_PLANTED as u64)
                .then(|| tensors.iter().map(of_tensor).collect());
        };
        let round = Round::Seeded(self.rounds.seeded(background));
        self.referee.lines(&round, self.further_sample(None), meaning, MOST_PLANTED)
    }

    fn play_sweep(&mut self, decision: Decision<'_>, lines: &[Lines]) -> Result<()> {
        let Decision { reference, seeding, .. } = decision;
        let Numbers(_, signs) = seeding.largest;
        let arithmetic = self.rounds.arithmetic;
        let is_sum = !arithmetic.finds_extremes;
        let Some(sweep) = self.rounds.sweep(lines, signs, is_sum) else { return Ok(()) };
        let is_wanted_whole = self.emulation.launch.effort == Effort::Full;
        let mut is_whole = is_wanted_whole && sweep.1.can_be_whole();
        let mut rounds = sweep.1.rounds(is_whole);
        if let Reference::Cpu(_) = reference {
            // Its lines are all the rows, and not just those that are run.
            let runs_all = self.verdict.workgroups_run == count(self.emulation.grid);
            is_whole &= runs_all && rounds <= MOST_ROUNDS_ON_CPU;
            rounds = rounds.min(MOST_ROUNDS_ON_CPU);
        }
        if is_wanted_whole && !is_whole {
            let length = lines[sweep.0].length;
            self.verdict.past_a_limit = Some(format!(
                "a large element was tried in only some of the {length} columns of its reduction"
            ));
        }
        let sums_only = matches!(reference, Reference::Formula(it) if it.plan.only_sums());
        let mut background = Seeding::of(Sizes::Fine, signs);
        if sums_only || arithmetic.has_narrow_sums() && is_sum {
            background = Seeding::of(Sizes::Units, signs);
            background.largest.0 = Sizes::Zeros;
        }
        let has_ties = is_wanted_whole && arithmetic.finds_extremes && !arithmetic.rounds;
        let rounds = Rounds::with_peaks(self.rounds.seeded(background), &sweep, rounds, has_ties);
        self.play_further(rounds, reference)
    }

    fn play_extreme(
        &mut self,
        meaning: &Meaning<'_>,
        lines: &[Lines],
        background: Seeding,
    ) -> Result<()> {
        let sample = self.further_sample(None);
        let background = self.rounds.seeded(background);
        let constants = self.constants(meaning);
        let isolates_nans = self.lead().is_some_and(|lead| lead.may_leak_nans);
        for round in self.rounds.extreme(background, lines, &constants, isolates_nans) {
            if self.verdict.is_settled() {
                break;
            }
            let mut played =
                self.referee.play(&round, sample, Some(Reference::Formula(meaning)))?;
            if played.verdict.is_settled() {
                let own_lines = played.wrong.and_then(|wrong| {
                    meaning.plan.lines(lines.len(), [wrong].into_iter(), MOST_PLANTED)
                });
                let notes = self.rounds.describe(&round, lines, &own_lines.unwrap_or_default());
                played.verdict.extreme_inputs = Some(notes);
            }
            self.verdict.add_round(played.verdict);
        }
        Ok(())
    }

    /// Gives the scalar arguments other values, beside the numbers of the round that decided the case.
    fn play_other_scalars(&mut self, decision: Decision<'_>) -> Result<()> {
        let Emulation { launch, facts, .. } = self.emulation;
        let Some(scalars) = Scalars::of(launch, facts.range) else { return Ok(()) };
        let variants = match decision.reference {
            Reference::Cpu(_) => scalars.few_variants(self.rounds.arithmetic.shifts),
            Reference::Formula(meaning) => {
                scalars.variants(&[self.constants(meaning), facts.constants.clone()].concat())
            }
        };
        for variant in variants {
            if self.verdict.is_settled() {
                break;
            }
            let mut verdict = self.play_variant(&variant, decision)?;
            if verdict.is_settled() {
                verdict.extreme_inputs.get_or_insert_default().extend(variant.notes);
            }
            self.verdict.add_round(verdict);
        }
        Ok(())
    }

    fn play_variant(&self, variant: &Variant, decision: Decision<'_>) -> Result<Verdict> {
        let emulation = &self.emulation.with_launch(&variant.launch);
        let referee = self.referee.of_other(emulation);
        let mut tester = Tester { emulation, referee, verdict: Verdict::default(), ..*self };
        let buffers = self.rounds.seeded(decision.seeding);
        let formulas =
            self.formulas.filter(|_| matches!(decision.reference, Reference::Formula(_)));
        let Some(meaning) = formulas.and_then(|it| Meaning::of(it, &variant.launch)) else {
            tester.play_further([Round::Seeded(buffers)].into_iter(), decision.reference)?;
            return Ok(tester.verdict);
        };
        let round = Round::Extreme { buffers, motifs: Vec::new() };
        tester.play_further([round].into_iter(), Reference::Formula(&meaning))?;
        if variant.has_zero
            && let Some(lines) = tester.lines(Some(&meaning), decision.seeding)
        {
            tester.play_extreme(&meaning, &lines, decision.seeding)?;
        }
        Ok(tester.verdict)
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
