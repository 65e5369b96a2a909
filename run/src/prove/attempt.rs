//! Running a case on symbols, and holding what it stored against its op.

use super::expected::Expected;
use super::recipe::Recipe;
use crate::compare::Wanted;
use crate::emulation::Emulation;
use crate::evaluate::Plan;
use crate::grid::workgroup_number;
use crate::reference::formula::Formulas;
use crate::sample::Sample;
use crate::unproved::{Failure, Lead};
use std::hash::{DefaultHasher, Hash, Hasher};
use ukembed_emulate::{
    Algebra, Buffer, Cell, Outcome, Place, Stop, SymbolBuffer, Term, Workgroup, Written,
};
use ukembed_probes::formula::Formula;
use ukembed_probes::launch::Effort;

/// At a size that we chose, an op that cannot be proved is not run on symbols if a workgroup has more bytes.
const MOST_BYTES_IN_VAIN: u64 = 1 << 20;
/// The most elements among which one is looked for that a maximum leaves out.
const MOST_MEMBERS: usize = 1 << 20;

struct Attempt<'a> {
    emulation: &'a Emulation<'a>,
    algebra: &'a Algebra,
    buffers: Vec<SymbolBuffer>,
}

/// What one workgroup left in one buffer.
struct Results {
    workgroup: u64,
    buffer: usize,
    positions: Vec<u64>,
    terms: Vec<Term>,
    /// The instruction that stored each.
    stores: Vec<Place>,
}

/// Gives the count of workgroups that were proved.
pub fn prove(emulation: &Emulation<'_>, sample: Sample) -> Result<u64, Failure> {
    // The code chooses the primes and the symbols, so any change to it draws them anew.
    let mut seed = DefaultHasher::new();
    emulation.kernel.instructions().hash(&mut seed);
    let algebra = Algebra::new(seed.finish());
    let buffers = emulation.symbol_buffers(&algebra);
    let attempt = Attempt { emulation, algebra: &algebra, buffers };
    let formulas = Formulas::of(emulation.oracle);
    let outcome = match formulas.as_ref().map(|it| Recipe::of(it.whole())) {
        Some(Ok(recipe)) => {
            attempt.against(&recipe, formulas.as_ref().and_then(Formulas::without_start), sample)
        }
        Some(Err(what)) => {
            Err(attempt.in_vain(&what, formulas.is_some_and(|it| it.whole().is_fused())))
        }
        None => Err(attempt.in_vain("one of its ops", true)),
    };
    outcome.map_err(|failure| Failure { constants: algebra.constants_met(), ..failure })
}

impl Attempt<'_> {
    /// For an op that has `what`, which the proof does not cover. A run still tells where the code
    /// leaves the proof behind, and which constants the data meets.
    fn in_vain(&self, what: &str, is_of_fused_op: bool) -> Failure {
        let is_cheap = self.emulation.launch.effort == Effort::Full
            || self.emulation.bytes_for_a_workgroup() <= MOST_BYTES_IN_VAIN;
        let in_code = is_cheap.then(|| self.results(Sample::First(1)).err()).flatten();
        let failure = in_code.filter(|it| it.at.is_some());
        let failure =
            failure.unwrap_or_else(|| Failure::because(format!("the proof does not cover {what}")));
        Failure { is_of_fused_op, lead: None, ..failure }
    }

    /// A kernel that is allowed to ignore its accumulator may compute `without_start` instead.
    fn against(
        &self,
        recipe: &Recipe<'_>,
        without_start: Option<&Formula>,
        sample: Sample,
    ) -> Result<u64, Failure> {
        let (outcome, all) = self.results(sample)?;
        let workgroups = self.check_places(outcome)?;
        let compare = |recipe: &Recipe<'_>| all.iter().try_for_each(|it| self.compare(recipe, it));
        let other = without_start.and_then(|formula| Recipe::of(formula).ok());
        if other.is_none_or(|other| compare(&other).is_err()) {
            compare(recipe)?;
        }
        match recipe.is_safe() {
            true => Ok(workgroups),
            false => {
                Err(Failure::because("its reduction is too long for a proof to be sure enough"))
            }
        }
    }

    /// None of the terms is lost.
    fn results(&self, sample: Sample) -> Result<(Outcome<Cell>, Vec<Results>), Failure> {
        let Self { emulation, algebra, .. } = *self;
        let buffers = Vec::from_iter(self.buffers.iter().map(|it| it as &dyn Buffer<Cell>));
        let last = std::cell::Cell::new(0);
        let run = |numbers: &[u64]| {
            let outcome = emulation.run_on_symbols(&buffers, numbers, algebra);
            last.set(numbers[outcome.workgroups.len().min(numbers.len() - 1)]);
            outcome
        };
        let outcome = emulation.run_sample(sample, run);
        match (&outcome.stop, outcome.faults.first()) {
            (Some(Stop::Lost(loss)), _) => return Err(Failure::of_loss(*loss, None, last.get())),
            (_, Some(fault)) => {
                return Err(Failure {
                    at: Some(fault.at.place),
                    ..Failure::because(&fault.message)
                });
            }
            (Some(Stop::Asked), _) => return Err(Failure::out_of_time()),
            (Some(Stop::Unmodelled(what)), _) => return Err(Failure::because(what.clone())),
            (Some(Stop::OutOfMemory | Stop::Fault), _) => {
                return Err(Failure::because("it needs too much memory"));
            }
            (None, None) => {}
        }
        let mut all = Vec::new();
        for Workgroup { id, written } in &outcome.workgroups {
            for runs in written.chunk_by(|a, b| a.buffer == b.buffer) {
                all.push(self.read(workgroup_number(*id, emulation.grid), runs)?);
            }
        }
        Ok((outcome, all))
    }

    /// `runs` are of one buffer, in order.
    fn read(&self, workgroup: u64, runs: &[Written<Cell>]) -> Result<Results, Failure> {
        let buffer = runs[0].buffer;
        let tensor = &self.emulation.tensors[buffer];
        let size = tensor.element_bytes();
        let count = runs.iter().map(|run| run.bytes.len() / size).sum();
        let mut results = Results {
            workgroup,
            buffer,
            positions: Vec::with_capacity(count),
            terms: Vec::with_capacity(count),
            stores: Vec::with_capacity(count),
        };
        for run in runs {
            if !run.offset.is_multiple_of(size as u64) || !run.bytes.len().is_multiple_of(size) {
                return Err(Failure {
                    at: Some(run.place),
                    ..Failure::because("stores a part of an element")
                });
            }
            for (cells, position) in run.bytes.chunks(size).zip(run.offset / size as u64..) {
                let term = self.algebra.read(cells, tensor.format);
                if let Some(loss) = term.loss() {
                    return Err(Failure::of_loss(loss, Some(run.place), workgroup));
                }
                results.positions.push(position);
                results.terms.push(term);
                results.stores.push(run.place);
            }
        }
        Ok(results)
    }

    /// Each workgroup must have written all of its share, and nothing else. Gives how many there are.
    fn check_places(&self, outcome: Outcome<Cell>) -> Result<u64, Failure> {
        let run = self.emulation.parts_of(outcome.into_outline(), None);
        let is_right = |part: &crate::parts::Part<'_>| {
            part.stored.compare(&Wanted::default()).differences.is_empty()
        };
        match run.verdict.undecided {
            Some(why) => Err(Failure::because(why)),
            None if run.verdict.differences.is_empty() && run.parts.iter().all(is_right) => {
                Ok(run.verdict.workgroups_run)
            }
            None => Err(Failure::because("it does not write just the elements of its share")),
        }
    }

    fn compare(&self, recipe: &Recipe<'_>, results: &Results) -> Result<(), Failure> {
        let Self { emulation, algebra, ref buffers } = *self;
        let Results { workgroup, buffer, ref positions, ref terms, ref stores } = *results;
        let expected =
            Expected { recipe, algebra, buffers, should_stop: &|| emulation.should_stop() };
        let Some(wanted) = expected.stored(buffer, positions) else {
            return Err(if emulation.should_stop() {
                Failure::out_of_time()
            } else {
                Failure::because("its op reads what it has not set")
            });
        };
        let Some(first) = (0..terms.len()).find(|it| !algebra.is_as_good(terms[*it], wanted[*it]))
        else {
            return Ok(());
        };
        if wanted[first].loss().is_some() {
            return Err(Failure::because("the proof cannot follow its op"));
        }
        let indices = emulation.tensors[buffer].indices(positions[first]);
        let left_out = self.left_out(
            recipe.formula,
            (buffer, positions[first]),
            [terms[first], wanted[first]],
        );
        Err(Failure {
            at: Some(stores[first]),
            lead: Some(Lead { workgroup, left_out, may_leak_nans: false }),
            ..Failure::because(format!(
                "stores another expression than the op's at {indices:?} of operand {buffer}"
            ))
        })
    }

    /// An input that is a member of the `wanted` maximum or minimum of an element, and not of the one that it `got`.
    fn left_out(
        &self,
        formula: &Formula,
        element: (usize, u64),
        [got, wanted]: [Term; 2],
    ) -> Option<(usize, u64)> {
        let algebra = self.algebra;
        let [got, wanted] = [got, wanted].map(|term| algebra.members(term));
        let format = self.emulation.tensors[element.0].format;
        let is_left_out = |input: &Term| {
            let member = algebra.convert(*input, format);
            wanted.binary_search(&member).is_ok() && got.binary_search(&member).is_err()
        };
        let plan =
            Plan::of(formula, &self.emulation.launch.constants).filter(|_| wanted.len() > 1)?;
        let lines = plan.lines(self.buffers.len(), [element].into_iter(), MOST_MEMBERS)?;
        lines.iter().enumerate().find_map(|(buffer, lines)| {
            let line = lines.iter().next()?;
            let column =
                algebra.inputs(&self.buffers[buffer], line).iter().position(is_left_out)?;
            Some((buffer, line[column]))
        })
    }
}
