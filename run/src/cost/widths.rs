//! The instructions that LLVM would choose for some reads, which depend on how those are aligned.

use std::collections::BTreeSet;
use ukembed_emulate::cost::Read;

const WORD: u32 = 4;

type Addresses = [Option<u32>; 64];

/// The same bytes, in reads that are each as wide as their alignment allows, up to `widest`.
pub(super) fn regroup(reads: &[Read], widest: u32) -> Vec<Read> {
    let mut words = BTreeSet::new();
    for read in reads {
        words.extend(words_from(read.addresses, read.bytes));
    }
    let mut regrouped = Vec::new();
    // The first has the lowest addresses.
    while let Some(&addresses) = words.first() {
        let fits = |bytes: &u32| {
            addresses.iter().flatten().all(|address| address.is_multiple_of(*bytes))
                && words_from(addresses, *bytes).all(|word| words.contains(&word))
        };
        let bytes = [16, 8].into_iter().filter(|bytes| *bytes <= widest).find(fits).unwrap_or(WORD);
        for word in words_from(addresses, bytes) {
            words.remove(&word);
        }
        regrouped.push(Read { bytes, is_transposing: false, addresses });
    }
    regrouped
}

fn words_from(addresses: Addresses, bytes: u32) -> impl Iterator<Item = Addresses> {
    (0..bytes / WORD).map(move |word| addresses.map(|address| Some(address? + word * WORD)))
}

pub(super) fn widest(reads: &[Read]) -> u32 {
    reads.iter().map(|read| read.bytes).max().unwrap_or(WORD)
}
