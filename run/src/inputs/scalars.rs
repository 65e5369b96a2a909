//! The values that a dispatch's scalar arguments are given.

use super::domain::Domain;
use super::motifs::Motif;
use super::random::random;
use crate::formats::{bits_of, format_of, is_integer, scalar_format_of, shown};
use ukembed_catalog::InputRange;
use ukembed_emulate::Format;
use ukembed_model::Extent;
use ukembed_probes::launch::{Launch, Scalar};

/// They differ in size and in sign from the values that a launch starts with.
const ORDINARY_FLOATS: [f64; 2] = [3.0, -1.25];
const ORDINARY_INTEGERS: [f64; 3] = [6.0, 259.0, -2.0];
/// IREE may compute an index in 32 bits.
const INDICES: InputRange = InputRange { min: 0.0, max: i32::MAX as f64 };
/// In so many variants, all scalars have seeded values at once.
const SEEDED_VARIANTS: u64 = 32;

/// A launch whose scalars have other values.
pub(crate) struct Variant {
    pub launch: Launch,
    /// What a finding says of them.
    pub notes: Vec<String>,
    /// Code often leaves out work for a factor of zero.
    pub has_zero: bool,
}

pub(crate) struct Scalars<'a> {
    launch: &'a Launch,
    all: Vec<Argument<'a>>,
}

/// A scalar, and the values that its kernel takes. Values are kept as their bits.
struct Argument<'a> {
    scalar: &'a Scalar,
    domain: Domain,
}

impl<'a> Scalars<'a> {
    /// `None` if the range has no value for one of them.
    pub(crate) fn of(launch: &'a Launch, range: Option<InputRange>) -> Option<Self> {
        let all = launch.scalars.iter().map(|scalar| Argument::of(scalar, range));
        Some(Self { launch, all: all.collect::<Option<_>>()? })
    }

    /// The launch, with each scalar at a value that its kernel takes. If it can be, that is not zero,
    /// which hides a product and cannot be divided by.
    pub(crate) fn ordinary(&self) -> Option<Launch> {
        let mut launch = self.launch.clone();
        for argument in &self.all {
            let given = argument.read(self.launch);
            let wishes = [given, -given].into_iter().chain(ORDINARY_INTEGERS).chain([1.0, -1.0]);
            let values = argument.near(wishes.chain(argument.domain.ends()));
            argument.write(*values.iter().find(|it| **it != 0).or(values.first())?, &mut launch);
        }
        Some(launch)
    }

    /// For a reference that does not tell what is undefined: a few values, each scalar in turn.
    pub(crate) fn few_variants(&self, may_be_shifted_by: bool) -> Vec<Variant> {
        let values_of = |argument: &Argument<'_>| {
            let wishes = match argument.domain.format {
                Format::Int(1) => return vec![0],
                Format::Int(_) if may_be_shifted_by => &ORDINARY_INTEGERS[..1],
                Format::Int(_) => &ORDINARY_INTEGERS,
                _ => &ORDINARY_FLOATS,
            };
            let mut values = argument.near(wishes.iter().copied());
            values.retain(|it| *it != 0);
            values
        };
        self.each_in_turn(&Vec::from_iter(self.all.iter().map(values_of)))
    }

    /// Each in turn goes over its range, and then all do at once. `constants` are those of the op and
    /// of the kernel.
    pub(crate) fn variants(&self, constants: &[f64]) -> Vec<Variant> {
        let values = Vec::from_iter(self.all.iter().map(|it| it.extreme(constants)));
        let mut variants = self.each_in_turn(&values);
        for round in (0..SEEDED_VARIANTS).filter(|_| self.all.len() > 1) {
            let seeded = |(position, values): (usize, &Vec<u64>)| {
                let choice = random(position, round) as usize % values.len().max(1);
                Some((position, *values.get(choice)?))
            };
            variants.push(self.with(values.iter().enumerate().filter_map(seeded)));
        }
        variants
    }

    fn each_in_turn(&self, values: &[Vec<u64>]) -> Vec<Variant> {
        let mut variants = Vec::new();
        for (position, values) in values.iter().enumerate() {
            variants.extend(values.iter().map(|bits| self.with([(position, *bits)].into_iter())));
        }
        variants
    }

    /// `changes` are the position of a scalar and its bits.
    fn with(&self, changes: impl Iterator<Item = (usize, u64)>) -> Variant {
        let mut variant =
            Variant { launch: self.launch.clone(), notes: Vec::new(), has_zero: false };
        for (position, bits) in changes {
            let Argument { scalar, domain } = &self.all[position];
            self.all[position].write(bits, &mut variant.launch);
            let shown = shown(domain.format, domain.format.decode(bits));
            variant
                .notes
                .push(format!("its scalar argument {position}, an {}, is {shown}", scalar.element));
            variant.has_zero = bits == 0 && variant.notes.len() == 1;
        }
        variant
    }
}

impl<'a> Argument<'a> {
    fn of(scalar: &'a Scalar, range: Option<InputRange>) -> Option<Self> {
        let format = scalar_format_of(&scalar.element)?;
        let range = match scalar.element.name() {
            "i1" => None,
            "index" => Some(range.map_or(INDICES, |it| InputRange {
                min: it.min.max(0.0),
                max: it.max.min(INDICES.max),
            })),
            _ => range,
        };
        let domain = range.map_or(Some(Domain::whole(format)), |it| Domain::within(format, it))?;
        Some(Self { scalar, domain })
    }

    fn extreme(&self, constants: &[f64]) -> Vec<u64> {
        let domain = self.domain;
        if domain.format == Format::Int(1) {
            return vec![0, 1];
        }
        let motifs = Motif::all(domain, 1, constants).into_iter().zip(0..);
        let numbers = motifs.filter_map(|(motif, seed)| motif.number(domain, 1, 0, seed));
        let ends = self.scalar.bounds.iter().flat_map(|it| [it.min, it.max]).flatten();
        self.near(numbers.chain(ends.map(|it| it as f64)))
    }

    /// For each wish, a value near it that both the range and the program allow. Each comes once.
    fn near(&self, wishes: impl Iterator<Item = f64>) -> Vec<u64> {
        let format = self.domain.format;
        let mut values = Vec::new();
        for wish in wishes {
            let Some(number) = self.domain.admitted(self.domain.clamped(wish)) else { continue };
            let bits = bits_of(format, number) & self.mask();
            let is_in_range = |bits: &u64| self.domain.admitted(format.decode(*bits)).is_some();
            let value =
                self.assumed(bits).into_iter().filter(|it| *it <= self.mask()).find(is_in_range);
            values.extend(value.filter(|it| !values.contains(it)));
        }
        values
    }

    /// These bits if some call may pass them, or else the nearest that one may, from above and below.
    fn assumed(&self, bits: u64) -> Vec<u64> {
        let (calls, number) = (&self.scalar.bounds, bits.cast_signed());
        if !is_integer(self.domain.format) || calls.iter().any(|call| call.admits(number)) {
            return vec![bits];
        }
        let around = |extent: Extent| {
            let below = Extent {
                max: Some(extent.max.map_or(number, |it| it.min(number))),
                ..extent.clone()
            };
            [extent.at_least(number), below.largest()]
                .into_iter()
                .flatten()
                .filter(move |it| extent.admits(*it))
        };
        calls
            .iter()
            .map(|call| Extent::from(*call))
            .flat_map(around)
            .map(i64::cast_unsigned)
            .collect()
    }

    fn read(&self, launch: &Launch) -> f64 {
        let words = launch.constants[self.scalar.word..].iter().take(self.words()).rev();
        let bits = words.fold(0, |bits, word| bits << 32 | u64::from(*word));
        self.domain.format.decode(bits & self.mask())
    }

    fn write(&self, bits: u64, launch: &mut Launch) {
        let words = launch.constants[self.scalar.word..].iter_mut().take(self.words());
        words.zip([bits as u32, (bits >> 32) as u32]).for_each(|(word, half)| *word = half);
    }

    /// The high word of an index stays as it is, if it has one.
    fn words(&self) -> usize {
        format_of(&self.scalar.element).map_or(1, |format| format.bits().div_ceil(32) as usize)
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.domain.format.bits())
    }
}
