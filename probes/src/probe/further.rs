//! The probes that `run` adds to those of `lower`: more sizes, where a pattern admits them.

use super::plan::Planner;
use super::reach::Form;
use super::shape::{Matmul, Probe, ProbeKind};
use ukembed_model::{Function, Pattern};

/// Each count of steps is tried, up to this one.
const MOST_STEPS: i64 = 8;
/// A pattern that needs more steps than that still gets this many counts.
const FEWEST_COUNTS: i64 = 4;
/// A long reduction has more elements than this.
const LONG: i64 = 1024;
/// A kernel's loop that moves by more is not taken for its reduction.
const LONGEST_STEP: i64 = 512;
/// The last fifth of an operand this large is out of the reach of 32 bits.
const HUGE_BYTES: u64 = 5 << 30;
/// Where one operand is far larger than the other, it stops here.
const MOST_BYTES: u64 = 900 << 30;
/// The reduction beside a huge size, in elements. With a shorter one, the inputs would get there
/// only when the result was larger than any GPU's memory.
const HUGE_REDUCTION: i64 = 256;
/// Each size of the typical probe. A row of that length fills whole cache lines, and shares none.
const TYPICAL: i64 = 1024;

/// They have no dynamic size. A pattern that admits none of their sizes gets none.
pub fn further(pattern: &Pattern, kernel: &Function, form: Option<&Form>) -> Vec<Probe> {
    let Ok(planner) = Planner::new(pattern, kernel, form) else { return Vec::new() };
    let mut sweep = Sweep { reduction: reduction(&planner, kernel), planner, probes: Vec::new() };
    sweep.add_reductions();
    sweep.add_ragged();
    sweep.add_huge();
    let typical = sweep.typical();
    sweep.probes.extend(typical);
    sweep.probes
}

/// The loop that the probes lengthen.
#[derive(Clone, Copy)]
struct Reduction {
    extent: usize,
    /// What the kernel takes of it at a time, which can be more than the pattern's divisor.
    step: i64,
    /// How many elements one of it is. A data-tiled op counts tiles.
    elements: i64,
}

/// The innermost reduction whose size the pattern leaves open.
fn reduction(planner: &Planner<'_>, kernel: &Function) -> Option<Reduction> {
    let space = &planner.space;
    let is_open = |extent: &usize| {
        !result_extents(planner).contains(extent) && space.extents[*extent].fixed().is_none()
    };
    let extent = (0..space.loops).rfind(is_open)?;
    let mut step = kernel.reduction_step.filter(|step| *step <= LONGEST_STEP).unwrap_or(1);
    let mut elements = 1;
    if let Matmul::Plain(_) = planner.op {
        let sizes = kernel.intrinsics.iter().filter_map(|used| used.intrinsic.sizes);
        step = sizes.fold(step, |step, sizes| step.max(sizes.k.min(LONGEST_STEP)));
    } else {
        elements = tile_depth(planner).unwrap_or(1);
    }
    Some(Reduction { extent, step: step.max(space.extents[extent].multiple), elements })
}

fn result_extents<'p>(planner: &'p Planner<'_>) -> &'p [usize] {
    planner.space.operands.values().next_back().map_or(&[], Vec::as_slice)
}

/// How many elements of the reduction one tile of a data-tiled op holds.
fn tile_depth(planner: &Planner<'_>) -> Option<i64> {
    let Matmul::DataTiled(layout) = &planner.op else { return None };
    // The first input is its counts of tiles along M and K, and then one tile.
    let inner = planner.space.operands[&0].iter().skip(2);
    let sizes = inner.map(|extent| planner.space.extents[*extent].smallest());
    Some((sizes.product::<Option<i64>>()? / layout.tile_size(0)?).max(1))
}

struct Sweep<'a> {
    planner: Planner<'a>,
    reduction: Option<Reduction>,
    probes: Vec<Probe>,
}

impl Sweep<'_> {
    /// Each wish is an extent and the size that it should reach. The others are their smallest,
    /// but none is 1 that can be more: IREE has paths of its own for that size.
    fn probe(&self, kind: ProbeKind, wishes: &[(usize, i64)]) -> Option<Probe> {
        let wishes_of = |index: usize| {
            let wish = wishes.iter().find(|(extent, _)| *extent == index);
            let largest = self.planner.space.extents[index].largest();
            match wish {
                Some((_, size)) => vec![largest.map_or(*size, |largest| largest.min(*size))],
                None if self.planner.can_be_dynamic(index) => vec![2],
                None => Vec::new(),
            }
        };
        let has_no_wish = |index| wishes.iter().all(|(extent, _)| *extent != index);
        self.planner.keeping_to_form(has_no_wish).probe(kind, wishes_of, None).ok()
    }

    fn add(&mut self, probe: Probe) {
        if self.probes.iter().all(|known| known.sizes != probe.sizes && known.kind != probe.kind) {
            self.probes.push(probe);
        }
    }

    fn add_reductions(&mut self) {
        let Some(Reduction { extent, step, elements }) = self.reduction else { return };
        let bounds = &self.planner.space.extents[extent];
        // IREE folds away a plain op's dimensions of size 1.
        let least = if let Matmul::Plain(_) = self.planner.op { 2 } else { 1 };
        let (least, mut sizes) = (bounds.at_least(least).unwrap_or(least), Vec::new());
        for step in [bounds.multiple, step] {
            let first = (least - 1) / step + 1;
            let counts = first..=MOST_STEPS.max(first.saturating_add(FEWEST_COUNTS - 1));
            sizes.extend(counts.map(|count| count.saturating_mul(step)));
        }
        if sizes.iter().all(|size| *size <= LONG / elements) {
            sizes.push(LONG / elements + 1);
        }
        sizes.sort_unstable();
        for size in sizes {
            if let Some(probe) = self.probe(ProbeKind::Reduction(size), &[(extent, size)]) {
                self.add(Probe { kind: ProbeKind::Reduction(probe.sizes[extent]), ..probe });
            }
        }
    }

    /// The tile of each tiled extent and the step of the reduction, and how many of them a ragged
    /// size goes past.
    fn units(&self) -> Vec<(usize, i64, i64)> {
        let loops = 0..self.planner.space.loops;
        let tiles = loops.filter_map(|index| Some((index, self.planner.config.tile_of(index)?, 1)));
        tiles.chain(self.reduction.map(|reduction| (reduction.extent, reduction.step, 2))).collect()
    }

    /// One in which the last tiles and the last step are nearly empty, and one in which they are
    /// nearly full.
    fn add_ragged(&mut self) {
        let (mut just_over, mut just_under, units) = (Vec::new(), Vec::new(), self.units());
        for (index, unit, count) in units.iter().copied() {
            let extent = &self.planner.space.extents[index];
            if extent.multiple % unit != 0 {
                let whole = count.max(extent.smallest().unwrap_or(1) / unit).saturating_mul(unit);
                just_over.push((index, whole.saturating_add(1)));
                just_under.push((index, whole.saturating_add((unit - extent.multiple).max(1))));
            }
        }
        let is_ragged =
            |probe: &Probe| units.iter().any(|(index, unit, _)| probe.sizes[*index] % unit != 0);
        for (kind, wishes) in [(ProbeKind::JustOver, just_over), (ProbeKind::JustUnder, just_under)]
        {
            if let Some(probe) = self.probe(kind, &wishes).filter(is_ragged) {
                self.add(probe);
            }
        }
    }

    /// As near to a cube of `TYPICAL` as the pattern admits.
    fn typical(&self) -> Option<Probe> {
        let reduction = self.reduction.map(|long| (long.extent, TYPICAL / long.elements));
        let mut wishes = Vec::from_iter(reduction);
        let small = self.probe(ProbeKind::Typical, &wishes)?;
        let space = &self.planner.space;
        for (input, other) in [(0, 1), (1, 0)] {
            let can_grow = |extent: &&usize| {
                self.planner.config.tile_of(**extent).is_some()
                    && space.extents[**extent].fixed().is_none()
                    && !space.operands[&other].contains(extent)
            };
            if let Some(extent) = space.operands[&input].iter().find(can_grow) {
                let sizes = space.operands[&input].iter().map(|extent| small.sizes[*extent]);
                let factor = (TYPICAL * TYPICAL / sizes.fold(1, i64::saturating_mul)).max(1);
                wishes.push((*extent, small.sizes[*extent].saturating_mul(factor)));
            }
        }
        self.probe(ProbeKind::Typical, &wishes).or(Some(small))
    }

    fn add_huge(&mut self) {
        for (input, kind) in [(0, ProbeKind::HugeLhs), (1, ProbeKind::HugeRhs)] {
            let extents = self.planner.space.operands[&input].iter();
            let mut parallel =
                extents.filter(|index| result_extents(&self.planner).contains(index));
            if let Some(probe) = parallel.find_map(|extent| self.huge(kind, input, *extent)) {
                self.add(probe);
            }
        }
    }

    /// Grows `extent` until the input and the result are both huge, or as far as it may go. `None`
    /// if neither is then over 4 GiB.
    fn huge(&self, kind: ProbeKind, input: usize, extent: usize) -> Option<Probe> {
        let reduction = self.reduction.map(|long| (long.extent, HUGE_REDUCTION / long.elements));
        let mut wishes = Vec::from_iter(reduction);
        let small = self.probe(kind, &wishes)?;
        let bytes = |probe: &Probe| {
            let shapes = probe.shapes();
            [input, probe.accumulator()].map(|operand| shapes[operand].bytes().unwrap_or(0))
        };
        let for_each = bytes(&small).map(|bytes| bytes / small.sizes[extent].unsigned_abs());
        let wanted = HUGE_BYTES.checked_div(for_each[0].min(for_each[1]))? + 1;
        let size = wanted.min(MOST_BYTES / for_each[0].max(for_each[1])).cast_signed();
        let tile = self.planner.config.tile_of(extent).unwrap_or(1);
        // Whole tiles, and no more than a dynamic size can be.
        wishes.push((extent, (size.min(1 << 30) / tile + 1).saturating_mul(tile)));
        self.probe(kind, &wishes).filter(|probe| bytes(probe).iter().any(|bytes| *bytes > 1 << 32))
    }
}
