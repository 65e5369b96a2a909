//! Loads and stores. A mnemonic is a memory, a direction and a width: `global` `load` `dwordx4`.

use super::operand::Named;
use super::{Decoded, Decoder};
use crate::assembly::integer;
use crate::instruction::{
    Addressing, BufferAddress, Direction, Field, M0, Op, Origin, Piece, Register, ScalarLoad, Span,
    Transfer, Transpose, Width,
};

/// Each family's spellings of a width, its bytes, whether it is signed, and its half.
const WIDTHS: [(&str, usize, bool, Option<u32>); 16] = [
    ("ubyte byte u8 b8", 1, false, None),
    ("sbyte i8", 1, true, None),
    ("ushort short u16 b16", 2, false, None),
    ("sshort i16", 2, true, None),
    ("dword b32", 4, false, None),
    ("dwordx2 b64", 8, false, None),
    ("dwordx3 b96", 12, false, None),
    ("dwordx4 b128", 16, false, None),
    ("dwordx8 b256", 32, false, None),
    ("dwordx16 b512", 64, false, None),
    ("ubyte_d16 u8_d16 d16_u8", 1, false, Some(0)),
    ("sbyte_d16 i8_d16 d16_i8", 1, true, Some(0)),
    ("short_d16 u16_d16 d16_b16", 2, false, Some(0)),
    ("ubyte_d16_hi byte_d16_hi u8_d16_hi b8_d16_hi d16_hi_u8 d16_hi_b8", 1, false, Some(1)),
    ("sbyte_d16_hi i8_d16_hi d16_hi_i8", 1, true, Some(1)),
    ("short_d16_hi u16_d16_hi b16_d16_hi d16_hi_b16", 2, false, Some(1)),
];

/// A transposing load, its lanes in a wave, the plain load of its size, and what it transposes.
const TRANSPOSES: [(&str, usize, &str, Transpose); 5] = [
    ("ds_read_b64_tr_b16", 64, "ds_read_b64", Transpose { element_bits: 16, lanes: 16 }),
    ("ds_read_b64_tr_b8", 64, "ds_read_b64", Transpose { element_bits: 8, lanes: 16 }),
    ("ds_read_b64_tr_b4", 64, "ds_read_b64", Transpose { element_bits: 4, lanes: 16 }),
    ("global_load_tr_b128", 32, "global_load_b128", Transpose { element_bits: 16, lanes: 8 }),
    ("global_load_tr_b64", 32, "global_load_b64", Transpose { element_bits: 8, lanes: 8 }),
];

impl Decoder<'_> {
    pub(super) fn transfer(&mut self, name: &str) -> Decoded<Option<Op>> {
        let transposing = TRANSPOSES.iter().find(|it| (it.0, it.1) == (name, self.target.lanes));
        let mut words = transposing.map_or(name, |it| it.2).splitn(3, '_');
        let [memory, verb, rest] = [(); 3].map(|()| words.next().unwrap_or_default());
        let after_lds = rest.strip_prefix("lds_");
        let Some(mut width) = width(after_lds.unwrap_or(rest)) else { return Ok(None) };
        let direction = match (verb, after_lds) {
            ("load", _) if after_lds.is_some() || self.statement.flag("lds") => Direction::Fetch,
            ("load" | "read", None) => Direction::Load,
            ("store" | "write", None) => Direction::Store,
            _ => return Ok(None),
        };
        self.skip_cache_policy();
        let (addressing, register) = match (memory, direction) {
            ("s", Direction::Load) => return self.scalar_load(width).map(Some),
            _ if width.bytes > 16 => return Ok(None),
            ("ds", Direction::Load | Direction::Store) => self.workgroup(direction, &mut width)?,
            ("buffer", _) => self.buffer(direction, &mut width)?,
            ("global" | "flat" | "scratch", _) => self.by_pointer(memory, direction, &mut width)?,
            _ => return Ok(None),
        };
        if direction == Direction::Fetch {
            self.reads.push(Span::whole(Register::Scalar(M0), 1));
        }
        let pieces = vec![Piece { offset: self.offset(), register }];
        let transpose = transposing.map(|it| it.3);
        Ok(Some(Op::Transfer(Transfer { direction, addressing, width, pieces, transpose })))
    }

    /// `ds_read2` and `ds_write2`, whose two offsets count in elements, or in 64 of them.
    pub(super) fn paired_transfer(&mut self, name: &str) -> Decoded<Option<Op>> {
        let Some((verb, bits @ ("b32" | "b64"))) = name.rsplit_once('_') else { return Ok(None) };
        let (direction, stride) = match verb {
            "ds_read2" | "ds_load_2addr" => (Direction::Load, 1),
            "ds_read2st64" | "ds_load_2addr_stride64" => (Direction::Load, 64),
            "ds_write2" | "ds_store_2addr" => (Direction::Store, 1),
            "ds_write2st64" | "ds_store_2addr_stride64" => (Direction::Store, 64),
            _ => return Ok(None),
        };
        let count = if bits == "b32" { 1 } else { 2 };
        let (vector, registers) = if direction == Direction::Load {
            let first = self.written_vectors(2 * count)?;
            (self.read_vectors(1)?, [first, first + count])
        } else {
            (self.read_vectors(1)?, [self.read_vectors(count)?, self.read_vectors(count)?])
        };
        let width = Width { bytes: 4 * count, is_signed: false, half: None };
        let pieces = registers.into_iter().zip(["offset0", "offset1"]).map(|(register, name)| {
            let elements = self.statement.number(name, 0xff).unwrap_or(0) * stride;
            Piece { offset: i64::from(elements) * width.bytes as i64, register }
        });
        let (addressing, pieces) = (Addressing::Workgroup { vector }, pieces.collect());
        Ok(Some(Op::Transfer(Transfer { direction, addressing, width, pieces, transpose: None })))
    }

    /// These say how caches are to treat an access, and caches are not modelled.
    pub(super) fn skip_cache_policy(&mut self) {
        for policy in ["glc", "slc", "dlc", "sc0", "sc1", "nt"] {
            if !self.statement.skip_operand(policy) {
                self.statement.flag(policy);
            }
        }
        self.statement.modifier("th", Some);
        self.statement.modifier("scope", Some);
    }

    fn offset(&mut self) -> i64 {
        self.statement.modifier("offset", |it| i32::try_from(integer(it)?).ok()).unwrap_or(0).into()
    }

    /// The first register that is loaded or stored, if the direction is the `wanted` one.
    fn data(
        &mut self,
        direction: Direction,
        wanted: Direction,
        width: &mut Width,
    ) -> Decoded<Option<usize>> {
        if direction != wanted {
            return Ok(None);
        }
        let Named { first: first @ Register::Vector(number), count, half } = self.named()? else {
            return Err(self.statement.unknown_form());
        };
        width.half = width.half.max(half);
        if count != width.bytes.div_ceil(4) || width.half.is_some() && width.bytes > 2 {
            return Err(self.statement.unknown_form());
        }
        let shift = 16 * width.half.unwrap_or(0);
        if direction == Direction::Store {
            self.reads.push(Field { shift, bits: 8 * width.bytes as u32 }.span(first));
        } else if width.half.is_some() {
            self.writes.push(Field { shift, bits: 16 }.span(first));
        } else {
            self.writes.push(Span::whole(first, count));
        }
        Ok(Some(number))
    }

    fn workgroup(
        &mut self,
        direction: Direction,
        width: &mut Width,
    ) -> Decoded<(Addressing, usize)> {
        let loaded = self.data(direction, Direction::Load, width)?;
        let vector = self.read_vectors(1)?;
        let stored = self.data(direction, Direction::Store, width)?;
        Ok((Addressing::Workgroup { vector }, loaded.or(stored).unwrap_or(0)))
    }

    fn by_pointer(
        &mut self,
        memory: &str,
        direction: Direction,
        width: &mut Width,
    ) -> Decoded<(Addressing, usize)> {
        let loaded = self.data(direction, Direction::Load, width)?;
        let pointer = if self.statement.skip_operand("off") { None } else { Some(self.named()?) };
        let stored = self.data(direction, Direction::Store, width)?;
        let has_scalar = memory != "flat" && !self.statement.skip_operand("off");
        let pointer_registers = if memory == "scratch" { 1 } else { 2 };
        let scalar = has_scalar.then(|| self.read_scalars(pointer_registers)).transpose()?;
        let expected = if has_scalar { 1 } else { pointer_registers };
        let vector = match pointer {
            None => None,
            Some(Named { first: Register::Vector(first), count, half: None })
                if count == expected =>
            {
                self.reads.push(Span::whole(Register::Vector(first), count));
                Some(first)
            }
            Some(_) => return Err(self.statement.unknown_form()),
        };
        let addressing = match (memory, vector) {
            ("global", Some(vector)) => Addressing::Global { vector, scalar },
            ("flat", Some(vector)) => Addressing::Flat { vector },
            ("scratch", _) => Addressing::Scratch { vector, scalar },
            _ => return Err(self.statement.unknown_form()),
        };
        Ok((addressing, loaded.or(stored).unwrap_or(0)))
    }

    fn buffer(&mut self, direction: Direction, width: &mut Width) -> Decoded<(Addressing, usize)> {
        let loaded = self.data(direction, Direction::Load, width)?;
        let stored = self.data(direction, Direction::Store, width)?;
        let (index, offset) = match (self.statement.flag("idxen"), self.statement.flag("offen")) {
            (true, true) => self.read_vectors(2).map(|first| (Some(first), Some(first + 1)))?,
            (true, false) => (Some(self.read_vectors(1)?), None),
            (false, true) => (None, Some(self.read_vectors(1)?)),
            (false, false) if self.statement.skip_operand("off") => (None, None),
            (false, false) => return Err(self.statement.unknown_form()),
        };
        let (resource, scalar_offset) = (self.read_scalars(4)?, self.read_uniform()?);
        let address = BufferAddress { resource, index, offset, scalar_offset };
        Ok((Addressing::Buffer(address), loaded.or(stored).unwrap_or(0)))
    }

    fn scalar_load(&mut self, width: Width) -> Decoded<Op> {
        let (to, base) = (self.written_scalars(width.bytes.div_ceil(4))?, self.read_scalars(2)?);
        let (register_offset, offset) = match self.read_uniform()?.origin {
            Origin::Register(Register::Scalar(register)) => (Some(register), self.offset()),
            Origin::Constant(offset) => (None, offset.cast_signed().wrapping_add(self.offset())),
            _ => return Err(self.statement.unknown_form()),
        };
        Ok(Op::ScalarLoad(ScalarLoad { to, width, base, register_offset, offset }))
    }
}

fn width(name: &str) -> Option<Width> {
    let (_, bytes, is_signed, half) =
        *WIDTHS.iter().find(|it| it.0.split(' ').any(|it| it == name))?;
    Some(Width { bytes, is_signed, half })
}
