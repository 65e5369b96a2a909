//! The key under which a path is in the perfect hash.

/// A quick 64-bit digest of `path`. phf's SipHash is slow on long keys, and this gives it a short
/// one. The generator picks a `seed` under which no two paths of a table collide.
///
/// Generated tables depend on these exact values.
#[inline]
pub fn digest(path: &str, seed: u64) -> u64 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let bytes = path.as_bytes();
    let (words, rest) = bytes.as_chunks();
    let state = words
        .iter()
        .fold(mix(seed, bytes.len() as u64), |state, word| mix(state, u64::from_le_bytes(*word)));
    let short = || rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    mix(state, bytes.last_chunk().map_or_else(short, |word| u64::from_le_bytes(*word)))
}
