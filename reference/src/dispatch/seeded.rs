//! What a dispatch's buffers hold before it runs.

use super::tensor::Tensor;
use crate::values::random;
use ukembed_emulate::{Buffer, Format};

/// A buffer repeats after this many elements, so that a large one costs no more than copying. It is
/// a prime, which no size or stride is likely to be a multiple of.
const PERIOD: u64 = 262_139;
/// A shorter row has its extremes at every place by chance.
const LEAST_ROW_WITH_PEAKS: u64 = 8;

/// None is zero unless it says so. A term that is left out then always shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Floats from 1/4 to 1 with full mantissas, and integers from 1 to 15, with either sign.
    Signed,
    /// Their magnitudes, for an op such as a root.
    Positive,
    /// 1 and -1, whose sums are exact also in a narrow type.
    Units,
    /// 0 and 1, which are within any tensor that they index.
    Indices,
}

pub struct Seeded {
    tensor: Tensor,
    /// The bytes that repeat.
    period: Vec<u8>,
    peaks: Option<Peaks>,
}

/// Each row's one greatest element and its one least.
struct Peaks {
    round: u64,
    bits: [u64; 2],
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

    /// Only an extreme element shows in a maximum. So each row gets its extremes at another place,
    /// from the last on, and each round goes on where the one before ended.
    pub fn with_peaks(mut self, round: u64) -> Self {
        if Self::rounds_of_peaks(&self.tensor) > 0 {
            let peak = if matches!(self.tensor.format, Format::Int(_)) { 100.0 } else { 2.0 };
            let bits = [peak, -peak].map(|peak| self.tensor.format.encode(peak));
            self.peaks = Some(Peaks { round, bits });
        }
        self
    }

    /// How many rounds it takes for a peak to have been at each place of a row.
    pub fn rounds_of_peaks(tensor: &Tensor) -> u64 {
        let length = tensor.sizes.last().copied().unwrap_or(1);
        let can_hold_peaks = tensor.format.bits() >= 8 && tensor.format != Format::F8E8M0;
        if !can_hold_peaks || length < LEAST_ROW_WITH_PEAKS || tensor.elements() == 0 {
            return 0;
        }
        length.div_ceil(tensor.elements() / length)
    }

    fn put_peaks(&self, peaks: &Peaks, offset: u64, bytes: &mut [u8]) {
        let size = self.tensor.element_bytes();
        let length = self.tensor.sizes.last().copied().unwrap_or(1);
        let (rows, row_bytes) = (self.tensor.elements() / length, length * size as u64);
        for row in offset / row_bytes..(offset + bytes.len() as u64).div_ceil(row_bytes) {
            let greatest = length - 1 - (row + peaks.round * rows) % length;
            let places = [greatest, (greatest + length / 2) % length];
            for (place, bits) in places.into_iter().zip(peaks.bits) {
                let start = (row * row_bytes + place * size as u64).checked_sub(offset);
                let element =
                    start.and_then(|start| bytes.get_mut(start as usize..)?.get_mut(..size));
                if let Some(element) = element {
                    element.copy_from_slice(&bits.to_le_bytes()[..size]);
                }
            }
        }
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
            self.put_peaks(peaks, offset, bytes);
        }
    }
}

fn number(format: Format, numbers: Numbers, random: u64) -> f64 {
    let sign = if random & 1 == 0 || format == Format::F8E8M0 { 1.0 } else { -1.0 };
    match numbers {
        Numbers::Signed => sign * magnitude(format, random >> 1),
        Numbers::Positive => magnitude(format, random >> 1),
        Numbers::Units => sign,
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
