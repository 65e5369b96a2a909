//! MFMA and WMMA: `D = A * B + C` over the registers of a whole wave.
//!
//! The layouts are those of AMD's CDNA and RDNA instruction set references. A and B are both held
//! by row, so the order of K within a lane cancels out and is not modelled.

use crate::number::Number;
use crate::program::Register;
use crate::wave::Registers;

/// Each modelled op, with its size (M and N), its K, and its inputs. `fp8` and `bf8` are the
/// processor's own 8-bit formats. `cli/tests/it/emulate.rs` checks each against IREE's own code.
pub const INSTRUCTIONS: [(&str, usize, usize, &str); 12] = [
    ("rocdl.mfma.f32.16x16x16f16", 16, 16, "f16"),
    ("rocdl.mfma.f32.32x32x8f16", 32, 8, "f16"),
    ("rocdl.mfma.f32.16x16x16bf16.1k", 16, 16, "bf16"),
    ("rocdl.mfma.f32.32x32x8bf16.1k", 32, 8, "bf16"),
    ("rocdl.mfma.f32.16x16x32.f16", 16, 32, "f16"),
    ("rocdl.mfma.f32.32x32x16.f16", 32, 16, "f16"),
    ("rocdl.mfma.f32.16x16x32.bf16", 16, 32, "bf16"),
    ("rocdl.mfma.f32.16x16x32.fp8.fp8", 16, 32, "fp8"),
    ("rocdl.mfma.f32.32x32x16.fp8.fp8", 32, 16, "fp8"),
    ("rocdl.mfma.f32.16x16x32.bf8.bf8", 16, 32, "bf8"),
    ("rocdl.wmma.f32.16x16x16.f16", 16, 16, "f16"),
    ("rocdl.wmma.f32.16x16x16.bf16", 16, 16, "bf16"),
];

const MAX: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Mfma,
    /// Each half of the wave holds all of A and B.
    Rdna3,
    Rdna4,
}

#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    family: Family,
    size: usize,
    k: usize,
    input: Number,
}

impl Matrix {
    /// `None` for an op, or a form of it, that is not modelled.
    pub(crate) fn new(
        name: &str,
        processor: &str,
        lanes: usize,
        [a, b, c]: [Register; 3],
    ) -> Option<Self> {
        let (_, size, k, input) = *INSTRUCTIONS.iter().find(|known| known.0 == name)?;
        let fnuz = processor == "gfx942";
        let input = match input {
            "fp8" => Number::F8 { mantissa: 3, fnuz },
            "bf8" => Number::F8 { mantissa: 2, fnuz },
            other => Number::named(other).ok()?,
        };
        let [held, held_b] =
            [a, b].map(|register| register.len * register.number.bytes() / input.bytes());
        let family = match (name.contains("mfma"), lanes) {
            (true, 64) => Family::Mfma,
            (false, 32) if held == k => Family::Rdna3,
            (false, 32) => Family::Rdna4,
            _ => return None,
        };
        let fits = held == held_b
            && (family == Family::Rdna3 || held * lanes == size * k)
            && c.len * lanes == size * size;
        (fits && c.number == Number::F32).then_some(Self { family, size, k, input })
    }

    /// The row of D that is element `item` of a lane. Its column is `lane % size`.
    fn row(&self, lane: usize, item: usize) -> usize {
        let group = lane / self.size;
        match (self.family, self.size) {
            (Family::Mfma, 16) => 4 * group + item,
            (Family::Mfma, _) => 8 * (item / 4) + 4 * group + item % 4,
            (Family::Rdna3, _) => 2 * item + group,
            (Family::Rdna4, _) => 8 * group + item,
        }
    }

    /// An operand, by K and then by row.
    fn read(&self, registers: &Registers, operand: Register) -> [[f32; MAX]; MAX] {
        let mut values = [[0.0; MAX]; MAX];
        let packed = operand.number.bytes() / self.input.bytes();
        let held = operand.len * packed;
        for item in 0..held {
            let (row, shift) = (
                registers.row(operand.row + item / packed),
                (item % packed) as u32 * self.input.bits(),
            );
            for (group, lanes) in row.chunks(self.size).enumerate() {
                let is_copy = self.family == Family::Rdna3 && group > 0;
                for (slot, bits) in
                    values[if is_copy { item } else { group * held + item }].iter_mut().zip(lanes)
                {
                    let value = self.input.decode(bits >> shift & self.input.mask()) as f32;
                    // The result is undefined where the two halves differ.
                    *slot = if is_copy && *slot != value { f32::NAN } else { value };
                }
            }
        }
        values
    }

    /// Every lane takes part, whether or not it is active.
    pub(crate) fn multiply(
        &self,
        registers: &mut Registers,
        out: Register,
        [a, b, c]: [Register; 3],
    ) {
        let (a, b) = (self.read(registers, a), self.read(registers, b));
        for item in 0..c.len {
            for first in (0..registers.lanes).step_by(self.size) {
                let (row, mut sums) = (self.row(first, item), [0.0; MAX]);
                for (a, b) in a.iter().zip(&b).take(self.k) {
                    sums[..self.size].iter_mut().zip(b).for_each(|(sum, b)| *sum += a[row] * b);
                }
                for (lane, sum) in (first..).zip(&sums[..self.size]) {
                    let total = f32::from_bits(registers.get(c.row + item, lane) as u32) + sum;
                    registers.set(out.row + item, lane, total.to_bits().into());
                }
            }
        }
    }
}
