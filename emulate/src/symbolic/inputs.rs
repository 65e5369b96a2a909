//! The symbols that buffers start with: an atom for each element.

use super::algebra::{Algebra, Function};
use super::cell::Cell;
use super::field::{Field, Key};
use super::term::{Kind, Term};
use super::vectors::with_wide_vectors;
use crate::each::each;
use crate::{Buffer, Format};

#[derive(Clone, Copy)]
pub struct SymbolBuffer {
    field: Field,
    key: Key,
    format: Format,
    /// An element with no fingerprint yet or, where a byte holds two, such a pair.
    blank: Term,
    size: u64,
    is_only_read: bool,
}

impl Algebra {
    /// `number` tells it from the others, and `size` is in bytes.
    pub fn buffer(&self, number: usize, format: Format, size: u64) -> SymbolBuffer {
        let key = self.field.key(Self::name(Function::Input, format, number as u64));
        let blank = match format {
            Format::F4E2M1 => Term::of_kind(Kind::Pair, 0),
            _ => Term::atom(format, 0),
        };
        SymbolBuffer { field: self.field, key, format, blank, size, is_only_read: false }
    }

    /// What a buffer first holds at each of these positions.
    pub fn inputs(&self, buffer: &SymbolBuffer, positions: &[u64]) -> Vec<Term> {
        if buffer.blank.is(Kind::Pair) {
            let half = |at: &u64| self.half(Cell::of(buffer.unit(at / 2), 0), (at % 2) as usize);
            return positions.iter().map(half).collect();
        }
        let (buffer, mut terms) = (*buffer, vec![buffer.blank; positions.len()]);
        let room = &mut terms[..positions.len()];
        with_wide_vectors(
            #[inline(always)]
            || each!(at in positions.len() => { room[at] = buffer.unit(positions[at]) }),
        );
        terms
    }
}

impl SymbolBuffer {
    /// See [`Buffer::is_only_read`].
    pub fn only_read(self) -> Self {
        Self { is_only_read: true, ..self }
    }

    /// An element, or a pair.
    #[inline(always)]
    fn unit(&self, position: u64) -> Term {
        match self.blank.is(Kind::Lost) {
            true => self.blank,
            false => Term(self.blank.0 | self.field.random(self.key, position)),
        }
    }

    #[inline(always)]
    fn fill_with<const BYTES: usize>(&self, offset: u64, cells: &mut [Cell]) {
        let (position, first) = (offset / BYTES as u64, offset as usize % BYTES);
        if let (0, (units, [])) = (first, cells.as_chunks_mut::<BYTES>()) {
            each!(at in units.len() => { units[at] = Cell::all_of(self.unit(position + at as u64)) });
            return;
        }
        for (cell, byte) in cells.iter_mut().zip(first..) {
            *cell = Cell::of(self.unit(position + (byte / BYTES) as u64), byte % BYTES);
        }
    }
}

impl Buffer<Cell> for SymbolBuffer {
    fn size(&self) -> u64 {
        self.size
    }

    fn is_only_read(&self) -> bool {
        self.is_only_read
    }

    fn fill(&self, offset: u64, cells: &mut [Cell]) {
        match self.format.bits() {
            64 => self.fill_with::<8>(offset, cells),
            32 => self.fill_with::<4>(offset, cells),
            16 => self.fill_with::<2>(offset, cells),
            _ => self.fill_with::<1>(offset, cells),
        }
    }
}
