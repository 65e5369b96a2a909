//! Numbers for a product, whose sums are exact in any order.
//!
//! Each is a whole number of its operand's unit, and follows from
//! its position, so that no operand is ever held whole.
//!
//! | Inputs | Show a kernel that |
//! |---|---|
//! | Mantissas as long as the accumulator has room for | Rounds an input to a narrower type |
//! | Sums that fill the accumulator's mantissa | Sums in f16, bf16 or i16 |
//! | Halves, and magnitudes outside the range of f16 | Goes through integers or f16 |
//! | -0, one element in 32 | Takes one 8-bit format for another, in which those bits are a NaN |
//! | Scales of 1, 2 and 4 | Mixes up the scales of a scaled matmul |
//!
//! A fused bias leaves room for itself in the sum. Before a `truncf`, sums stay within the narrow
//! type's range and have more bits than it holds, so each must be rounded to the nearest.

use super::random::random;
use crate::formats::largest;
use ukembed_emulate::{Format, Unmodelled};
use ukembed_probes::product::{Epilogue, INPUTS, Product};

/// One element in this many is -0.
const NEGATIVE_ZEROS: u64 = 32;
/// One line in this many is heavy.
const HEAVY_LINES: u64 = 4;
/// Scales are 1, 2 or 4.
const SCALE_BITS: u32 = 2;
/// An accumulator with fewer bits has none to spare for fractions.
const ROOMY: u32 = 20;
/// Where every format has the range of f32, one input is this much larger and the other this much
/// smaller, which takes both out of the range of f16.
const SPREAD: f64 = (1 << 20) as f64;
/// bf16, the narrowest type that a kernel might sum in, holds every whole number up to this.
const SMALL_SUM: u64 = 256;
/// A sum of terms with random signs stays within this many standard deviations.
const DEVIATIONS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// As many bits as the types allow while every sum stays exact in the accumulator's.
    Full,
    /// From -3 to 3, with small sums: exact also for a kernel that rounds to narrower types.
    Small,
}

/// Where an element of an input stands in the matmul.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub position: u64,
    /// The position of the first element that goes into the same sums.
    pub line: u64,
    /// Its place along the reduction. Elements that are multiplied together have the same.
    pub step: u64,
}

/// How many bits the magnitudes of the two inputs have. With 0, a magnitude is 1.
type Widths = [u32; 2];

pub(crate) struct Values {
    precisions: [u32; 2],
    units: [f64; 2],
    /// The greatest magnitude that each input's format holds, in units.
    largest: [u64; 2],
    /// For the steps at which the first input is the wider, and for the others.
    widths: [Widths; 2],
    /// The like for one step each, which gets a large share of the accumulator's bits. No other
    /// could show a long mantissa where the accumulator's is no longer than the inputs'.
    peaks: [(u64, Widths); 2],
    /// One in this many steps of the first input is not zero, and each line starts at another.
    period: u64,
    accumulator_bits: u32,
    /// Whether some lines hold only large positive numbers, whose sums grow as fast as any can.
    has_heavy_lines: bool,
}

impl Values {
    /// `steps` is the length of the reduction, and each step goes `repeats` times into a sum.
    pub(crate) fn new(
        product: &Product<Format>,
        kind: Precision,
        steps: u64,
        repeats: u64,
    ) -> Result<Self, Unmodelled> {
        let formats = INPUTS.map(|input| product.types[input]);
        let accumulator = product.types[product.accumulator()];
        let units = if kind == Precision::Full { units(formats, accumulator) } else { [1.0; 2] };
        let precision = bits_of_a_sum(product, units[0] * units[1]);
        let accumulator_bits = match kind {
            Precision::Full => precision.saturating_sub(2),
            Precision::Small => 2,
        };
        let start = product.start.map(|start| start.abs() / (units[0] * units[1]));
        let most_given = (1u64 << accumulator_bits) as f64;
        let bias = if product.bias_strides().is_some() { most_given } else { 0.0 };
        let start = start.unwrap_or(most_given) + bias;
        let scales = if product.is_scaled() { 1 << (2 * SCALE_BITS) } else { 1 };
        // What the magnitudes of a sum's products may add up to, before scales and repeats.
        let room = (1u64 << precision).saturating_sub(start as u64) / scales / repeats;
        if start.fract() != 0.0 || room < 3 {
            return Err(Unmodelled("a sum that the accumulator's type cannot hold exactly".into()));
        }
        let mut values = Self {
            precisions: formats.map(Format::precision),
            units,
            largest: INPUTS.map(|input| (largest(formats[input]) / units[input]) as u64),
            widths: [[0; 2]; 2],
            peaks: [(u64::MAX, [0; 2]); 2],
            period: 1,
            accumulator_bits,
            has_heavy_lines: kind == Precision::Full,
        };
        match kind {
            Precision::Full => values.share_out(room, steps),
            Precision::Small => values.keep_small(room.min(SMALL_SUM / scales), steps),
        }
        Ok(values)
    }

    /// Each peak gets a third of `room`, and all the other steps share the last.
    fn share_out(&mut self, room: u64, steps: u64) {
        let third = room / 3;
        self.period = steps.div_ceil(third);
        let product_bits = (third / steps.div_ceil(self.period)).ilog2();
        self.widths = INPUTS.map(|wider| self.split(product_bits, wider));
        self.peaks = [(0, self.split(third.ilog2(), 0)), (steps - 1, self.split(third.ilog2(), 1))];
    }

    /// The wider input gets its whole mantissa if `bits` allows, and at least half of them.
    fn split(&self, bits: u32, wider: usize) -> Widths {
        let most = self.largest.map(|largest| largest.ilog2() + 1);
        let wanted = self.precisions[wider].max(bits.div_ceil(2));
        let mut widths = [0; 2];
        widths[wider] = wanted.min(bits).min(most[wider]);
        widths[1 - wider] = (bits - widths[wider]).min(most[1 - wider]);
        widths
    }

    /// Counts on the random signs, so that even a long reduction needs few zeros.
    fn keep_small(&mut self, limit: u64, steps: u64) {
        let variance = (limit / DEVIATIONS).pow(2).max(1);
        // The mean square of a product, rounded up, for each choice of widths.
        let choices = [(25, [2, 2]), (5, [2, 0])];
        let fitting = choices.into_iter().find(|(square, _)| square * steps <= variance);
        let [wide, narrow] = fitting.map_or([0, 0], |(_, widths)| widths);
        self.widths = [[wide, narrow], [narrow, wide]];
        self.period = steps.div_ceil(variance);
    }

    #[inline]
    pub(crate) fn input(&self, input: usize, spot: Spot) -> f64 {
        if self.period > 1 && input == 0 && !self.is_kept(spot) {
            return 0.0;
        }
        let widths = match self.peaks {
            [(step, widths), _] | [_, (step, widths)] if step == spot.step => widths,
            _ => self.widths[(spot.step.count_ones() % 2) as usize],
        };
        let random = random(input, spot.position);
        if self.has_heavy_lines && is_heavy(spot.line) {
            // Its length is full, and its first bits are set.
            let random = random & !64 | 7 << 61;
            let magnitude = magnitude(random, widths[input], self.precisions[input]);
            return magnitude.min(self.largest[input]).cast_signed() as f64 * self.units[input];
        }
        let magnitude = magnitude(random, widths[input], self.precisions[input]);
        signed(random, magnitude.min(self.largest[input])) * self.units[input]
    }

    fn is_kept(&self, spot: Spot) -> bool {
        (spot.step + (random(0, spot.line) >> 32)).is_multiple_of(self.period)
    }

    pub(crate) fn scale(&self, operand: usize, position: u64) -> f64 {
        f64::from(1 << (random(operand, position) % u64::from(SCALE_BITS + 1)))
    }

    #[inline]
    pub(crate) fn accumulator(&self, operand: usize, position: u64) -> f64 {
        let random = random(operand, position);
        let magnitude = magnitude(random, self.accumulator_bits, self.accumulator_bits);
        signed(random, magnitude) * self.units[0] * self.units[1]
    }
}

/// As many as the accumulator holds exactly, but no more than leave a truncated sum finite.
fn bits_of_a_sum(product: &Product<Format>, unit: f64) -> u32 {
    let exact = product.types[product.accumulator()].precision().min(f64::MANTISSA_DIGITS);
    match product.epilogue {
        Some(Epilogue::Truncation(format)) if !matches!(format, Format::Int(_)) => {
            exact.min(((largest(format) / unit) as u64).ilog2())
        }
        _ => exact,
    }
}

/// Halves show a kernel that goes through whole numbers.
fn units(formats: [Format; 2], accumulator: Format) -> [f64; 2] {
    let all = [formats[0], formats[1], accumulator];
    if accumulator.precision() < ROOMY || all.iter().any(|format| matches!(format, Format::Int(_)))
    {
        [1.0, 1.0]
    } else if all.iter().all(|format| matches!(format, Format::Bf16 | Format::F32 | Format::F64)) {
        [0.5 * SPREAD, 0.5 / SPREAD]
    } else {
        [0.5, 0.5]
    }
}

#[inline]
fn is_heavy(line: u64) -> bool {
    line.wrapping_mul(0x9e37_79b9_7f4a_7c15) < u64::MAX / HEAVY_LINES
}

/// From 1 to below `2^width`, with no more than `precision` bits from its first 1 to its last. Half
/// are of the full width, and the others are shorter, so that a sum has bits at every place.
#[inline]
fn magnitude(random: u64, width: u32, precision: u32) -> u64 {
    let shorter_by = (((random >> 7 & 63) * u64::from(width)) >> 6) as u32;
    let length = if random & 64 == 0 { width } else { width - shorter_by }.max(1);
    let bits = (random | 1 << 63) >> (64 - length);
    let excess = length.saturating_sub(precision.max(1));
    bits >> excess << excess
}

#[inline]
fn signed(random: u64, magnitude: u64) -> f64 {
    let is_zero = (random >> 1).is_multiple_of(NEGATIVE_ZEROS);
    let magnitude = if is_zero { 0.0 } else { magnitude.cast_signed() as f64 };
    if is_zero || random & 1 == 1 { -magnitude } else { magnitude }
}
