//! Bank conflicts of reads of workgroup memory, by the measurements that AMD's engineers publish.
//!
//! A read is served in phases, each for a fixed set of lanes. A phase is repeated for each further
//! word that its lanes want from one bank.

use std::ops::{AddAssign, Mul};

use crate::assembly::Descriptor;
use crate::bits::set_bits;

const WORD_BYTES: u32 = 4;

/// A bit for each lane that one phase serves.
type Phase = u64;

const QUARTERS: [Phase; 4] = [0xffff, 0xffff << 16, 0xffff << 32, 0xffff << 48];
const HALVES: [Phase; 2] = [0xffff_ffff, 0xffff_ffff << 32];
const EIGHTS_IN_ORDER: [Phase; 4] = [0xff, 0xff << 8, 0xff << 16, 0xff << 24];
/// Lanes 0-3 with 20-23, 4-7 with 16-19, 8-11 with 28-31, and 12-15 with 24-27. Then each plus 32.
const CROSSED_EIGHTS: [Phase; 8] = {
    let [a, b, c, d] = [0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000];
    [a, b, c, d, a << 32, b << 32, c << 32, d << 32]
};
/// Lanes 0-3, 12-15 and 20-27, and the rest of the first 32. Then each plus 32.
const CROSSED_SIXTEENS: [Phase; 4] = {
    let [a, b] = [0x0ff0_f00f, 0xf00f_0ff0];
    [a, b, a << 32, b << 32]
};

/// A processor's rule.
#[derive(Clone, Copy, Debug)]
pub struct Banks {
    count: u32,
    /// Those of a read of 4, of 8 and of 16 bytes for each lane.
    phases: [&'static [Phase]; 3],
}

/// One wave's read of workgroup memory. A `ds_read2` is two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    /// For each lane.
    pub bytes: u32,
    pub is_transposing: bool,
    /// `None` for a lane that is not active.
    pub addresses: [Option<u32>; 64],
}

/// How many phases some reads take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Phases {
    /// With no conflict.
    pub least: u64,
    pub extra: u64,
}

impl Banks {
    /// `None` unless this processor was measured, with waves of this size. A wave of 32 lanes
    /// has only the first half of the phases.
    pub(crate) fn of(descriptor: &Descriptor) -> Option<Self> {
        let (count, phases): (u32, [&[Phase]; 3]) =
            match (descriptor.processor.as_str(), descriptor.target.lanes) {
                ("gfx942", 64) | ("gfx1100", 32) => (32, [&HALVES, &QUARTERS, &CROSSED_EIGHTS]),
                ("gfx950", 64) => (64, [&[u64::MAX], &HALVES, &CROSSED_SIXTEENS]),
                ("gfx1201", 32) => (32, [&HALVES, &QUARTERS, &EIGHTS_IN_ORDER]),
                _ => return None,
            };
        Some(Self { count, phases })
    }

    /// After this many bytes, the banks start again.
    pub fn period(&self) -> u32 {
        self.count * WORD_BYTES
    }

    /// `None` for a kind of read that was not measured: another width, a transposing one, or one
    /// that is not aligned to its width.
    pub fn phases(&self, read: &Read) -> Option<Phases> {
        let width = [4, 8, 16].iter().position(|bytes| *bytes == read.bytes)?;
        let is_aligned = read.addresses.iter().flatten().all(|it| it.is_multiple_of(read.bytes));
        if read.is_transposing || !is_aligned {
            return None;
        }
        let mut total = Phases::default();
        for phase in self.phases[width] {
            let most = self.most_words_in_a_bank(read, *phase);
            if most > 0 {
                total += Phases { least: 1, extra: most - 1 };
            }
        }
        Some(total)
    }

    /// Lanes that read the same word share it.
    fn most_words_in_a_bank(&self, read: &Read, phase: Phase) -> u64 {
        let mut words = Vec::new();
        for address in set_bits(phase).filter_map(|lane| read.addresses[lane]) {
            let first = address / WORD_BYTES;
            words.extend(first..first + read.bytes / WORD_BYTES);
        }
        words.sort_unstable();
        words.dedup();
        let mut in_bank = vec![0; self.count as usize];
        for word in words {
            in_bank[(word % self.count) as usize] += 1;
        }
        in_bank.into_iter().max().unwrap_or(0)
    }
}

impl AddAssign for Phases {
    fn add_assign(&mut self, other: Self) {
        self.least += other.least;
        self.extra += other.extra;
    }
}

impl Mul<u64> for Phases {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self { least: self.least * times, extra: self.extra * times }
    }
}
