//! What loads, stores and moves between lanes carry: a number, or a cell of a symbolic run.

use crate::Place;

/// One lane of a register, from its lowest byte.
pub(crate) type Word<B> = [B; 4];

/// Two are equal only if they are sure to hold the same bits.
pub trait Byte: Copy + PartialEq + 'static {
    const ZERO: Self;
    /// What memory holds before it is written.
    const UNWRITTEN: Self;
    /// Whether what a buffer first holds is worth keeping, once a page of it is made.
    const IS_WORTH_KEEPING: bool;

    fn known(number: u8) -> Self;

    fn is_number(self) -> bool;

    /// The byte that has this one's top bit throughout.
    fn sign(self) -> Self;

    /// The byte that has one half of each of these bytes. Half 0 is the low one.
    fn of_halves(halves: [(Self, usize); 2]) -> Self;

    /// What stands for a byte that this instruction should not have read. A number has no such
    /// mark, and is followed as a suspect.
    fn doubted(by: Place) -> Option<Self>;

    fn is_doubted(self) -> bool;
}

impl Byte for u8 {
    const ZERO: Self = 0;
    /// It is a NaN in most formats, so it shows in results.
    const UNWRITTEN: Self = 0xff;
    const IS_WORTH_KEEPING: bool = true;

    #[inline]
    fn known(number: u8) -> Self {
        number
    }

    fn is_number(self) -> bool {
        true
    }

    #[inline]
    fn sign(self) -> Self {
        (self.cast_signed() >> 7).cast_unsigned()
    }

    fn of_halves(halves: [(Self, usize); 2]) -> Self {
        let [low, high] = halves.map(|(byte, half)| byte >> (4 * half) & 0xf);
        high << 4 | low
    }

    #[inline]
    fn doubted(_: Place) -> Option<Self> {
        None
    }

    #[inline]
    fn is_doubted(self) -> bool {
        false
    }
}
