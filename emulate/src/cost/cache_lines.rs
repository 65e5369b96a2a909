//! How much of the cache lines that it touches a load uses.

use std::ops::{AddAssign, Range};

use crate::assembly::Descriptor;
use crate::bits::set_bits;
use crate::memory::Request;
use crate::target::Family;

/// What loads took from global memory. Each wave's instruction is counted by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// Bytes that several lanes load count once.
    pub bytes: u64,
    /// 0 where the size of a line is not known.
    pub bytes_of_lines: u64,
}

/// The size of a line of the vector cache, where AMD publishes it: in `kfd_crat.c` of Linux's driver,
/// and for CDNA 3 and 4 in `amdgpu_kernel_optimization_guide.md` of nod-ai/amd-shark-ai.
pub(super) fn line_bytes(descriptor: &Descriptor) -> Option<u64> {
    match descriptor.target.family {
        Family::Cdna2 => Some(64),
        Family::Cdna3 | Family::Cdna4 | Family::Rdna3 => Some(128),
        Family::Cdna1 | Family::Rdna4 | Family::Cdna5 => None,
    }
}

impl Loaded {
    pub(super) fn by(request: &Request, line_bytes: Option<u64>) -> Self {
        let mut spans = Vec::new();
        for lane in set_bits(request.lanes) {
            let start = request.addresses[lane];
            let length = request.unguarded(lane) as u64;
            if length > 0 {
                spans.push(start..start.saturating_add(length));
            }
        }
        spans.sort_unstable_by_key(|span| span.start);
        let bytes_of_lines = line_bytes.map_or(0, |size| {
            size * covered(spans.iter().map(|span| span.start / size..span.end.div_ceil(size)))
        });
        Self { bytes: covered(spans.into_iter()), bytes_of_lines }
    }
}

/// How many numbers are in any of the spans, which come in the order of their starts.
fn covered(spans: impl Iterator<Item = Range<u64>>) -> u64 {
    let (mut count, mut reached) = (0, 0);
    for span in spans {
        count += span.end.saturating_sub(span.start.max(reached));
        reached = reached.max(span.end);
    }
    count
}

impl AddAssign for Loaded {
    fn add_assign(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.bytes_of_lines += other.bytes_of_lines;
    }
}
