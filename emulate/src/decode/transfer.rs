//! Loads and stores. A mnemonic is a memory, a direction and a width: `global` `load` `dwordx4`.

use super::operand::Named;
use super::{Decoded, Decoder};
use crate::assembly::integer;
use crate::instruction::{
    Addressing, BufferAddress, Field, M0, Op, Origin, Piece, Register, ScalarLoad, Span, Transfer,
    Transpose, Width,
};
use crate::memory::Touch;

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
const TRANSPOSES: [(&str, usize, &str, Transpose); 9] = [
    ("ds_read_b64_tr_b16", 64, "ds_read_b64", Transpose { element_bits: 16, lanes: 16 }),
    ("ds_read_b64_tr_b8", 64, "ds_read_b64", Transpose { element_bits: 8, lanes: 16 }),
    ("ds_read_b64_tr_b4", 64, "ds_read_b64", Transpose { element_bits: 4, lanes: 16 }),
    ("global_load_tr_b128", 32, "global_load_b128", Transpose { element_bits: 16, lanes: 8 }),
    ("global_load_tr_b64", 32, "global_load_b64", Transpose { element_bits: 8, lanes: 8 }),
    ("global_load_tr16_b128", 32, "global_load_b128", Transpose { element_bits: 16, lanes: 8 }),
    ("global_load_tr8_b64", 32, "global_load_b64", Transpose { element_bits: 8, lanes: 8 }),
    ("ds_load_tr16_b128", 32, "ds_load_b128", Transpose { element_bits: 16, lanes: 8 }),
    ("ds_load_tr8_b64", 32, "ds_load_b64", Transpose { element_bits: 8, lanes: 8 }),
];

/// What an instruction loads or stores.
pub(super) struct Data {
    pub touch: Touch,
    pub width: Width,
    /// The first of its vector registers. A fetch has none.
    pub register: usize,
}

impl Decoder<'_> {
    pub(super) fn transfer(&mut self, name: &str) -> Decoded<Option<Op>> {
        let transposing = TRANSPOSES.iter().find(|it| (it.0, it.1) == (name, self.target.lanes));
        let mut words = transposing.map_or(name, |it| it.2).splitn(3, '_');
        let [memory, verb, rest] = [(); 3].map(|()| words.next().unwrap_or_default());
        let after_lds = rest.strip_prefix("lds_");
        let Some(width) = width(after_lds.unwrap_or(rest)) else { return Ok(None) };
        let touch = match (verb, after_lds) {
            ("load", _) if after_lds.is_some() || self.statement.flag("lds") => Touch::Fetch,
            ("load" | "read", None) => Touch::Read,
            ("store" | "write", None) => Touch::Write,
            _ => return Ok(None),
        };
        self.skip_cache_policy();
        let mut data = Data { touch, width, register: 0 };
        let addressing = match (memory, touch) {
            ("s", Touch::Read) => return self.scalar_load(width).map(Some),
            _ if width.bytes > 16 => return Ok(None),
            ("ds", Touch::Read | Touch::Write) => self.workgroup(&mut data)?,
            ("buffer", _) => self.buffer(&mut data)?,
            ("global" | "flat" | "scratch", _) => self.by_pointer(memory, &mut data)?,
            _ => return Ok(None),
        };
        let Data { width, register, .. } = data;
        if touch == Touch::Fetch {
            self.reads.push(Span::whole(Register::Scalar(M0), 1));
        }
        let pieces = vec![Piece::new(self.offset(), register)];
        let transpose = transposing.map(|it| it.3);
        Ok(Some(Op::Transfer(Transfer {
            touch,
            addressing,
            width,
            pieces,
            transpose,
            atomic: None,
        })))
    }

    /// `ds_read2` and `ds_write2`, whose two offsets count in elements, or in 64 of them.
    pub(super) fn paired_transfer(&mut self, name: &str) -> Decoded<Option<Op>> {
        let Some((verb, bits @ ("b32" | "b64"))) = name.rsplit_once('_') else { return Ok(None) };
        let (touch, stride) = match verb {
            "ds_read2" | "ds_load_2addr" => (Touch::Read, 1),
            "ds_read2st64" | "ds_load_2addr_stride64" => (Touch::Read, 64),
            "ds_write2" | "ds_store_2addr" => (Touch::Write, 1),
            "ds_write2st64" | "ds_store_2addr_stride64" => (Touch::Write, 64),
            _ => return Ok(None),
        };
        let count = if bits == "b32" { 1 } else { 2 };
        let (vector, registers) = if touch == Touch::Read {
            let first = self.written_vectors(2 * count)?;
            (self.read_vectors(1)?, [first, first + count])
        } else {
            (self.read_vectors(1)?, [self.read_vectors(count)?, self.read_vectors(count)?])
        };
        let width = Width { bytes: 4 * count, is_signed: false, half: None };
        let pieces = registers.into_iter().zip(["offset0", "offset1"]).map(|(register, name)| {
            let elements = self.statement.number(name, 0xff).unwrap_or(0) * stride;
            Piece::new(i64::from(elements) * width.bytes as i64, register)
        });
        let (addressing, pieces) = (Addressing::Workgroup { vector }, pieces.collect());
        Ok(Some(Op::Transfer(Transfer {
            touch,
            addressing,
            width,
            pieces,
            transpose: None,
            atomic: None,
        })))
    }

    /// These say how caches are to treat an access, and caches are not modelled.
    pub(super) fn skip_cache_policy(&mut self) {
        for policy in ["glc", "slc", "dlc", "sc0", "sc1", "nt", "nv"] {
            if !self.statement.skip_operand(policy) {
                self.statement.flag(policy);
            }
        }
        self.statement.modifier("th", Some);
        self.statement.modifier("scope", Some);
    }

    /// With `scale_offset`, an offset in a register counts in accesses and not in bytes.
    fn offset_scale(&mut self, width: Width) -> u32 {
        if self.statement.flag("scale_offset") { width.bytes as u32 } else { 1 }
    }

    pub(super) fn offset(&mut self) -> i64 {
        self.statement.modifier("offset", |it| i32::try_from(integer(it)?).ok()).unwrap_or(0).into()
    }

    /// Takes the registers of the data, if this is where an instruction with its touch has them.
    fn data(&mut self, here: Touch, data: &mut Data) -> Decoded<()> {
        let Data { touch, width, register } = data;
        if *touch != here {
            return Ok(());
        }
        let Named { first: first @ Register::Vector(number), count, half } = self.named()? else {
            return Err(self.statement.unknown_form());
        };
        width.half = width.half.max(half);
        if count != width.bytes.div_ceil(4) || width.half.is_some() && width.bytes > 2 {
            return Err(self.statement.unknown_form());
        }
        let shift = 16 * width.half.unwrap_or(0);
        if here == Touch::Write {
            self.reads.push(Field { shift, bits: 8 * width.bytes as u32 }.span(first));
        } else if width.half.is_some() {
            self.writes.push(Field { shift, bits: 16 }.span(first));
        } else {
            self.writes.push(Span::whole(first, count));
        }
        *register = number;
        Ok(())
    }

    pub(super) fn workgroup(&mut self, data: &mut Data) -> Decoded<Addressing> {
        self.data(Touch::Read, data)?;
        let vector = self.read_vectors(1)?;
        self.data(Touch::Write, data)?;
        Ok(Addressing::Workgroup { vector })
    }

    pub(super) fn by_pointer(&mut self, memory: &str, data: &mut Data) -> Decoded<Addressing> {
        self.data(Touch::Read, data)?;
        let pointer = if self.statement.skip_operand("off") { None } else { Some(self.named()?) };
        self.data(Touch::Write, data)?;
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
        let scale = if has_scalar { self.offset_scale(data.width) } else { 1 };
        Ok(match (memory, vector) {
            ("global", Some(vector)) => Addressing::Global { vector, scalar, scale },
            ("flat", Some(vector)) => Addressing::Flat { vector },
            ("scratch", _) => {
                Addressing::Scratch { vector, scalar, scale: scale * self.offset_scale(data.width) }
            }
            _ => return Err(self.statement.unknown_form()),
        })
    }

    pub(super) fn buffer(&mut self, data: &mut Data) -> Decoded<Addressing> {
        self.data(Touch::Read, data)?;
        self.data(Touch::Write, data)?;
        let (index, offset) = match (self.statement.flag("idxen"), self.statement.flag("offen")) {
            (true, true) => self.read_vectors(2).map(|first| (Some(first), Some(first + 1)))?,
            (true, false) => (Some(self.read_vectors(1)?), None),
            (false, true) => (None, Some(self.read_vectors(1)?)),
            (false, false) if self.statement.skip_operand("off") => (None, None),
            (false, false) => return Err(self.statement.unknown_form()),
        };
        let (resource, scalar_offset) = (self.read_scalars(4)?, self.read_uniform()?);
        Ok(Addressing::Buffer(BufferAddress { resource, index, offset, scalar_offset }))
    }

    fn scalar_load(&mut self, width: Width) -> Decoded<Op> {
        let (to, base) = (self.written_scalars(width.bytes.div_ceil(4))?, self.read_scalars(2)?);
        let (register_offset, offset) = match self.read_uniform()?.origin {
            Origin::Register(Register::Scalar(register)) => (Some(register), self.offset()),
            Origin::Constant(offset) => (None, offset.cast_signed().wrapping_add(self.offset())),
            _ => return Err(self.statement.unknown_form()),
        };
        let scale = if register_offset.is_some() { self.offset_scale(width) } else { 1 };
        Ok(Op::ScalarLoad(ScalarLoad { to, width, base, register_offset, scale, offset }))
    }
}

fn width(name: &str) -> Option<Width> {
    let (_, bytes, is_signed, half) =
        *WIDTHS.iter().find(|it| it.0.split(' ').any(|it| it == name))?;
    Some(Width { bytes, is_signed, half })
}
