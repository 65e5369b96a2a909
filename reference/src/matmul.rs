//! A matmul as loops over flat operands, whatever their layout.

use ukembed_emulate::Format;

/// The positions of the two inputs. Their scales, if they have any, follow in the same order, and
/// the accumulator is last.
pub(crate) const INPUTS: [usize; 2] = [0, 1];
pub(crate) const MOST_OPERANDS: usize = 5;

/// One loop.
#[derive(Clone, Debug)]
pub struct Axis {
    pub size: u64,
    /// How much of it one workgroup gets.
    pub tile: u64,
    /// How far one step moves in each operand, in elements.
    pub strides: Vec<u64>,
}

/// At each point of its axes, it adds the product of the other operands to the accumulator.
#[derive(Clone, Debug)]
pub struct Matmul {
    pub axes: Vec<Axis>,
    pub formats: Vec<Format>,
    /// The accumulator's sizes, by which messages name its elements.
    pub result_sizes: Vec<u64>,
    /// What the program fills the accumulator with. With `None` it is an input.
    pub start: Option<f64>,
    /// With one, the accumulator is filled, and its buffer gets what the consumer makes of it.
    pub consumer: Option<Consumer>,
}

/// What is done to each sum before it is stored.
#[derive(Clone, Debug)]
pub enum Consumer {
    /// A float is rounded to the nearest of this format. An integer keeps its low bits.
    Truncation(Format),
    /// An element of one more buffer is added. Each axis moves so far in that buffer.
    Bias(Vec<u64>),
}

impl Matmul {
    pub(crate) fn accumulator(&self) -> usize {
        self.formats.len() - 1
    }

    pub(crate) fn is_scaled(&self) -> bool {
        self.formats.len() == MOST_OPERANDS
    }

    pub(crate) fn is_reduction(&self, axis: &Axis) -> bool {
        axis.strides[self.accumulator()] == 0
    }

    pub(crate) fn reductions(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| self.is_reduction(axis))
    }

    pub(crate) fn parallel_axes(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| !self.is_reduction(axis))
    }

    /// The operands, and after them the bias if there is one.
    pub(crate) fn buffer_count(&self) -> usize {
        self.formats.len() + usize::from(self.bias_strides().is_some())
    }

    pub(crate) fn bias_strides(&self) -> Option<&[u64]> {
        match &self.consumer {
            Some(Consumer::Bias(strides)) => Some(strides),
            _ => None,
        }
    }

    pub(crate) fn format_of(&self, buffer: usize) -> Format {
        match self.consumer {
            Some(Consumer::Truncation(format)) if buffer == self.accumulator() => format,
            _ => self.formats[buffer.min(self.accumulator())],
        }
    }

    pub(crate) fn elements(&self, buffer: usize) -> u64 {
        let mut last = 0;
        for (index, axis) in self.axes.iter().enumerate() {
            let stride = match self.bias_strides() {
                Some(strides) if buffer > self.accumulator() => strides[index],
                _ => axis.strides[buffer],
            };
            last += (axis.size - 1) * stride;
        }
        last + 1
    }

    /// Where an element of the accumulator is along one of its axes.
    pub(crate) fn index_along(&self, axis: &Axis, position: u64) -> u64 {
        position / axis.strides[self.accumulator()] % axis.size
    }

    pub fn tiles(&self) -> u64 {
        self.parallel_axes().map(|axis| axis.size.div_ceil(axis.tile)).product()
    }

    /// How many products a whole tile takes.
    pub fn products_in_tile(&self) -> u64 {
        self.axes.iter().fold(1, |products, axis| products.saturating_mul(axis.tile))
    }

    /// An element of the accumulator, as in "[3, 17]".
    pub(crate) fn name_of(&self, mut position: u64) -> String {
        let mut indices = Vec::new();
        for size in self.result_sizes.iter().rev() {
            indices.insert(0, position % size);
            position /= size;
        }
        format!("{indices:?}")
    }
}

/// The format that MLIR calls so, if an operand can have it.
pub fn format_named(name: &str) -> Option<Format> {
    Some(match name {
        "i4" => Format::Int(4),
        "i8" => Format::Int(8),
        "i16" => Format::Int(16),
        "i32" => Format::Int(32),
        "i64" => Format::Int(64),
        "f4E2M1FN" => Format::F4E2M1,
        "f8E4M3FN" => Format::F8E4M3,
        "f8E5M2" => Format::F8E5M2,
        "f8E4M3FNUZ" => Format::F8E4M3Fnuz,
        "f8E5M2FNUZ" => Format::F8E5M2Fnuz,
        "f8E8M0FNU" => Format::F8E8M0,
        "f16" => Format::F16,
        "bf16" => Format::Bf16,
        "f32" => Format::F32,
        "f64" => Format::F64,
        _ => return None,
    })
}
