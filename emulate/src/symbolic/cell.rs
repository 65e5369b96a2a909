//! One byte in a run on symbols.

use super::loss::{Cause, Loss};
use super::term::{INDEX_SHIFT, Kind, Term};
use crate::byte::Byte;
use crate::each::each;
use crate::{Format, Place};

const INDEX: u64 = 7 << INDEX_SHIFT;

/// A number, or a term with the index of one of its bytes. Each byte names its whole term, so bytes
/// can be moved one by one, and those of two terms never pass for one.
#[derive(Clone, Copy, Debug)]
pub struct Cell(pub(super) u64);

impl Cell {
    #[inline(always)]
    pub(super) const fn of(term: Term, index: usize) -> Self {
        Self(term.0 | (index as u64) << INDEX_SHIFT)
    }

    /// Its first `N` bytes.
    #[inline(always)]
    pub(super) fn all_of<const N: usize>(term: Term) -> [Self; N] {
        let mut cells = [Self::ZERO; N];
        each!(index in N => { cells[index] = Self::of(term, index) });
        cells
    }

    /// Its four bytes from `4 * part` on.
    #[inline(always)]
    pub(super) fn word_of(term: Term, part: usize) -> [Self; 4] {
        let (first, step) = (Self::of(term, 4 * part).0, 1 << INDEX_SHIFT);
        [Self(first), Self(first | step), Self(first | (2 * step)), Self(first | (3 * step))]
    }

    #[inline]
    pub(super) fn term(self) -> Term {
        Term(self.0 & !INDEX)
    }

    /// The same byte of another term.
    pub(super) fn in_term(self, term: Term) -> Self {
        Self(term.0 | self.0 & INDEX)
    }

    #[inline]
    pub(super) fn is_known(self) -> bool {
        self.0 <= 0xff
    }

    /// Of a byte that is not known it is 0.
    #[inline]
    pub(super) fn number(self) -> u8 {
        if self.is_known() { self.0 as u8 } else { 0 }
    }

    /// If it is lost and no instruction has met it yet, this one has.
    #[inline]
    pub(super) fn met_at(self, place: Place) -> Self {
        match self.term().loss() {
            Some(Loss { cause, at: None }) => Self::lost_at(cause, place),
            _ => self,
        }
    }

    pub(super) fn lost_at(cause: Cause, place: Place) -> Self {
        Self::of(Term::of_kind(Kind::Lost, Loss { cause, at: Some(place) }.to_bits()), 0)
    }

    /// What an operation with no rule for these makes of them.
    pub(super) fn lost_with<'c>(cells: impl IntoIterator<Item = &'c Self>) -> Self {
        Self::of(Term::lost_with(cells.into_iter().map(|cell| cell.term())), 0)
    }

    /// The term whose first bytes these are, in order, if there is one.
    #[inline]
    pub(super) fn whole(cells: &[Self]) -> Option<Term> {
        let term = cells[0].term();
        let is_own = |(index, cell): (usize, &Self)| cell.0 == Self::of(term, index).0;
        cells.iter().enumerate().all(is_own).then_some(term)
    }

    /// The number that they are, if all are known.
    #[inline]
    pub(super) fn bits(cells: &[Self]) -> Option<u64> {
        cells.iter().rev().try_fold(0, |bits, cell| cell.is_known().then_some(bits << 8 | cell.0))
    }
}

impl PartialEq for Cell {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && !self.term().is(Kind::Lost)
    }
}

impl Byte for Cell {
    const ZERO: Self = Self(0);
    const UNWRITTEN: Self = Self::of(Term::lost(Cause::Unwritten), 0);
    /// Making one takes no longer than fetching it would, and a page of them is large.
    const IS_WORTH_KEEPING: bool = false;

    #[inline]
    fn known(number: u8) -> Self {
        Self(number.into())
    }

    fn is_number(self) -> bool {
        self.is_known()
    }

    fn sign(self) -> Self {
        let term = self.term();
        match term.format() {
            Some(Format::Int(_)) => {
                Self(Term::of_kind(Kind::Sign, term.payload()).0 | self.0 & INDEX)
            }
            _ if self.is_known() => Self::known(self.number().sign()),
            _ if term.is(Kind::Sign) => self,
            _ => Self::lost_with(&[self]),
        }
    }

    fn of_halves([(low, low_half), (high, high_half)]: [(Self, usize); 2]) -> Self {
        match low.is_known() && high.is_known() {
            true => {
                Self::known(u8::of_halves([(low.number(), low_half), (high.number(), high_half)]))
            }
            false => Self::lost_with(&[low, high]),
        }
    }

    fn doubted(by: Place) -> Option<Self> {
        Some(Self::lost_at(Cause::Unsound, by))
    }

    fn is_doubted(self) -> bool {
        self.term().loss().is_some_and(|loss| loss.cause == Cause::Unsound)
    }
}
