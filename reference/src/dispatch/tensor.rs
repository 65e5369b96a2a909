//! The shape of a buffer, and a box within it.

use ukembed_emulate::Format;

/// The last dimension is the innermost.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub sizes: Vec<u64>,
    pub format: Format,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub starts: Vec<u64>,
    pub sizes: Vec<u64>,
}

impl Tensor {
    pub fn elements(&self) -> u64 {
        self.whole().elements()
    }

    pub fn bytes(&self) -> u64 {
        self.elements().saturating_mul(self.format.bits().into()).div_ceil(8)
    }

    pub fn whole(&self) -> Region {
        Region { starts: vec![0; self.sizes.len()], sizes: self.sizes.clone() }
    }

    /// The numbers that these bytes hold, for a format of whole bytes.
    pub fn decode(&self, bytes: &[u8]) -> Vec<f64> {
        let number = |element: &[u8]| {
            let bits = element.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
            self.format.decode(bits)
        };
        bytes.chunks(self.element_bytes()).map(number).collect()
    }

    pub(super) fn element_bytes(&self) -> usize {
        self.format.bits().div_ceil(8) as usize
    }
}

impl Region {
    pub fn elements(&self) -> u64 {
        self.sizes.iter().fold(1, |count, size| count.saturating_mul(*size))
    }

    /// The indices in the tensor of the region's element number `count`.
    pub(crate) fn indices(&self, mut count: u64) -> Vec<u64> {
        let mut indices = self.starts.clone();
        for (index, size) in indices.iter_mut().zip(&self.sizes).rev() {
            *index += count % size;
            count /= size;
        }
        indices
    }

    /// Which of the region's elements is at `position` in a tensor of these sizes, if any is.
    pub(crate) fn count_of(&self, mut position: u64, tensor_sizes: &[u64]) -> Option<usize> {
        let (mut count, mut stride) = (0, 1);
        for (dim, tensor_size) in tensor_sizes.iter().enumerate().rev() {
            let index = (position % tensor_size).checked_sub(self.starts[dim])?;
            if index >= self.sizes[dim] {
                return None;
            }
            count += index * stride;
            stride *= self.sizes[dim];
            position /= tensor_size;
        }
        Some(count as usize)
    }
}
