//! The sizes that every pattern is compiled with.

use super::planner::Planner;
use crate::probe::kind::ProbeKind;
use crate::probe::shape::{Dropped, Probe};
use crate::reach::OpForm;
use ukembed_model::{Function, Pattern};

type Plan = fn(&Planner<'_>) -> Vec<Result<Probe, Dropped>>;

/// A probe that cannot be made is reported.
const PLANS: &[Plan] = &[smallest, several_tiles, dynamic, fused];

/// The basic probes. `form` is how IREE presents an op to the pattern, and is guessed where it is not
/// known. The outer error says why there can be no probe of any kind.
pub fn plan_in_form(
    pattern: &Pattern,
    kernel: &Function,
    form: Option<&OpForm>,
) -> Result<Vec<Result<Probe, Dropped>>, String> {
    let planner = Planner::new(pattern, kernel, form)?;
    let mut probes = Vec::new();
    for plan in PLANS {
        probes.append(&mut plan(&planner));
    }
    Ok(probes)
}

/// What a probe's accumulator is filled with when the pattern leaves that open.
const SOME_START: f64 = 5.0;

fn smallest(planner: &Planner<'_>) -> Vec<Result<Probe, Dropped>> {
    vec![planner.probe(ProbeKind::Smallest, &|_| Vec::new(), None)]
}

/// The second smallest reduction finds a kernel whose step is larger than the pattern's divisor.
fn several_tiles(planner: &Planner<'_>) -> Vec<Result<Probe, Dropped>> {
    let wishes = |index| [tiles(planner, index, &[3, 2]), steps(planner, index, 1)].concat();
    vec![planner.probe(ProbeKind::SeveralTiles, &wishes, Some(SOME_START))]
}

/// None if the pattern gets no op with a dynamic size. Its program also serves the further probes.
fn dynamic(planner: &Planner<'_>) -> Vec<Result<Probe, Dropped>> {
    let dynamic: Vec<_> = (0..planner.space.loops).filter(|i| planner.can_be_dynamic(*i)).collect();
    if dynamic.is_empty() {
        return Vec::new();
    }
    let wishes = |index| match dynamic.contains(&index) {
        true => [tiles(planner, index, &[2]), steps(planner, index, 3)].concat(),
        false => Vec::new(),
    };
    let start = planner.form.is_some_and(|form| form.is_filled).then_some(SOME_START);
    let probe = planner.keeping_to_form(&|_| true).probe(ProbeKind::Dynamic, &wishes, start);
    vec![probe.map(|probe| Probe { dynamic, ..probe })]
}

/// One for each consumer that the types allow. Sizes that are too large for these are too large for
/// `several-tiles`, which says so.
///
/// Where IREE makes the pattern's op by splitting a dynamic size, they have that size. It would
/// collapse a static op of that kind, along with its consumer.
fn fused(planner: &Planner<'_>) -> Vec<Result<Probe, Dropped>> {
    let split = planner.form.map_or(&[][..], |form| &form.split);
    let planner = planner.keeping_to_form(&|index| split.iter().any(|outer| outer + 1 == index));
    let wishes = |index| tiles(&planner, index, &[3, 2]);
    let mut probes = Vec::new();
    for kind in [ProbeKind::FusedTrunc, ProbeKind::FusedBias] {
        if let Ok(probe) = planner.probe(kind, &wishes, Some(SOME_START))
            && probe.consumer().is_some()
        {
            probes.push(Ok(Probe { dynamic: split.to_vec(), ..probe }));
        }
    }
    probes
}

/// The size of each of these counts of tiles, if the extent is tiled.
fn tiles(planner: &Planner<'_>, index: usize, counts: &[i64]) -> Vec<i64> {
    let Some(tile) = planner.config.tile_of(index) else { return Vec::new() };
    counts.iter().map(|count| tile.saturating_mul(*count)).collect()
}

/// The size that is `count` steps above an extent's smallest.
fn steps(planner: &Planner<'_>, index: usize, count: i64) -> Vec<i64> {
    let extent = &planner.space.extents[index];
    vec![extent.smallest().unwrap_or(1).saturating_add(extent.multiple.saturating_mul(count))]
}
