//! The rounds of inputs that a case is run on. Each shows faults that the others hide.
//!
//! A kind of input that fills whole buffers goes in [`Rounds::ordinary`]. One that fills a row, such
//! as a row of NaNs, is a [`Motif`].

use super::domain::Domain;
use super::exact::Precision;
use super::motifs::Motif;
use super::operands::Operands;
use super::peaks::{RunnerUp, Sweep};
use super::seeded::{Numbers, Seeded, Signs, Sizes};
use crate::emulation::Emulation;
use crate::evaluate::Lines;
use crate::formats::{format_of, is_integer};
use crate::kernel_facts::KernelFacts;
use crate::tensor::Tensor;
use ukembed_emulate::{Buffer, Format};
use ukembed_probes::dispatch::Arithmetic;
use ukembed_probes::oracle::{Oracle, ProductOracle};
use ukembed_probes::product::Product;

/// Above any ordinary number, and within each type that has a maximum.
const PEAK: f64 = 16.0;

/// The contents of all buffers.
pub(crate) enum Round<'a> {
    Exact {
        operands: Operands<'a>,
        oracle: &'a ProductOracle,
    },
    Seeded(Vec<Seeded>),
    /// `motifs` has for each buffer that of each line, unless it holds ordinary numbers.
    Extreme {
        buffers: Vec<Seeded>,
        motifs: Vec<Vec<Motif>>,
    },
}

impl Round<'_> {
    /// Calls `then` with the buffers, in the order of the launch.
    pub(crate) fn with_buffers<T>(&self, then: impl FnOnce(&[&dyn Buffer]) -> T) -> T {
        match self {
            Self::Exact { operands, oracle } => {
                let by_operand = operands.buffers();
                let mut buffers = vec![&by_operand[0] as &dyn Buffer; by_operand.len()];
                for (operand, position) in by_operand.iter().zip(&oracle.bindings) {
                    buffers[*position] = operand;
                }
                then(&buffers)
            }
            Self::Seeded(buffers) | Self::Extreme { buffers, .. } => {
                then(&Vec::from_iter(buffers.iter().map(|it| it as &dyn Buffer)))
            }
        }
    }
}

/// The kinds of ordinary numbers in one round.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Seeding {
    /// Those of the largest buffer, which is most often the one that is reduced.
    pub largest: Numbers,
    others: Numbers,
}

impl Seeding {
    pub(crate) fn of(sizes: Sizes, signs: Signs) -> Self {
        Self { largest: Numbers(sizes, signs), others: Numbers(sizes, signs) }
    }
}

pub(crate) struct Rounds<'a> {
    tensors: &'a [Tensor],
    domains: Vec<Domain>,
    pub facts: &'a KernelFacts,
    pub arithmetic: &'a Arithmetic,
    /// For a product whose sums can be exact on the inputs that its kernel takes.
    product: Option<(Product<Format>, &'a ProductOracle)>,
}

impl<'a> Rounds<'a> {
    /// The error says why it can have none.
    pub(crate) fn of(emulation: &'a Emulation<'_>) -> Result<Self, String> {
        let Emulation { tensors, facts, oracle, .. } = emulation;
        let arithmetic = oracle.arithmetic().ok_or("it has no oracle")?;
        let mut domains = Vec::new();
        for Tensor { format, .. } in tensors {
            let holds_indices = arithmetic.gathers && matches!(format, Format::Int(32 | 64));
            let Some(range) = facts.range.filter(|_| !holds_indices) else {
                domains.push(Domain::whole(*format));
                continue;
            };
            let why = || format!("one of its types has no number {range}, as `[inputs]` asks");
            domains.push(Domain::within(*format, range).ok_or_else(why)?);
        }
        let product = match oracle {
            Oracle::Product(oracle) if facts.range.is_none() => exact_product(oracle),
            _ => None,
        };
        Ok(Self { tensors, domains, facts, arithmetic, product })
    }

    /// The first that it is run on.
    pub(crate) fn first(&self) -> Round<'_> {
        self.exact(Precision::Full)
            .unwrap_or_else(|| Round::Seeded(self.seeded(self.ordinary()[0])))
    }

    /// For a product. One exact round shows all that ordinary numbers can.
    pub(crate) fn exact(&self, precision: Precision) -> Option<Round<'_>> {
        let (product, oracle) = self.product.as_ref()?;
        Some(Round::Exact { operands: Operands::new(product, precision).ok()?, oracle })
    }

    /// For any other op. One of these must decide it.
    pub(crate) fn ordinary(&self) -> Vec<Seeding> {
        use Signs::{Both, Negative, Positive};
        let arithmetic = self.arithmetic;
        let mut all = Vec::new();
        if arithmetic.has_narrow_sums() {
            all.extend([Sizes::Units, Sizes::Sparse].map(|sizes| Seeding::of(sizes, Both)));
        }
        let sizes = if arithmetic.finds_extremes { Sizes::Tapering } else { Sizes::Coarse };
        // An op such as a root makes NaNs of negative numbers.
        all.extend([Both, Positive].map(|signs| Seeding::of(sizes, signs)));
        all.push(Seeding::of(Sizes::Fine, Both));
        if self.tensors.iter().all(|tensor| is_integer(tensor.format)) {
            all.push(Seeding::of(Sizes::Large, Positive));
        }
        if arithmetic.finds_extremes {
            // A maximum may start from 0, or from its own first element and not the given start.
            for (largest, others) in
                [(Negative, Negative), (Negative, Positive), (Positive, Negative)]
            {
                let [largest, others] = [largest, others].map(|signs| Numbers(Sizes::Fine, signs));
                all.push(Seeding { largest, others });
            }
        }
        all
    }

    pub(crate) fn seeded(&self, seeding: Seeding) -> Vec<Seeded> {
        let largest = self.tensors.iter().map(Tensor::elements).max();
        let mut buffers = Vec::new();
        for (position, (tensor, domain)) in self.tensors.iter().zip(&self.domains).enumerate() {
            let numbers = match tensor.format {
                Format::Int(32 | 64) if self.arithmetic.gathers => {
                    Numbers(Sizes::Indices, Signs::Positive)
                }
                _ if Some(tensor.elements()) == largest => seeding.largest,
                _ => seeding.others,
            };
            buffers.push(Seeded::new(*domain, tensor.elements(), numbers, position as u64));
        }
        buffers
    }

    /// The buffer with the longest lines, and a sweep over those. `None` for an op that needs none.
    pub(crate) fn sweep<'l>(
        &self,
        lines: &'l [Lines],
        signs: Signs,
        is_sum: bool,
    ) -> Option<(usize, Sweep<'l>)> {
        let buffer = longest(lines).filter(|it| self.domains[*it].format != Format::F8E8M0)?;
        let sweep =
            Sweep::new(&lines[buffer], self.domains[buffer], signs, is_sum, &self.facts.indices);
        Some((buffer, sweep))
    }

    /// Those of a sweep, on `background`. With `has_ties`, the first have a runner-up beside each peak.
    pub(crate) fn with_peaks<'s>(
        background: Vec<Seeded>,
        (buffer, sweep): &'s (usize, Sweep<'_>),
        rounds: usize,
        has_ties: bool,
    ) -> impl Iterator<Item = Round<'a>> + 's {
        let ties = [RunnerUp::Close, RunnerUp::Equal].into_iter().filter(move |_| has_ties);
        let all = ties.map(|it| (0, it)).chain((0..rounds).map(|round| (round, RunnerUp::None)));
        all.map(move |(round, runner_up)| {
            let mut buffers = background.clone();
            buffers[*buffer] =
                background[*buffer].with(sweep.planted(round, runner_up).into_iter());
            Round::Seeded(buffers)
        })
    }

    /// Two in which one element stands out: as the greatest, and as the least.
    pub(crate) fn with_one_peak(
        &self,
        background: Seeding,
        (buffer, position): (usize, u64),
    ) -> [Round<'a>; 2] {
        let domain = self.domains[buffer];
        [PEAK, -PEAK].map(|peak| {
            let mut buffers = self.seeded(background);
            buffers[buffer] = buffers[buffer].with([(position, domain.fitted(peak))].into_iter());
            Round::Seeded(buffers)
        })
    }

    /// Over the whole range of each buffer's type. `constants` are those of the op. With `isolates_nans`,
    /// some more rounds tell a NaN in any one line from one in any other.
    pub(crate) fn extreme(
        &self,
        background: Vec<Seeded>,
        lines: &[Lines],
        constants: &[f64],
        isolates_nans: bool,
    ) -> impl Iterator<Item = Round<'a>> {
        let constants = [constants, &self.facts.constants].concat();
        let of_buffer = |(lines, domain): (&Lines, &Domain)| match lines.count() {
            0 => Vec::new(),
            _ => Motif::all(*domain, lines.length, &constants),
        };
        let choices = Vec::from_iter(lines.iter().zip(&self.domains).map(of_buffer));
        let mut dealt = self.deal(lines, &choices);
        if isolates_nans {
            dealt.extend(self.deal_nans(lines));
        }
        dealt.into_iter().zip(0..).map(move |(motifs, round)| {
            let mut buffers = Vec::new();
            for (buffer, motifs) in motifs.iter().enumerate() {
                let seed = (round * background.len() + buffer) as u64;
                let numbers = planted(self.domains[buffer], &lines[buffer], motifs, seed);
                buffers.push(background[buffer].with(numbers));
            }
            Round::Extreme { buffers, motifs }
        })
    }

    /// What an extreme round has in the lines that one result is made of, which are `own`.
    pub(crate) fn describe(
        &self,
        round: &Round<'_>,
        lines: &[Lines],
        own: &[Lines],
    ) -> Vec<String> {
        let Round::Extreme { motifs, .. } = round else { return Vec::new() };
        let of_buffer = |(buffer, own): (usize, &Lines)| {
            let first = own.iter().next()?;
            let motif = motifs[buffer].get(lines[buffer].iter().position(|line| line == first)?)?;
            let what = motif.describe(self.domains[buffer].format);
            let (noun, verb) =
                if own.length == 1 { ("element", "is") } else { ("elements", "are") };
            Some(format!("its {noun} of operand {buffer} {verb} {what}"))
        };
        own.iter().enumerate().filter_map(of_buffer).collect()
    }

    /// In each round, the lines of one buffer whose numbers have a certain bit are all NaNs.
    fn deal_nans(&self, lines: &[Lines]) -> Vec<Vec<Vec<Motif>>> {
        let mut rounds = Vec::new();
        for (buffer, (own, domain)) in lines.iter().zip(&self.domains).enumerate() {
            let Some(nan) = domain.admitted(f64::NAN).filter(|_| own.count() > 0) else { continue };
            let motifs = [Motif::All(nan), Motif::Band(0.5, Signs::Both)];
            for (bit, side) in (0..=own.count().ilog2()).flat_map(|bit| [(bit, 0), (bit, 1)]) {
                let mut round = vec![Vec::new(); lines.len()];
                round[buffer] =
                    (0..own.count()).map(|line| motifs[line >> bit & 1 ^ side]).collect();
                rounds.push(round);
            }
        }
        rounds
    }

    /// For each round, for each buffer, the motif of each line.
    fn deal(&self, lines: &[Lines], choices: &[Vec<Motif>]) -> Vec<Vec<Vec<Motif>>> {
        let in_turn = |buffer: usize, first: usize| {
            let all = choices[buffer].iter().copied().cycle();
            Vec::from_iter(all.skip(first).take(lines[buffer].count()))
        };
        let firsts =
            |buffer: usize| (0..choices[buffer].len()).step_by(lines[buffer].count().max(1));
        let mut rounds = Vec::new();
        // Each buffer by itself, among ordinary numbers.
        for buffer in 0..lines.len() {
            for first in firsts(buffer) {
                let mut round = vec![Vec::new(); lines.len()];
                round[buffer] = in_turn(buffer, first);
                rounds.push(round);
            }
        }
        if choices.iter().filter(|it| !it.is_empty()).count() < 2 {
            return rounds;
        }
        // All at once. Each time through the motifs, those of two buffers make other pairs.
        let paired = |(buffer, of): (usize, &Vec<Motif>)| {
            let motif = |line: usize| of[(line + line / of.len() * buffer) % of.len()];
            (0..lines[buffer].count()).map(motif).collect()
        };
        rounds.push(choices.iter().enumerate().map(paired).collect());
        // A reduction may start from what leaves any element as it is.
        let Some(reduced) = longest(lines).filter(|_| self.arithmetic.needs_sweep()) else {
            return rounds;
        };
        for start in [f64::NEG_INFINITY, f64::INFINITY, 0.0, f64::NAN] {
            let all = |(domain, lines): (&Domain, &Lines)| match domain.admitted(start) {
                Some(start) => vec![Motif::All(start); lines.count()],
                None => Vec::new(),
            };
            for first in firsts(reduced) {
                let mut round = Vec::from_iter(self.domains.iter().zip(lines).map(all));
                round[reduced] = in_turn(reduced, first);
                rounds.push(round);
            }
        }
        rounds
    }
}

/// The buffer with the longest lines, unless none has any of two elements.
fn longest(lines: &[Lines]) -> Option<usize> {
    let buffers = (0..lines.len()).rev().filter(|buffer| lines[*buffer].length > 1);
    buffers.max_by_key(|buffer| lines[*buffer].length)
}

fn planted(
    domain: Domain,
    lines: &Lines,
    motifs: &[Motif],
    seed: u64,
) -> impl Iterator<Item = (u64, f64)> {
    lines.iter().zip(motifs).zip(seed << 24..).flat_map(move |((line, motif), seed)| {
        let number = move |column| motif.number(domain, line.len(), column, seed);
        line.iter().enumerate().filter_map(move |(column, at)| Some((*at, number(column)?)))
    })
}

fn exact_product(oracle: &ProductOracle) -> Option<(Product<Format>, &ProductOracle)> {
    let product = oracle.product.with_types(format_of).ok()?;
    Operands::new(&product, Precision::Full).ok()?;
    Some((product, oracle))
}
