//! Instructions that are two calculations at once, and those that mix f16 with f32.

use super::{Decoded, Decoder};
use crate::Format;
use crate::instruction::{
    Calculation, Destination, Extension, Field, Op, Origin, Register, Rest, Source,
};
use crate::opcodes::{Form, Type};

impl Decoder<'_> {
    pub(super) fn packed(&mut self, name: &str) -> Decoded<Option<Op>> {
        let calculations = match name {
            "v_pk_mov_b32" => self.packed_move()?,
            "v_swap_b32" => self.swap("v_mov_b32", 32)?,
            "v_swap_b16" => self.swap("v_mov_b16", 16)?,
            _ if name.starts_with("v_fma_mix") => vec![self.mixed(name)?],
            _ => match name.strip_prefix("v_pk_") {
                Some(rest) => self.on_both_halves(&format!("v_{rest}"))?,
                None => return Ok(None),
            },
        };
        calculations.iter().for_each(|calculation| self.note(calculation));
        Ok(Some(Op::Vector(calculations)))
    }

    /// `v_pk_add_f16` is `v_add_f16` twice, and so on.
    fn on_both_halves(&mut self, name: &str) -> Decoded<Vec<Calculation>> {
        let opcode = self.opcode(name)?;
        let is_packable = |kind: &Type| {
            [16, 32].contains(&kind.bits())
                && opcode.sources.iter().all(|it| it.bits() == kind.bits())
        };
        let kind = opcode.result.filter(is_packable).ok_or_else(|| self.statement.unknown())?;
        let destination = self.vector_destination(2 * kind.bits())?;
        // A float constant that is given to an integer instruction is an f32.
        let of_constants = if kind == Type::Int(16) { Type::Int(32) } else { kind };
        let mut sources = Vec::new();
        for index in 1..=opcode.sources.len() {
            sources.push(if opcode.form == Form::Accumulates && index == opcode.sources.len() {
                Source::plain(Origin::Register(destination.register), 2 * kind.bits())
            } else {
                self.source_of_size(of_constants, 2 * kind.bits())?
            });
        }
        let adjustment = self.adjustment(opcode);
        let negatable = if matches!(kind, Type::Float(_)) { 0b111 } else { 0 };
        let halves = [(0, "op_sel", 0, "neg_lo"), (1, "op_sel_hi", 0b111, "neg_hi")];
        let calculations = halves.map(|(half, selector, by_default, negator)| {
            let selected = self.statement.bits(selector, 0b111).unwrap_or(by_default);
            let negated = self.statement.bits(negator, negatable).unwrap_or(0);
            let sources = sources.iter().enumerate().map(|(index, source)| Source {
                flipped: source.flipped ^ u64::from(negated >> index & 1) << (kind.bits() - 1),
                ..half_of(*source, selected >> index & 1)
            });
            let destination = half_of_destination(destination, half);
            Calculation {
                adjustment,
                ..Calculation::new(opcode, sources.collect(), Some(destination))
            }
        });
        Ok(calculations.into())
    }

    fn packed_move(&mut self) -> Decoded<Vec<Calculation>> {
        let opcode = self.opcode("v_mov_b32")?;
        let destination = self.vector_destination(64)?;
        let selected = self.statement.bits("op_sel", 0b11).unwrap_or(0);
        // Each source gives one half only, so it has no second choice.
        self.statement.bits("op_sel_hi", 0b11);
        let mut moves = Vec::new();
        for half in 0..2 {
            let source = half_of(self.source_of_size(Type::Int(32), 64)?, selected >> half & 1);
            let destination = half_of_destination(destination, half);
            moves.push(Calculation::new(opcode, vec![source], Some(destination)));
        }
        Ok(moves)
    }

    fn swap(&mut self, mover: &str, bits: u32) -> Decoded<Vec<Calculation>> {
        let opcode = self.opcode(mover)?;
        let (a, b) = (self.vector_destination(bits)?, self.vector_destination(bits)?);
        let copy = |from: Destination, to: Destination| {
            let source = Source::plain(Origin::Register(from.register), bits);
            Calculation::new(opcode, vec![Source { field: from.field, ..source }], Some(to))
        };
        Ok(vec![copy(a, b), copy(b, a)])
    }

    /// `op_sel_hi` says which sources are f16, and `op_sel` which half those are in.
    fn mixed(&mut self, name: &str) -> Decoded<Calculation> {
        let opcode = self.opcode(name)?;
        let mut destination = self.vector_destination(32)?;
        if !name.starts_with("v_fma_mix_f32") {
            destination = half_of_destination(destination, name.contains("mixhi").into());
        }
        let narrow = self.statement.bits("op_sel_hi", 0b111).unwrap_or(0);
        let selected = self.statement.bits("op_sel", narrow).unwrap_or(0);
        let (format, extension) = match name.ends_with("bf16") {
            true => (Format::Bf16, Extension::Bf16ToF32),
            false => (Format::F16, Extension::F16ToF32),
        };
        let mut sources = Vec::new();
        for index in 0..3 {
            sources.push(if narrow >> index & 1 == 0 {
                self.source(Type::Float(Format::F32))?
            } else {
                let source = self.source_of_size(Type::Float(format), 32)?;
                Source { extension, ..half_of(source, selected >> index & 1) }
            });
        }
        let adjustment = self.adjustment(opcode);
        Ok(Calculation { adjustment, ..Calculation::new(opcode, sources, Some(destination)) })
    }
}

/// A half of a register, or one register of a pair.
fn half_of(source: Source, half: u32) -> Source {
    let (origin, field) = match source.origin {
        _ if source.field.bits != 64 => (source.origin, Field::nth(half, 16)),
        Origin::Register(first) => (Origin::Register(after(first, half)), Field::low(32)),
        constant => (constant, Field::nth(half, 32)),
    };
    Source { origin, field, ..source }
}

fn half_of_destination(Destination { register, field, .. }: Destination, half: u32) -> Destination {
    match field.bits {
        64 => Destination::plain(after(register, half), 32),
        _ => Destination { register, field: Field::nth(half, 16), rest: Rest::Kept },
    }
}

fn after(register: Register, count: u32) -> Register {
    match register {
        Register::Scalar(first) => Register::Scalar(first + count as usize),
        Register::Vector(first) => Register::Vector(first + count as usize),
    }
}
