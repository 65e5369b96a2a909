//! One greatest and one least element in each row. Only an extreme element shows in a maximum, and a
//! small one may not show in a sum of squares.

use super::random::random;
use crate::tensor::Tensor;
use ukembed_emulate::Format;

/// A shorter row has its extremes at every place by chance.
const LEAST_ROW: u64 = 8;
/// A prime, which no length is likely to be a multiple of. Steps of it spread places over a long row.
const STRIDE: u64 = 2_654_435_761;

#[derive(Clone, Copy, Debug)]
pub struct Peaks {
    /// Each row has its peaks at another place, and each round goes on where the one before ended.
    pub round: u64,
    pub runner_up: RunnerUp,
}

/// A second element beside each peak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunnerUp {
    None,
    /// One step of its type nearer to zero.
    Close,
    Equal,
}

/// How many rounds it takes for a peak to have been at each place of a row.
pub fn rounds_of_peaks(tensor: &Tensor) -> u64 {
    let length = tensor.sizes.last().copied().unwrap_or(1);
    let can_hold_peaks = tensor.format.bits() >= 8 && tensor.format != Format::F8E8M0;
    if !can_hold_peaks || length < LEAST_ROW || tensor.elements() == 0 {
        return 0;
    }
    length.div_ceil(tensor.elements() / length)
}

impl Peaks {
    /// `bytes` are those of `tensor` from `offset` on.
    pub(super) fn put(self, tensor: &Tensor, offset: u64, bytes: &mut [u8]) {
        let (size, length) = (tensor.element_bytes(), tensor.sizes.last().copied().unwrap_or(1));
        let (rows, row_bytes) = (tensor.elements() / length, length * size as u64);
        for row in offset / row_bytes..(offset + bytes.len() as u64).div_ceil(row_bytes) {
            let turn = row + self.round * rows;
            let greatest = length - 1 - (turn % length).wrapping_mul(STRIDE) % length;
            for (quarters, bits) in self.of_row(tensor.format, turn) {
                let place = (greatest + quarters * length / 4) % length;
                let start = (row * row_bytes + place * size as u64).checked_sub(offset);
                let element =
                    start.and_then(|start| bytes.get_mut(start as usize..)?.get_mut(..size));
                if let Some(element) = element {
                    element.copy_from_slice(&bits.to_le_bytes()[..size]);
                }
            }
        }
    }

    /// The bits of each, and how many quarters of the row it comes after the greatest.
    fn of_row(self, format: Format, turn: u64) -> impl Iterator<Item = (u64, u64)> {
        [(0, 1.0), (2, -1.0)].into_iter().flat_map(move |(quarters, sign)| {
            let fraction = (random(0, 4 * turn + quarters) >> 11) as f64 / (1u64 << 53) as f64;
            let (peak, close) = match format {
                Format::Int(_) => {
                    let size = 100.0 + (27.0 * fraction).floor();
                    (format.encode(sign * size), format.encode(sign * (size - 1.0)))
                }
                _ => {
                    let bits = format.encode(sign * (6.0 + 2.0 * fraction));
                    (bits, bits - 1)
                }
            };
            let second = match self.runner_up {
                RunnerUp::None => None,
                RunnerUp::Close => Some(close),
                RunnerUp::Equal => Some(peak),
            };
            [Some((quarters, peak)), second.map(|bits| (quarters + 1, bits))].into_iter().flatten()
        })
    }
}
