//! Registers and constants, with a note of each register that the instruction uses.

use super::{Decoded, Decoder};
use crate::Format;
use crate::assembly::{call_of, integer};
use crate::instruction::{
    ACCUMULATORS, DISCARD, Destination, EXEC, Extension, FLAT_SCRATCH, Field, M0, Origin, Register,
    Rest, Source, Span, TTMP, VCC, VECTOR_REGISTERS,
};
use crate::memory::{SCRATCH_APERTURE, WORKGROUP_APERTURE};
use crate::opcodes::Type;
use crate::target::Family;

/// Registers as the text names them: `s4`, `v[0:3]`, `v7.h`, `vcc`.
#[derive(Clone, Copy)]
pub(super) struct Named {
    pub first: Register,
    pub count: usize,
    pub half: Option<u32>,
}

impl Named {
    pub(super) fn read(text: &str) -> Option<Self> {
        let (first, count) = match text {
            "vcc" => (VCC, 2),
            "vcc_lo" => (VCC, 1),
            "vcc_hi" => (VCC + 1, 1),
            "exec" => (EXEC, 2),
            "exec_lo" => (EXEC, 1),
            "exec_hi" => (EXEC + 1, 1),
            "flat_scratch" => (FLAT_SCRATCH, 2),
            "flat_scratch_lo" => (FLAT_SCRATCH, 1),
            "flat_scratch_hi" => (FLAT_SCRATCH + 1, 1),
            "m0" => (M0, 1),
            _ => return Self::numbered(text),
        };
        Some(Self { first: Register::Scalar(first), count, half: None })
    }

    fn numbered(text: &str) -> Option<Self> {
        let (text, half) = match text.split_once('.') {
            None => (text, None),
            Some((text, "l")) => (text, Some(0)),
            Some((text, "h")) => (text, Some(1)),
            Some(_) => return None,
        };
        let (file, numbers) = text.split_at(text.find(|it: char| !it.is_ascii_lowercase())?);
        let range = numbers.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.split_once(':'));
        let (first, last) = range.unwrap_or((numbers, numbers));
        let [first, last] = [first.parse::<u16>().ok()?, last.parse().ok()?].map(usize::from);
        let register = match file {
            "s" if last < VCC => Register::Scalar(first),
            "ttmp" if TTMP + last < M0 => Register::Scalar(TTMP + first),
            "v" if last < VECTOR_REGISTERS => Register::Vector(first),
            "a" if last < ACCUMULATORS => Register::Vector(ACCUMULATORS + first),
            _ => return None,
        };
        Some(Self { first: register, count: last.checked_sub(first)? + 1, half })
    }

    /// The bits that a value of this size has in it, if the registers are as many as it needs.
    fn field(self, bits: u32) -> Option<Field> {
        match self.half {
            None => (self.count == bits.div_ceil(32) as usize).then_some(Field::low(bits)),
            Some(half) => (self.count == 1 && bits <= 32)
                .then(|| Field { shift: 16 * half, bits: bits.min(16) }),
        }
    }
}

impl Decoder<'_> {
    pub(super) fn named(&mut self) -> Decoded<Named> {
        let text = self.statement.operand()?;
        Named::read(text).ok_or_else(|| self.statement.unknown_operand(text))
    }

    /// The first of `count` whole registers. Their use is not noted.
    fn registers(&mut self, count: usize) -> Decoded<Register> {
        let named = self.named()?;
        let fits = named.count == count && named.half.is_none();
        if fits { Ok(named.first) } else { Err(self.statement.unknown_form()) }
    }

    pub(super) fn vectors(&mut self, count: usize) -> Decoded<usize> {
        match self.registers(count)? {
            Register::Vector(first) => Ok(first),
            Register::Scalar(_) => Err(self.statement.unknown_form()),
        }
    }

    pub(super) fn scalars(&mut self, count: usize) -> Decoded<usize> {
        match self.registers(count)? {
            Register::Scalar(first) => Ok(first),
            Register::Vector(_) => Err(self.statement.unknown_form()),
        }
    }

    pub(super) fn read_vectors(&mut self, count: usize) -> Decoded<usize> {
        let first = self.vectors(count)?;
        self.reads.push(Span::whole(Register::Vector(first), count));
        Ok(first)
    }

    pub(super) fn read_scalars(&mut self, count: usize) -> Decoded<usize> {
        let first = self.scalars(count)?;
        self.reads.push(Span::whole(Register::Scalar(first), count));
        Ok(first)
    }

    pub(super) fn written_vectors(&mut self, count: usize) -> Decoded<usize> {
        let first = self.vectors(count)?;
        self.writes.push(Span::whole(Register::Vector(first), count));
        Ok(first)
    }

    pub(super) fn written_scalars(&mut self, count: usize) -> Decoded<usize> {
        let is_discarded = count <= 2 && self.statement.skip_operand("null");
        let first = if is_discarded { DISCARD } else { self.scalars(count)? };
        self.writes.push(Span::whole(Register::Scalar(first), count));
        Ok(first)
    }

    /// How many scalar registers hold a bit for each lane.
    pub(super) fn mask_registers(&self) -> usize {
        self.target.lanes / 32
    }

    /// The next operand. Its use is not noted, as a modifier may yet narrow it.
    pub(super) fn source(&mut self, kind: Type) -> Decoded<Source> {
        self.source_of_size(kind, kind.bits())
    }

    /// The same, where the operand has room for more than one value of the type.
    pub(super) fn source_of_size(&mut self, kind: Type, bits: u32) -> Decoded<Source> {
        let text = self.statement.operand()?;
        let mut source =
            source(text, kind, bits).ok_or_else(|| self.statement.unknown_operand(text))?;
        // There, an inline constant of bf16 is that of f32, and `op_sel` must pick its high half.
        if let Origin::Constant(value) = &mut source.origin
            && (self.target.family, kind) == (Family::Cdna5, Type::Float(Format::Bf16))
            && text.contains('.')
        {
            *value <<= 16;
        }
        Ok(source)
    }

    /// 32 bits that are the same in every lane.
    pub(super) fn read_uniform(&mut self) -> Decoded<Source> {
        let source = self.source(Type::Int(32))?;
        if matches!(source.origin, Origin::Register(Register::Vector(_))) {
            return Err(self.statement.unknown_form());
        }
        self.note_source(source);
        Ok(source)
    }

    pub(super) fn note_source(&mut self, source: Source) {
        match source.origin {
            Origin::Register(first) => self.reads.push(source.field.span(first)),
            Origin::Mask(first) => {
                self.reads.push(Span::whole(Register::Scalar(first), self.mask_registers()));
            }
            Origin::Constant(_) | Origin::Scc | Origin::LaneId => {}
        }
    }

    /// The next operand. Its use is not noted, as a modifier may yet narrow it.
    pub(super) fn destination(&mut self, bits: u32) -> Decoded<Destination> {
        if self.statement.skip_operand("null") {
            return Ok(Destination::plain(Register::Scalar(DISCARD), bits));
        }
        let named = self.named()?;
        let field = named.field(bits).ok_or_else(|| self.statement.unknown_form())?;
        let rest = if named.half.is_some() { Rest::Kept } else { Rest::Zeroed };
        Ok(Destination { register: named.first, field, rest })
    }

    pub(super) fn note_destination(&mut self, Destination { register, field, rest }: Destination) {
        let span = field.span(register);
        self.writes.push(if rest == Rest::Kept { span } else { Span::whole(register, span.count) });
    }
}

fn source(text: &str, kind: Type, bits: u32) -> Option<Source> {
    let sign = 1 << (kind.bits() - 1);
    // A minus before a number is part of it.
    let minus = text.strip_prefix('-').filter(|it| !it.starts_with(|it: char| it.is_ascii_digit()));
    let negated = minus.or(call_of("neg", text));
    let text = negated.unwrap_or(text);
    let absolute =
        text.strip_prefix('|').and_then(|it| it.strip_suffix('|')).or(call_of("abs", text));
    let text = absolute.unwrap_or(text);
    let extended = call_of("sext", text);
    let text = extended.unwrap_or(text);
    let (origin, field) = match Named::read(text) {
        Some(named) => (Origin::Register(named.first), named.field(bits)?),
        None if text == "src_scc" => (Origin::Scc, Field::low(bits)),
        None => (Origin::Constant(constant(text, kind)?), Field::low(bits)),
    };
    Some(Source {
        origin,
        field,
        extension: if extended.is_some() { Extension::Sign } else { Extension::Zero },
        cleared: if absolute.is_some() { sign } else { 0 },
        flipped: if negated.is_some() { sign } else { 0 },
    })
}

pub(super) fn constant(text: &str, kind: Type) -> Option<u64> {
    match text {
        "null" => return Some(0),
        "src_shared_base" if kind.bits() == 64 => return Some(WORKGROUP_APERTURE),
        "src_private_base" if kind.bits() == 64 => return Some(SCRATCH_APERTURE),
        _ => {}
    }
    if let Some(value) = call_of("lit64", text).and_then(integer) {
        return Some(value.cast_unsigned());
    }
    if let Some(value) = integer(text) {
        // An instruction has room for 32 bits. Of an f64, they are the upper ones.
        let is_upper_half =
            kind == Type::Float(Format::F64) && text.starts_with("0x") && value >> 32 == 0;
        return Some(value.cast_unsigned() << if is_upper_half { 32 } else { 0 });
    }
    let value: f64 = text.parse().ok().filter(|_| text.contains('.'))?;
    let format = match kind {
        Type::Float(format) => format,
        Type::Int(16) => Format::F16,
        Type::Int(64) => Format::F64,
        Type::Int(_) | Type::Flag => Format::F32,
    };
    Some(format.round(value))
}
