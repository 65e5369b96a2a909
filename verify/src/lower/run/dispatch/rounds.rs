//! The inputs that a dispatch is run on. Each round shows faults that the first one hides.

use ukembed_emulate::Format;
use ukembed_probes::alone::Arithmetic;
use ukembed_reference::dispatch::{Numbers, Peaks, RunnerUp, Seeded, Tensor};

#[derive(Clone, Copy)]
pub(super) struct Round {
    /// Those of the largest buffer, which is most often the one that is reduced.
    largest: Numbers,
    others: Numbers,
    peaks: Option<Peaks>,
}

pub(super) struct Rounds<'a> {
    pub arithmetic: &'a Arithmetic,
    pub tensors: &'a [Tensor],
    pub has_narrow_sums: bool,
    pub has_integer_result: bool,
}

impl Round {
    const fn of(numbers: Numbers) -> Self {
        Self { largest: numbers, others: numbers, peaks: None }
    }

    /// For an op that makes NaNs of negative numbers.
    pub(super) const POSITIVE: Self = Self::of(Numbers::Positive);

    fn with_peaks(round: u64, runner_up: RunnerUp) -> Self {
        Self { peaks: Some(Peaks { round, runner_up }), ..Self::of(Numbers::Signed) }
    }
}

impl Rounds<'_> {
    pub(super) fn first(&self) -> Round {
        if self.has_narrow_sums {
            Round::of(Numbers::Units)
        } else if self.rounding_may_choose() {
            Round::with_peaks(0, RunnerUp::None)
        } else {
            Round::of(Numbers::Signed)
        }
    }

    /// Up to `most_peaks` of them move a peak through each row.
    pub(super) fn further(&self, most_peaks: u64) -> Vec<Round> {
        use Numbers::{Large, Negative, Positive, Sparse};
        if self.has_narrow_sums {
            return vec![Round::of(Sparse)];
        }
        let (arithmetic, mut rounds) = (self.arithmetic, Vec::new());
        let is_integer = |tensor: &Tensor| matches!(tensor.format, Format::Int(_));
        if arithmetic.floats.is_empty() && self.tensors.iter().all(is_integer) {
            rounds.push(Round::of(Large));
        }
        if arithmetic.finds_extremes && !self.rounding_may_choose() {
            // A maximum may start from 0, or from its own first element and not the given start.
            rounds.extend([Round::of(Negative), Round::of(Positive)]);
            for (largest, others) in [(Negative, Positive), (Positive, Negative)] {
                rounds.push(Round { largest, others, peaks: None });
            }
        }
        if arithmetic.finds_extremes && !arithmetic.rounds {
            rounds.extend([RunnerUp::Close, RunnerUp::Equal].map(|it| Round::with_peaks(0, it)));
        }
        if arithmetic.finds_extremes || arithmetic.reduces_one_input {
            let needed = self.largest().map_or(0, |it| Seeded::rounds_of_peaks(&self.tensors[it]));
            let numbers = 0..needed.min(most_peaks);
            rounds.extend(numbers.map(|number| Round::with_peaks(number, RunnerUp::None)));
        }
        rounds
    }

    /// Between two close numbers, another way to round could then give another index.
    fn rounding_may_choose(&self) -> bool {
        self.arithmetic.finds_extremes && self.arithmetic.rounds && self.has_integer_result
    }

    fn largest(&self) -> Option<usize> {
        (0..self.tensors.len()).max_by_key(|position| self.tensors[*position].elements())
    }

    /// `number` tells rounds apart.
    pub(super) fn buffers(&self, round: Round, number: u64) -> Vec<Seeded> {
        let buffer = |(position, tensor): (usize, &Tensor)| {
            let seed = number * self.tensors.len() as u64 + position as u64;
            if matches!(tensor.format, Format::Int(32 | 64)) && self.arithmetic.gathers {
                return Seeded::new(tensor, Numbers::Indices, seed);
            }
            let is_largest =
                self.largest().is_some_and(|it| self.tensors[it].sizes == tensor.sizes);
            let seeded =
                Seeded::new(tensor, if is_largest { round.largest } else { round.others }, seed);
            match round.peaks.filter(|_| is_largest) {
                Some(peaks) => seeded.with_peaks(peaks),
                None => seeded,
            }
        };
        self.tensors.iter().enumerate().map(buffer).collect()
    }
}
