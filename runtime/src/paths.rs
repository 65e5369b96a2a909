//! The perfect hash from a path to its file: phf's algorithm and generator, over a quicker hash
//! than its SipHash. The keys are fixed at build time, so there is no attacker to resist.

#[doc(hidden)]
pub struct Paths {
    pub key: u64,
    pub displacements: &'static [(u32, u32)],
    /// For each slot, a position in the table's files.
    pub slots: &'static [u32],
}

impl Paths {
    /// The only file that `path` can be.
    #[inline]
    pub(crate) fn candidate(&self, path: &str) -> Option<usize> {
        let [bucket, f1, f2] = path_hashes(path, self.key);
        let (d1, d2) =
            self.displacements[bucket.checked_rem(self.displacements.len() as u32)? as usize];
        let slot = phf_shared::displace(f1, f2, d1, d2).checked_rem(self.slots.len() as u32)?;
        Some(self.slots[slot as usize] as usize)
    }
}

/// phf's `g`, `f1` and `f2`. Generated tables depend on these exact values.
#[inline]
pub fn path_hashes(path: &str, key: u64) -> [u32; 3] {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let bytes = path.as_bytes();
    let (words, rest) = bytes.as_chunks();
    let state = words
        .iter()
        .fold(mix(key, bytes.len() as u64), |state, word| mix(state, u64::from_le_bytes(*word)));
    let short = || rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    let first = mix(state, bytes.last_chunk().map_or_else(short, |word| u64::from_le_bytes(*word)));
    let second = mix(first, key);
    [(second >> 32) as u32, second as u32, first as u32]
}
