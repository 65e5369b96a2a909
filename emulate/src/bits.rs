//! Masks of lanes, waves and bytes.

/// The positions of the bits that are set, lowest first.
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A mask of the lowest `count` bits, or of all 64.
pub(crate) fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

/// The lowest `width` bits, as a signed number.
pub(crate) fn signed(bits: i64, width: u32) -> i64 {
    let unused = 64 - width.min(64);
    if width == 0 { 0 } else { bits << unused >> unused }
}
