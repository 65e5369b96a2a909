//! MFMA and WMMA.

use super::operand::{Named, constant};
use super::{Decoded, Decoder};
use crate::Format;
use crate::instruction::{Field, Op, Source};
use crate::matrix::{self, Addend, Factor, Input, Layout, Multiply};
use crate::opcodes::Type;
use crate::target::Family;

/// By the value of `cbsz` for A, and of `blgp` for B.
const CHOSEN_FORMATS: [Format; 5] =
    [Format::F8E4M3, Format::F8E5M2, Format::F6E2M3, Format::F6E3M2, Format::F4E2M1];

impl Decoder<'_> {
    pub(super) fn matrix(&mut self, name: &str) -> Decoded<Option<Op>> {
        let Some(row) = matrix::find(name, self.target.family) else { return Ok(None) };
        let layout = Layout::new(row.shape, row.sum, self.target);
        let formats = match row.input {
            Input::Both(format) | Input::EitherSign(format) => [format; 2],
            Input::Eight(formats) => formats.map(|it| self.target.family.variant_of(it)),
            Input::Chosen | Input::Scaled => ["cbsz", "blgp"]
                .map(|name| CHOSEN_FORMATS[self.statement.number(name, 4).unwrap_or(0) as usize]),
        };
        let to = self.written_vectors(layout.sum_registers())?;
        let mut factors = [self.factor(formats[0], &layout)?, self.factor(formats[1], &layout)?];
        let addend = self.addend(row.sum, &layout)?;
        match row.input {
            Input::EitherSign(_) => self.choose_signs(&mut factors),
            Input::Scaled => self.add_scales(&mut factors)?,
            Input::Both(_) | Input::Eight(_) | Input::Chosen => {}
        }
        // The order along K shows only against a scale, or a format that has another order.
        if matches!(row.input, Input::Scaled) || formats[0].bits() != formats[1].bits() {
            factors.iter_mut().for_each(|factor| factor.is_split = factor.format.bits() == 8);
        }
        let has_half = self.target.family == Family::Rdna3 && row.sum.bits() == 16;
        let half =
            if has_half { self.statement.bits("op_sel", 0b100).unwrap_or(0) >> 2 } else { 0 };
        let clamps = matches!(row.input, Input::EitherSign(_)) && self.statement.flag("clamp");
        // They only say that the next instruction has the same operand.
        ["matrix_a_reuse", "matrix_b_reuse"]
            .into_iter()
            .for_each(|hint| _ = self.statement.flag(hint));
        self.ignores_exec = true;
        let (shape, sum) = (row.shape, row.sum);
        Ok(Some(Op::Matrix(Multiply { shape, layout, factors, addend, to, sum, half, clamps })))
    }

    fn factor(&mut self, format: Format, layout: &Layout) -> Decoded<Factor> {
        let register = self.read_vectors(layout.input_registers(format))?;
        Ok(Factor { register, format, is_unsigned: false, scale: None, is_split: false })
    }

    fn addend(&mut self, sum: Format, layout: &Layout) -> Decoded<Addend> {
        if self.statement.next_operand().and_then(Named::read).is_some() {
            return self.read_vectors(layout.sum_registers()).map(Addend::Register);
        }
        let kind = if let Format::Int(bits) = sum { Type::Int(bits) } else { Type::Float(sum) };
        let text = self.statement.operand()?;
        constant(text, kind)
            .map(Addend::Constant)
            .ok_or_else(|| self.statement.unknown_operand(text))
    }

    fn choose_signs(&mut self, factors: &mut [Factor; 2]) {
        let signs = self.statement.bits("neg_lo", 0b11).unwrap_or(0);
        for (index, factor) in factors.iter_mut().enumerate() {
            factor.is_unsigned = signs >> index & 1 == 0;
        }
    }

    /// A scale is the byte of its operand that `op_sel` and `op_sel_hi` give a bit of each.
    fn add_scales(&mut self, factors: &mut [Factor; 2]) -> Decoded<()> {
        let [low, high] =
            ["op_sel", "op_sel_hi"].map(|it| self.statement.bits(it, 0b11).unwrap_or(0));
        for (index, factor) in factors.iter_mut().enumerate() {
            let byte = (high >> index & 1) << 1 | low >> index & 1;
            let scale = Source::plain(self.source(Type::Int(32))?.origin, 8);
            let scale = Source { field: Field::nth(byte, 8), ..scale };
            self.note_source(scale);
            factor.scale = Some(scale);
        }
        Ok(())
    }
}
