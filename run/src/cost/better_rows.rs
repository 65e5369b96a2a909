//! Finding a row length with which an allocation's reads would not conflict, by moving their addresses.
//!
//! Reads are split or joined as their new alignment would make LLVM do. The answer is the shortest
//! length that has no conflict and still fits in workgroup memory.

use crate::lines::{SourceLines, allocations_at};
use std::collections::{BTreeMap, BTreeSet};
use ukembed_diagnostics::Result;
use ukembed_emulate::cost::{Banks, Read, Traffic};
use ukembed_iree::Usage;
use ukembed_model::Allocation;
use ukembed_verify::cases::CaseSubject;
use ukembed_verify::cost::BetterRows;
use ukembed_verify::session::Session;

/// LLVM may leave up to this many bytes between two allocations.
const ALIGNMENT: u64 = 16;
const WORD: u32 = 4;
const WIDEST_READ: u32 = 16;

pub(super) fn find(
    session: &Session<'_>,
    subject: &CaseSubject<'_>,
    usage: &Usage,
    traffic: &Traffic,
    lines: &SourceLines,
) -> Result<Vec<BetterRows>> {
    let mut found = Vec::new();
    let (Some(kernel), Some(banks)) = (subject.kernel, traffic.banks) else { return Ok(found) };
    if is_padded_by_iree(subject, usage) {
        return Ok(found);
    }
    let generic = session.generic(kernel.source)?;
    let mut used_at = BTreeMap::new();
    for (place, _) in traffic.reads.keys() {
        if let Some(line) = lines.line_of(*place) {
            used_at.entry(*place).or_insert_with(|| allocations_at(&generic, kernel, &[line]));
        }
    }
    let mut room = subject.facts.workgroup_memory.saturating_sub(usage.workgroup_memory);
    for allocation in &kernel.function.allocations {
        let is_its_own = |place| used_at.get(place).is_some_and(|used| *used == [allocation.at]);
        let own = traffic.reads.keys().filter(|(place, _)| is_its_own(place));
        // Machine code does not say where an allocation starts, but its first element is read.
        let start = own.flat_map(|(_, read)| read.addresses).flatten().min();
        let Some(layout) = start.and_then(|start| Layout::of(allocation, start)) else { continue };
        let all_reads = traffic.reads.keys().map(|(_, read)| read);
        let reads = Vec::from_iter(all_reads.filter(|read| layout.holds(read)).cloned());
        if let Some(row_bytes) = layout.better_row_bytes(&reads, banks, room) {
            room -= layout.growth(row_bytes);
            let elements = |bytes: u32| u64::from(bytes) * 8 / layout.element_bits;
            let [length, better_length] = [layout.row_bytes, row_bytes].map(elements);
            found.push(BetterRows { allocation: allocation.at, length, better_length });
        }
    }
    Ok(found)
}

/// Unless a pattern forbids it, IREE lengthens rows itself. They are then not what the kernel says.
pub(super) fn is_padded_by_iree(subject: &CaseSubject<'_>, usage: &Usage) -> bool {
    let allocations = subject.kernel.iter().flat_map(|kernel| &kernel.function.allocations);
    let sizes = allocations.map(|it| it.bytes.unwrap_or(0).next_multiple_of(ALIGNMENT));
    usage.workgroup_memory > sizes.sum()
}

/// Where an allocation's rows lie in workgroup memory.
struct Layout {
    start: u32,
    rows: u32,
    row_bytes: u32,
    element_bits: u64,
}

impl Layout {
    fn of(allocation: &Allocation, start: u32) -> Option<Self> {
        let rows = allocation.rows?;
        let row_bytes = u32::try_from(rows.length.checked_mul(rows.element_bits)? / 8).ok()?;
        let count = u32::try_from(allocation.bytes?).ok()?.checked_div(row_bytes)?;
        Some(Self { start, rows: count, row_bytes, element_bits: rows.element_bits })
    }

    fn holds(&self, read: &Read) -> bool {
        let is_inside = |address: &u32| {
            address.checked_sub(self.start).is_some_and(|it| it / self.row_bytes < self.rows)
        };
        read.addresses.iter().flatten().all(is_inside)
    }

    fn growth(&self, row_bytes: u32) -> u64 {
        u64::from(row_bytes.saturating_sub(self.row_bytes)) * u64::from(self.rows)
    }

    /// The shortest that holds all that is read, and needs no more than `room` further bytes.
    /// `None` also if the reads do not conflict as they are, or some have no rule.
    fn better_row_bytes(&self, reads: &[Read], banks: Banks, room: u64) -> Option<u32> {
        let used = self.used_bytes(reads);
        if extra_phases(reads, banks)? == 0 || used > self.row_bytes {
            return None;
        }
        // Reads that LLVM could have joined and did not, it will not join in other rows either.
        let could_be_wider = widest(&regroup(reads, WIDEST_READ)) > widest(reads);
        let most_bytes = if could_be_wider { widest(reads) } else { WIDEST_READ };
        // Rows that split every read into words would only trade conflicts for instructions.
        let alignment = widest(reads).min(8);
        let is_free_of_conflicts = |row_bytes: &u32| {
            let moved = Vec::from_iter(reads.iter().map(|read| self.moved(read, *row_bytes)));
            extra_phases(&regroup(&moved, most_bytes), banks) == Some(0)
        };
        let fits = |bytes: &u32| bytes.is_multiple_of(alignment) && self.growth(*bytes) <= room;
        (used..used + banks.period()).filter(fits).find(is_free_of_conflicts)
    }

    /// How far into a row the reads go.
    fn used_bytes(&self, reads: &[Read]) -> u32 {
        let mut used = 0;
        for read in reads {
            for address in read.addresses.iter().flatten() {
                used = used.max((address - self.start) % self.row_bytes + read.bytes);
            }
        }
        used
    }

    /// The read as it would be with rows of this size.
    fn moved(&self, read: &Read, row_bytes: u32) -> Read {
        let moved = |address: u32| {
            let offset = address - self.start;
            self.start + offset / self.row_bytes * row_bytes + offset % self.row_bytes
        };
        Read { addresses: read.addresses.map(|address| address.map(moved)), ..read.clone() }
    }
}

fn extra_phases(reads: &[Read], banks: Banks) -> Option<u64> {
    reads.iter().map(|read| Some(banks.phases(read)?.extra)).sum()
}

type Addresses = [Option<u32>; 64];

/// The same bytes, in the reads that LLVM would choose: each as wide as its alignment allows, up to `widest`.
fn regroup(reads: &[Read], widest: u32) -> Vec<Read> {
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

fn widest(reads: &[Read]) -> u32 {
    reads.iter().map(|read| read.bytes).max().unwrap_or(WORD)
}
