//! Numbers for an op of any kind.

use super::peaks::{Peaks, rounds_of_peaks};
use super::random::random;
use crate::tensor::Tensor;
use ukembed_emulate::{Buffer, Format};

/// A buffer repeats after this many elements, so that a large one costs no more than copying. It is
/// a prime, which no size or stride is likely to be a multiple of.
const PERIOD: u64 = 262_139;
/// One sparse number in so many is not zero.
const SPARSENESS: u64 = 64;

/// None is zero unless it says so. A term that is left out then always shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Floats from 1/4 to 1 with full mantissas, and integers from 1 to 15, with either sign.
    Signed,
    /// Their magnitudes, for an op such as a root.
    Positive,
    Negative,
    /// Positive integers up to 2^10, or in the upper half of a narrower type, to overflow what is too narrow.
    Large,
    /// 1 and -1, whose sums are exact also in a narrow type.
    Units,
    /// Zeros, with a 2 or a 3 of either sign now and then. Sums of their squares are exact too.
    Sparse,
    /// 0 and 1, which are within any tensor that they index.
    Indices,
}

pub struct Seeded {
    tensor: Tensor,
    /// The bytes that repeat.
    period: Vec<u8>,
    peaks: Option<Peaks>,
}

impl Seeded {
    /// `seed` tells buffers and rounds apart.
    pub fn new(tensor: &Tensor, numbers: Numbers, seed: u64) -> Self {
        let format = tensor.format;
        let bits = |position| {
            format.encode(number(format, numbers, random(0, seed * 2 * PERIOD + position)))
        };
        let mut period = Vec::new();
        for position in 0..tensor.elements().clamp(1, PERIOD) {
            if format.bits() == 4 {
                period.push((bits(2 * position) | bits(2 * position + 1) << 4) as u8);
            } else {
                period.extend(&bits(position).to_le_bytes()[..tensor.element_bytes()]);
            }
        }
        Self { tensor: tensor.clone(), period, peaks: None }
    }

    /// A tensor whose rows cannot hold them gets none.
    pub fn with_peaks(self, peaks: Peaks) -> Self {
        Self { peaks: (rounds_of_peaks(&self.tensor) > 0).then_some(peaks), ..self }
    }
}

impl Buffer for Seeded {
    fn size(&self) -> u64 {
        self.tensor.bytes()
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) {
        let mut done = 0;
        while done < bytes.len() {
            let start = ((offset + done as u64) % self.period.len() as u64) as usize;
            let length = (self.period.len() - start).min(bytes.len() - done);
            bytes[done..][..length].copy_from_slice(&self.period[start..][..length]);
            done += length;
        }
        if let Some(peaks) = &self.peaks {
            peaks.put(&self.tensor, offset, bytes);
        }
    }
}

fn number(format: Format, numbers: Numbers, random: u64) -> f64 {
    let sign = if random & 1 == 0 || format == Format::F8E8M0 { 1.0 } else { -1.0 };
    match numbers {
        Numbers::Signed => sign * magnitude(format, random >> 1),
        Numbers::Positive => magnitude(format, random >> 1),
        Numbers::Negative if format == Format::F8E8M0 => magnitude(format, random >> 1),
        Numbers::Negative => -magnitude(format, random >> 1),
        Numbers::Large => {
            let half = 1 << (format.bits().clamp(2, 11) - 2);
            (half + (random >> 1) % half) as f64
        }
        Numbers::Units => sign,
        Numbers::Sparse if format == Format::F8E8M0 => 1.0,
        Numbers::Sparse if (random >> 2).is_multiple_of(SPARSENESS) => {
            sign * (2 + (random >> 1 & 1)) as f64
        }
        Numbers::Sparse => 0.0,
        Numbers::Indices => (random & 1) as f64,
    }
}

/// One that the format holds exactly.
fn magnitude(format: Format, random: u64) -> f64 {
    match format {
        Format::Int(bits) => (1 + random % if bits < 8 { 7 } else { 15 }) as f64,
        // Its least number is 1/2.
        Format::F4E2M1 => (1 + random % 4) as f64 / 2.0,
        _ => {
            let steps = 1 << (format.precision() - 1);
            let fraction = ((random >> 1) % steps) as f64 / steps as f64;
            (1.0 + fraction) * if random & 1 == 0 { 0.25 } else { 0.5 }
        }
    }
}
