//! The rounds of inputs that a case is run on. Each shows faults that the first one hides.
//!
//! To add a kind of input, give a case that needs it one more round in [`Rounds::further`]. A
//! product gets `exact` numbers, whatever its origin, and any other op gets `seeded` ones.

use super::exact::Precision;
use super::operands::Operands;
use super::peaks::{Peaks, RunnerUp, rounds_of_peaks};
use super::seeded::{Numbers, Seeded};
use crate::compare::Rounding;
use crate::emulation::Emulation;
use crate::tensor::{Tensor, format_of};
use ukembed_emulate::{Buffer, Format, Unmodelled};
use ukembed_probes::dispatch::TensorFunction;
use ukembed_probes::oracle::{Oracle, ProductOracle};
use ukembed_probes::product::Product;

/// The contents of all buffers, with what gives the right results for them.
pub(crate) enum Round<'a> {
    Exact { operands: Operands<'a>, oracle: &'a ProductOracle },
    Seeded { buffers: Vec<Seeded>, function: &'a TensorFunction },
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
            Self::Seeded { buffers, .. } => {
                then(&Vec::from_iter(buffers.iter().map(|it| it as &dyn Buffer)))
            }
        }
    }
}

/// The kinds of seeded numbers in one round.
#[derive(Clone, Copy)]
struct Seeding {
    /// Those of the largest buffer, which is most often the one that is reduced.
    largest: Numbers,
    others: Numbers,
    peaks: Option<Peaks>,
}

impl Seeding {
    fn of(numbers: Numbers) -> Self {
        Self { largest: numbers, others: numbers, peaks: None }
    }

    fn with_peaks(round: u64, runner_up: RunnerUp) -> Self {
        Self { peaks: Some(Peaks { round, runner_up }), ..Self::of(Numbers::Signed) }
    }
}

pub(crate) struct Rounds<'a> {
    basis: Basis<'a>,
    tensors: &'a [Tensor],
    has_integer_result: bool,
}

enum Basis<'a> {
    Product(Product<Format>, &'a ProductOracle),
    Function(&'a TensorFunction),
}

impl<'a> Rounds<'a> {
    pub(crate) fn of(emulation: &'a Emulation<'_>) -> Result<Self, Unmodelled> {
        let basis = match emulation.oracle {
            Oracle::Product(oracle) => match (exact_product(oracle), &oracle.otherwise) {
                (Err(_), Some(function)) => Basis::Function(function),
                (product, _) => Basis::Product(product?, oracle),
            },
            Oracle::CpuBackEnd(function) => Basis::Function(function),
            Oracle::Unknown(_) => return Err(Unmodelled("a case with no oracle".into())),
        };
        let mut results = emulation.launch.buffers.iter().filter(|buffer| buffer.is_written);
        let has_integer_result = results.any(|buffer| !buffer.element.is_float());
        Ok(Self { basis, tensors: &emulation.tensors, has_integer_result })
    }

    /// The one round that must be decided.
    pub(crate) fn first(&self) -> Result<Round<'_>, Unmodelled> {
        let function = match &self.basis {
            Basis::Product(product, oracle) => {
                return Ok(Round::Exact {
                    operands: Operands::new(product, Precision::Full)?,
                    oracle,
                });
            }
            Basis::Function(function) => function,
        };
        let seeding = if Rounding::of(&function.arithmetic, self.tensors).has_narrow_sums {
            Seeding::of(Numbers::Units)
        } else if self.rounding_may_choose(function) {
            Seeding::with_peaks(0, RunnerUp::None)
        } else {
            Seeding::of(Numbers::Signed)
        };
        Ok(self.seeded(function, seeding, 0))
    }

    /// Where the first round is wrong: small numbers tell a kernel that only rounds from one that
    /// is wrong, and read better.
    pub(crate) fn small(&self) -> Option<Round<'_>> {
        let Basis::Product(product, oracle) = &self.basis else { return None };
        Some(Round::Exact { operands: Operands::new(product, Precision::Small).ok()?, oracle })
    }

    /// In place of the first, for an op that makes NaNs of negative numbers.
    pub(crate) fn positive(&self) -> Option<Round<'_>> {
        let Basis::Function(function) = self.basis else { return None };
        Some(self.seeded(function, Seeding::of(Numbers::Positive), 0))
    }

    /// Up to `most_peaks` of them move a peak through each row.
    pub(crate) fn further(&self, most_peaks: u64) -> Box<dyn Iterator<Item = Round<'_>> + '_> {
        match self.basis {
            // One exact round shows all that its numbers can.
            Basis::Product(..) => Box::new(std::iter::empty()),
            Basis::Function(function) => {
                let numbered = self.further_seedings(function, most_peaks).into_iter().zip(1..);
                Box::new(numbered.map(|(seeding, number)| self.seeded(function, seeding, number)))
            }
        }
    }

    fn further_seedings(&self, function: &TensorFunction, most_peaks: u64) -> Vec<Seeding> {
        use Numbers::{Large, Negative, Positive, Sparse};
        let arithmetic = &function.arithmetic;
        if Rounding::of(arithmetic, self.tensors).has_narrow_sums {
            return vec![Seeding::of(Sparse)];
        }
        let mut rounds = Vec::new();
        let is_integer = |tensor: &Tensor| matches!(tensor.format, Format::Int(_));
        if arithmetic.floats.is_empty() && self.tensors.iter().all(is_integer) {
            rounds.push(Seeding::of(Large));
        }
        if arithmetic.finds_extremes && !self.rounding_may_choose(function) {
            // A maximum may start from 0, or from its own first element and not the given start.
            rounds.extend([Seeding::of(Negative), Seeding::of(Positive)]);
            for (largest, others) in [(Negative, Positive), (Positive, Negative)] {
                rounds.push(Seeding { largest, others, peaks: None });
            }
        }
        if arithmetic.finds_extremes && !arithmetic.rounds {
            rounds.extend([RunnerUp::Close, RunnerUp::Equal].map(|it| Seeding::with_peaks(0, it)));
        }
        if arithmetic.finds_extremes || arithmetic.reduces_one_input {
            let needed = self.largest().map_or(0, rounds_of_peaks);
            for number in 0..needed.min(most_peaks) {
                rounds.push(Seeding::with_peaks(number, RunnerUp::None));
            }
        }
        rounds
    }

    /// Between two close numbers, another way to round could then give another index.
    fn rounding_may_choose(&self, function: &TensorFunction) -> bool {
        function.arithmetic.finds_extremes && function.arithmetic.rounds && self.has_integer_result
    }

    fn largest(&self) -> Option<&Tensor> {
        self.tensors.iter().max_by_key(|tensor| tensor.elements())
    }

    /// `number` tells rounds apart.
    fn seeded(&self, function: &'a TensorFunction, seeding: Seeding, number: u64) -> Round<'a> {
        let buffer = |(position, tensor): (usize, &Tensor)| {
            let seed = number * self.tensors.len() as u64 + position as u64;
            if matches!(tensor.format, Format::Int(32 | 64)) && function.arithmetic.gathers {
                return Seeded::new(tensor, Numbers::Indices, seed);
            }
            let is_largest = self.largest().is_some_and(|largest| largest.sizes == tensor.sizes);
            let numbers = if is_largest { seeding.largest } else { seeding.others };
            let seeded = Seeded::new(tensor, numbers, seed);
            match seeding.peaks.filter(|_| is_largest) {
                Some(peaks) => seeded.with_peaks(peaks),
                None => seeded,
            }
        };
        Round::Seeded { buffers: self.tensors.iter().enumerate().map(buffer).collect(), function }
    }
}

/// The error says why its sums cannot be exact.
fn exact_product(oracle: &ProductOracle) -> Result<Product<Format>, Unmodelled> {
    let product = oracle.product.with_types(format_of)?;
    Operands::new(&product, Precision::Full)?;
    Ok(product)
}
