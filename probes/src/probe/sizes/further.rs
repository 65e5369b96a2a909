//! The probes that `run` adds to those of `lower`: more sizes, where a pattern admits them.
//!
//! To add a size, write a function that asks [`probe`] for it under a name, and list that in [`PLANS`].

use super::planner::Planner;
use crate::launch::Sample;
use crate::probe::kind::ProbeKind;
use crate::probe::shape::{Probe, ProbeOp};
use crate::reach::OpForm;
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

const PLANS: &[fn(&Planner<'_>) -> Vec<Probe>] = &[reductions, ragged, huge, typical];

/// The further probes, which have no dynamic size. Of two with the same sizes, the first stays.
pub fn further(pattern: &Pattern, kernel: &Function, form: Option<&OpForm>) -> Vec<Probe> {
    let mut probes: Vec<Probe> = Vec::new();
    let Ok(planner) = Planner::new(pattern, kernel, form) else { return probes };
    for plan in PLANS {
        for probe in plan(&planner) {
            let is_new = probes.iter().all(|it| it.sizes != probe.sizes && it.kind != probe.kind);
            // Cost is counted on the typical one, whatever other has its sizes.
            if is_new || probe.kind == ProbeKind::Typical {
                probes.push(probe);
            }
        }
    }
    probes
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
fn reduction(planner: &Planner<'_>) -> Option<Reduction> {
    let Planner { space, kernel, .. } = planner;
    let is_open = |extent: &usize| {
        !result_extents(planner).contains(extent) && space.extents[*extent].fixed().is_none()
    };
    let extent = (0..space.loops).rfind(is_open)?;
    let mut step = kernel.reduction_step.filter(|step| *step <= LONGEST_STEP).unwrap_or(1);
    let mut elements = 1;
    if let ProbeOp::Plain(_) = planner.op {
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
    let ProbeOp::DataTiled(layout) = &planner.op else { return None };
    // The first input is its counts of tiles along M and K, and then one tile.
    let inner = planner.space.operands[&0].iter().skip(2);
    let sizes = inner.map(|extent| planner.space.extents[*extent].smallest());
    Some((sizes.product::<Option<i64>>()? / layout.tile_size(0)?).max(1))
}

/// Each wish is an extent and the size that it should reach. The others are their smallest, but none
/// is 1 that can be more: IREE has paths of its own for that size.
fn probe(planner: &Planner<'_>, kind: ProbeKind, wishes: &[(usize, i64)]) -> Option<Probe> {
    let wish = |index| wishes.iter().find(|(extent, _)| *extent == index).map(|(_, size)| *size);
    let wishes_of = |index: usize| match wish(index) {
        Some(size) => vec![size.min(planner.space.extents[index].largest().unwrap_or(size))],
        None if planner.can_be_dynamic(index) => vec![2],
        None => Vec::new(),
    };
    planner.keeping_to_form(&|index| wish(index).is_none()).probe(kind, &wishes_of, None).ok()
}

/// The wish for a reduction of this many elements.
fn reduction_of(planner: &Planner<'_>, elements: i64) -> Vec<(usize, i64)> {
    Vec::from_iter(reduction(planner).map(|long| (long.extent, elements / long.elements)))
}

/// Each of the first few counts of steps, and a long one.
fn reductions(planner: &Planner<'_>) -> Vec<Probe> {
    let mut probes = Vec::new();
    let Some(Reduction { extent, step, elements }) = reduction(planner) else { return probes };
    let bounds = &planner.space.extents[extent];
    // IREE folds away a plain op's dimensions of size 1.
    let least = if let ProbeOp::Plain(_) = planner.op { 2 } else { 1 };
    let least = bounds.at_least(least).unwrap_or(least);
    let mut sizes: Vec<i64> = Vec::new();
    for step in [bounds.multiple, step] {
        let first = (least - 1) / step + 1;
        for count in first..=MOST_STEPS.max(first.saturating_add(FEWEST_COUNTS - 1)) {
            let size = count.saturating_mul(step);
            sizes.insert(sizes.partition_point(|smaller| *smaller < size), size);
        }
    }
    if sizes.iter().all(|size| *size <= LONG / elements) {
        sizes.push(LONG / elements + 1);
    }
    for size in sizes {
        if let Some(probe) = probe(planner, ProbeKind::Reduction(size), &[(extent, size)]) {
            probes.push(Probe { kind: ProbeKind::Reduction(probe.sizes[extent]), ..probe });
        }
    }
    probes
}

/// One in which the last tiles and the last step are nearly empty, and one in which they are nearly full.
fn ragged(planner: &Planner<'_>) -> Vec<Probe> {
    // The tile of each tiled extent and the step of the reduction, and how many of them to go past.
    let mut units = Vec::new();
    for index in 0..planner.space.loops {
        units.extend(planner.config.tile_of(index).map(|tile| (index, tile, 1)));
    }
    units.extend(reduction(planner).map(|reduction| (reduction.extent, reduction.step, 2)));
    let mut just_over = Vec::new();
    let mut just_under = Vec::new();
    for &(index, unit, count) in &units {
        let extent = &planner.space.extents[index];
        if extent.multiple % unit != 0 {
            let whole = (extent.smallest().unwrap_or(1) / unit).max(count).saturating_mul(unit);
            just_over.push((index, whole.saturating_add(1)));
            just_under.push((index, whole.saturating_add((unit - extent.multiple).max(1))));
        }
    }
    let mut probes = Vec::new();
    for (name, wishes) in [("just-over", just_over), ("just-under", just_under)] {
        probes.extend(probe(planner, ProbeKind::Named(name, Sample::Corners), &wishes));
    }
    probes.retain(|probe| units.iter().any(|(index, unit, _)| probe.sizes[*index] % unit != 0));
    probes
}

/// As near to a cube of `TYPICAL` as the pattern admits.
fn typical(planner: &Planner<'_>) -> Vec<Probe> {
    let mut wishes = reduction_of(planner, TYPICAL);
    let Some(small) = probe(planner, ProbeKind::Typical, &wishes) else { return Vec::new() };
    let space = &planner.space;
    for (input, other) in [(0, 1), (1, 0)] {
        let can_grow = |extent: &&usize| {
            planner.config.tile_of(**extent).is_some()
                && space.extents[**extent].fixed().is_none()
                && !space.operands[&other].contains(extent)
        };
        if let Some(extent) = space.operands[&input].iter().find(can_grow) {
            let sizes = space.operands[&input].iter().map(|extent| small.sizes[*extent]);
            let factor = (TYPICAL * TYPICAL / sizes.fold(1, i64::saturating_mul)).max(1);
            wishes.push((*extent, small.sizes[*extent].saturating_mul(factor)));
        }
    }
    vec![probe(planner, ProbeKind::Typical, &wishes).unwrap_or(small)]
}

/// One for each input, in which it or the result is over 4 GiB.
fn huge(planner: &Planner<'_>) -> Vec<Probe> {
    let mut probes = Vec::new();
    for (input, name) in [(0, "huge-lhs"), (1, "huge-rhs")] {
        let kind = ProbeKind::Named(name, Sample::Last);
        let extents = planner.space.operands[&input].iter();
        let mut parallel = extents.filter(|index| result_extents(planner).contains(index));
        probes.extend(parallel.find_map(|extent| huge_along(planner, kind, input, *extent)));
    }
    probes
}

/// Grows `extent` until the input and the result are both huge, or as far as it may go. `None` if
/// neither is then over 4 GiB.
fn huge_along(
    planner: &Planner<'_>,
    kind: ProbeKind,
    input: usize,
    extent: usize,
) -> Option<Probe> {
    let mut wishes = reduction_of(planner, HUGE_REDUCTION);
    let small = probe(planner, kind, &wishes)?;
    let bytes = |probe: &Probe| {
        let shapes = probe.shapes();
        [input, probe.accumulator()].map(|operand| shapes[operand].bytes().unwrap_or(0))
    };
    let for_each = bytes(&small).map(|bytes| bytes / small.sizes[extent].unsigned_abs());
    let wanted = HUGE_BYTES.checked_div(for_each[0].min(for_each[1]))? + 1;
    let size = wanted.min(MOST_BYTES / for_each[0].max(for_each[1])).cast_signed();
    let tile = planner.config.tile_of(extent).unwrap_or(1);
    // Whole tiles, and no more than a dynamic size can be.
    wishes.push((extent, (size.min(1 << 30) / tile + 1).saturating_mul(tile)));
    probe(planner, kind, &wishes).filter(|probe| bytes(probe).iter().any(|bytes| *bytes > 1 << 32))
}
