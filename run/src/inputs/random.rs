//! Seeded numbers.

/// SplitMix64's finaliser: a seeded stream that can be read at any position.
#[inline]
pub(crate) fn random(operand: usize, position: u64) -> u64 {
    let seed = (position * 8 + operand as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
