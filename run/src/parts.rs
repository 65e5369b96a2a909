//! Which elements of a buffer the workgroups that were run had to write, and whether they did.

use crate::compare::{Comparison, Stored};
use crate::region::Region;
use crate::tensor::Tensor;
use crate::verdict::{Difference, DifferenceKind, Verdict};
use std::ops::Range;
use ukembed_emulate::{Buffer, Written};

/// The most elements of one buffer that are compared at once.
pub const MOST_ELEMENTS: u64 = 1 << 23;

/// What one workgroup stored in a buffer, or what all of them did. It is still to be compared.
pub struct Part<'t> {
    pub buffer: usize,
    pub workgroup: Option<[u32; 3]>,
    pub stored: Stored<'t>,
    /// Where it is of all workgroups, the positions that each stored, in order.
    writers: Vec<(Range<u64>, [u32; 3])>,
}

impl Part<'_> {
    /// Gives each difference its buffer and its workgroups.
    pub(crate) fn attribute(&self, comparison: &mut Comparison) {
        let writer_of = |position: &u64| {
            let after = self.writers.partition_point(|(range, _)| range.start <= *position);
            let (range, workgroup) = self.writers.get(after.checked_sub(1)?)?;
            range.contains(position).then_some(*workgroup)
        };
        for difference in &mut comparison.differences {
            difference.buffer = self.buffer;
            if difference.position.is_some() {
                difference.workgroups.extend(comparison.wrong.iter().filter_map(writer_of));
                difference.workgroups.dedup();
            }
        }
    }
}

/// What one workgroup wrote in one buffer.
pub struct Writes<'w> {
    pub workgroup: [u32; 3],
    pub runs: Vec<&'w Written>,
}

/// A buffer that a case writes.
pub struct Output<'t, 'b> {
    pub buffer: usize,
    pub tensor: &'t Tensor,
    /// What it held, unless each of its elements is to be written.
    pub before: Option<&'b dyn Buffer>,
    /// What each workgroup gets of it, where that is known beforehand.
    pub tile: Option<Region>,
    /// How many workgroups there are.
    pub workgroups: u64,
}

impl<'t> Output<'t, '_> {
    /// For a run of all workgroups.
    pub fn whole(&self, all: &[Writes<'_>]) -> Part<'t> {
        let runs = Vec::from_iter(all.iter().flat_map(|writes| &writes.runs).copied());
        let mut writers = Vec::new();
        for Writes { workgroup, runs } in all {
            writers.extend(runs.iter().map(|run| (self.positions_in(run), *workgroup)));
        }
        writers.sort_unstable_by_key(|(range, _)| range.start);
        Part { writers, ..self.owned(self.tensor.whole(), &runs, None) }
    }

    /// For a run of only some.
    pub fn sampled(&self, all: &[Writes<'_>], verdict: &mut Verdict) -> Vec<Part<'t>> {
        if let Some(tile) = &self.tile {
            return self.tiles(tile, all, verdict);
        }
        let boxes =
            Vec::from_iter(all.iter().map(|it| self.tensor.whole().around(self.positions(it))));
        let largest = boxes.iter().flatten().max_by_key(|region| region.elements());
        if largest.is_some_and(|region| region.elements() > MOST_ELEMENTS) {
            verdict.undecided =
                Some("a workgroup's stores lie too far apart to be compared".into());
            return Vec::new();
        }
        if let Some(tile) = largest.filter(|tile| tile.tiles() == self.workgroups) {
            let is_in_one_tile =
                |it: &Region| tile.tile_at(it.position(0)).count_of(it.last_position()).is_some();
            if boxes.iter().flatten().all(is_in_one_tile) {
                return self.tiles(tile, all, verdict);
            }
        }
        self.boxes(boxes, all, verdict)
    }

    /// IREE may deal tiles to workgroups in any order, so a workgroup's is the one that it wrote in.
    fn tiles(&self, tile: &Region, all: &[Writes<'_>], verdict: &mut Verdict) -> Vec<Part<'t>> {
        let mut parts = Vec::new();
        for writes in all {
            let workgroup = Some(writes.workgroup);
            if let Some(first) = self.positions(writes).next() {
                let tile = tile.tile_at(first);
                if parts.iter().any(|part: &Part<'_>| part.stored.region == tile) {
                    let message = format!(
                        "never writes some tile: two workgroups both write that of {:?}",
                        self.tensor.indices(first)
                    );
                    verdict
                        .add(Some(Difference::new(DifferenceKind::Unwritten, message)), workgroup);
                }
                parts.push(self.owned(tile, &writes.runs, workgroup));
            } else if self.before.is_none() {
                let silent = Difference::new(DifferenceKind::Unwritten, "writes nothing".into());
                verdict.add(Some(silent), workgroup);
            }
        }
        parts
    }

    /// No other workgroup writes in `region`.
    fn owned(&self, region: Region, runs: &[&Written], workgroup: Option<[u32; 3]>) -> Part<'t> {
        let operand = self.tile.is_none().then_some(self.buffer);
        let mut stored = Stored::new(self.tensor, operand, region, runs);
        self.before.inspect(|before| stored.keep_the_rest(*before));
        stored.is_owned = true;
        Part { buffer: self.buffer, workgroup, stored, writers: Vec::new() }
    }

    /// Where workgroups do not each have a tile, only the count of what they wrote shows a gap.
    fn boxes(
        &self,
        boxes: Vec<Option<Region>>,
        all: &[Writes<'_>],
        verdict: &mut Verdict,
    ) -> Vec<Part<'t>> {
        let mut parts = Vec::new();
        for (region, writes) in boxes.into_iter().zip(all) {
            let Some(region) = region else { continue };
            let stored = Stored::new(self.tensor, Some(self.buffer), region, &writes.runs);
            let workgroup = Some(writes.workgroup);
            parts.push(Part { buffer: self.buffer, workgroup, stored, writers: Vec::new() });
        }
        // The first workgroup has a whole share, so no other stores more than `most`.
        let most = parts.iter().map(|part| part.stored.count()).max().unwrap_or(0);
        let elements = self.tensor.elements();
        let falls_short = most.saturating_mul(self.workgroups) < elements;
        if falls_short && self.before.is_none() && verdict.stop.is_none() {
            let message = format!(
                "never writes some of the {elements} elements of operand {}: each of {} workgroups writes up to {most}",
                self.buffer, self.workgroups
            );
            verdict.add(Some(Difference::new(DifferenceKind::Unwritten, message)), None);
        }
        parts
    }

    /// Each element of which a byte was written.
    fn positions(&self, writes: &Writes<'_>) -> impl Iterator<Item = u64> {
        writes.runs.iter().flat_map(|run| self.positions_in(run))
    }

    fn positions_in(&self, run: &Written) -> Range<u64> {
        let size = self.tensor.element_bytes() as u64;
        run.offset / size..(run.offset + run.bytes.len() as u64).div_ceil(size)
    }
}

/// The first write to a buffer that is only to be read.
pub fn check_input(all: &[Writes<'_>], verdict: &mut Verdict) {
    for writes in all {
        let difference = writes.runs.first().map(|run| {
            let message = format!("writes out of bounds: operand {} is an input", run.buffer);
            Difference {
                store: Some(run.place),
                buffer: run.buffer,
                ..Difference::new(DifferenceKind::Stray, message)
            }
        });
        verdict.add(difference, Some(writes.workgroup));
    }
}
