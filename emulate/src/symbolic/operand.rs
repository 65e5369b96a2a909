//! The cells that one lane takes for a source.

use super::cell::Cell;
use super::registers::Symbols;
use super::term::Kind;
use crate::Format;
use crate::byte::Byte;
use crate::each::each;
use crate::instruction::{Extension, Origin, Register, Source};
use crate::opcodes::Type;
use crate::wave::{Registers, Shadow};

/// A source or a result, from its lowest byte. Only as many count as its type has.
pub(super) type Operand = [Cell; 8];

#[inline]
pub(super) fn known(number: u64) -> Operand {
    let mut cells = [Cell::ZERO; 8];
    each!(byte in 8 => { cells[byte] = Cell(number >> (8 * byte) & 0xff) });
    cells
}

#[inline]
pub(super) fn bytes_of(kind: Type) -> usize {
    kind.bits().div_ceil(8) as usize
}

impl Symbols<'_> {
    /// `None` if all of it is known. The registers' numbers then give it, with its modifiers.
    #[inline]
    pub(super) fn unknown_operand(
        &self,
        source: &Source,
        kind: Type,
        registers: &Registers,
        lane: usize,
    ) -> Option<Operand> {
        let mut cells = known(0);
        match source.origin {
            Origin::Constant(_) | Origin::LaneId => return None,
            Origin::Scc => cells[0] = self.scc?,
            Origin::Mask(first) => cells[0] = self.unknown_flag(first, lane)?,
            Origin::Register(first) => {
                for part in 0..source.field.bits.div_ceil(32) as usize {
                    cells.as_chunks_mut().0[part] = match first {
                        Register::Scalar(first) => self.scalar(registers, first + part),
                        Register::Vector(first) => self.vector(registers, first + part, lane),
                    };
                }
            }
        }
        let count = source.field.bits.div_ceil(8) as usize;
        if count < 4 {
            cells.copy_within(source.field.shift as usize / 8..4, 0);
            cells[count..].fill(Cell::ZERO);
        }
        if cells[..bytes_of(kind)].iter().all(|cell| cell.is_known()) {
            return None;
        }
        if source.cleared | source.flipped != 0 || source.extension != Extension::Zero {
            self.modify(source, &mut cells);
        }
        Some(cells)
    }

    /// A lane's bit of a mask, unless that is known.
    fn unknown_flag(&self, first: usize, lane: usize) -> Option<Cell> {
        let cell = self.scalars[first + lane / 32]?[lane / 8 % 4];
        // Half of a test's mask could be taken for the other half of another mask.
        if cell.term().is(Kind::NanTest) && cell != Cell::of(cell.term(), lane / 32) {
            return Some(self.nan_tests.as_lost(cell));
        }
        (!cell.is_known() && !self.nan_tests.is_known(cell, lane)).then_some(cell)
    }

    fn modify(&self, source: &Source, cells: &mut Operand) {
        let algebra = self.algebra;
        let sign_bit = source.cleared | source.flipped;
        if sign_bit != 0 {
            let is_its_sign = |format: &Format| sign_bit == 1 << (format.bits() - 1);
            let format = [Format::F16, Format::F32, Format::F64].into_iter().find(is_its_sign);
            let mut term =
                format.map_or(Cell::lost_with(&*cells).term(), |it| algebra.read(cells, it));
            if source.cleared != 0 {
                term = algebra.absolute(term);
            }
            if source.flipped != 0 {
                term = algebra.negate(term);
            }
            let count = format.map_or(8, |it| it.bits() as usize / 8);
            cells[..count].copy_from_slice(&Cell::all_of::<8>(term)[..count]);
        }
        match source.extension {
            Extension::Zero => {}
            Extension::Sign => {
                let count = source.field.bits.div_ceil(8) as usize;
                let sign = cells[count - 1].sign();
                cells[count..].fill(sign);
            }
            Extension::Bf16ToF32 => {
                *cells =
                    Cell::all_of(algebra.convert(algebra.read(cells, Format::Bf16), Format::F32));
            }
            Extension::F16ToF32 => {
                *cells =
                    Cell::all_of(algebra.convert(algebra.read(cells, Format::F16), Format::F32));
            }
        }
    }
}
