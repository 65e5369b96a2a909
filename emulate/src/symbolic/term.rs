//! A value in a run on symbols, in 64 bits: its kind, room for the index of a byte, and a payload.

use super::loss::{Cause, Loss};
use crate::Format;

pub(super) const INDEX_SHIFT: u32 = 56;
pub(super) const KIND_SHIFT: u32 = 59;
pub(super) const PAYLOAD: u64 = (1 << INDEX_SHIFT) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Term(pub(super) u64);

/// The kinds that are no number of a format. Their payload is a fingerprint, unless they say otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The payload is a [`Loss`]. Kind 0 is left for a cell that is known, whose payload is its number.
    Lost = 1,
    /// A byte that has the top bit of an integer's byte throughout. Only a cell is of this kind.
    Sign,
    /// A maximum or a minimum that may still grow. The payload is its number in `Extremes`.
    Extreme,
    /// The mask of a test for NaNs. The payload is the test's number.
    NanTest,
    /// The steps by which an f32 is rounded to a bf16: bit 16 of it,
    KeptBit,
    /// its bits with that one and 0x7fff added,
    Biased,
    /// and its bits with that of a quiet NaN set.
    Quieted,
    /// Two numbers of four bits, in one byte of an input.
    Pair,
}

/// Each has two kinds of number, and the odd one is for compounds. Those before are only ever atoms.
const FIRST_WIDE: u64 = 16;
const FORMATS: [Option<Format>; 32] = {
    use Format::*;
    let small = [F4E2M1, F8E4M3, F8E5M2, F8E4M3Fnuz, F8E5M2Fnuz, F8E8M0];
    let wide = [F16, Bf16, F32, F64, Int(8), Int(16), Int(32), Int(64)];
    let mut formats = [None; 32];
    let mut kind = FIRST_WIDE as usize - small.len();
    while kind < 32 {
        formats[kind] = Some(match kind.checked_sub(FIRST_WIDE as usize) {
            Some(rest) => wide[rest / 2],
            None => small[kind + small.len() - FIRST_WIDE as usize],
        });
        kind += 1;
    }
    formats
};
pub(super) const COMPOUND: u64 = 1 << KIND_SHIFT;

impl Term {
    #[inline]
    pub(super) const fn of_kind(kind: Kind, payload: u64) -> Self {
        Self((kind as u64) << KIND_SHIFT | payload)
    }

    #[inline]
    pub(super) const fn lost(cause: Cause) -> Self {
        Self::of_kind(Kind::Lost, Loss { cause, at: None }.to_bits())
    }

    /// A number that is exactly one symbol: an input, a constant, or what an operation gave that
    /// the algebra does not look into. It is lost for a format that has no kind.
    #[inline]
    pub(super) fn atom(format: Format, fingerprint: u64) -> Self {
        use Format::*;
        let kind = match format {
            F4E2M1 => 10,
            F8E4M3 => 11,
            F8E5M2 => 12,
            F8E4M3Fnuz => 13,
            F8E5M2Fnuz => 14,
            F8E8M0 => 15,
            F16 => 16,
            Bf16 => 18,
            F32 => 20,
            F64 => 22,
            Int(8) => 24,
            Int(16) => 26,
            Int(32) => 28,
            Int(64) => 30,
            Int(_) | F6E2M3 | F6E3M2 => return Self::lost(Cause::NoRule),
        };
        debug_assert!(FORMATS[kind as usize] == Some(format));
        Self(kind << KIND_SHIFT | fingerprint)
    }

    /// A sum of atoms and of products of two, which was computed in the format of this number.
    #[inline]
    pub(super) fn compound(self, fingerprint: u64) -> Self {
        match self.0 >> KIND_SHIFT {
            FIRST_WIDE.. => Self(self.0 & !PAYLOAD | COMPOUND | fingerprint),
            _ => Self::lost(Cause::NoRule),
        }
    }

    #[inline(always)]
    pub(super) fn is(self, kind: Kind) -> bool {
        self.0 >> KIND_SHIFT == kind as u64
    }

    #[inline]
    pub(super) fn is_compound(self) -> bool {
        self.0 >> KIND_SHIFT >= FIRST_WIDE && self.0 & COMPOUND != 0
    }

    /// `None` unless it is an atom or a compound.
    #[inline]
    pub(super) fn format(self) -> Option<Format> {
        FORMATS[(self.0 >> KIND_SHIFT) as usize]
    }

    /// Whether both are numbers of one format in which sums are followed.
    #[inline(always)]
    pub(super) fn can_add(self, other: Self) -> bool {
        self.0 >> KIND_SHIFT >= FIRST_WIDE && (self.0 ^ other.0) >> (KIND_SHIFT + 1) == 0
    }

    #[inline]
    pub(super) fn payload(self) -> u64 {
        self.0 & PAYLOAD
    }

    #[inline]
    pub fn loss(self) -> Option<Loss> {
        self.is(Kind::Lost).then(|| Loss::of_bits(self.payload()))
    }

    /// What an operation with no rule for these makes of them.
    pub(super) fn lost_with(terms: impl IntoIterator<Item = Self>) -> Self {
        let earlier = terms.into_iter().filter(|term| term.is(Kind::Lost)).max();
        earlier.unwrap_or(Self::lost(Cause::NoRule))
    }
}
