//! The sizes of an example: whole tiles, as far as the pattern admits them.

use crate::mlir::Tensor;
use ukembed_model::{AffineMap, Bounds, Config, Contraction, Dag, Extent, Pattern, Space};

/// For a loop that nothing tiles: a usual size of an attention's head, and whole intrinsics.
const UNTILED: i64 = 64;
/// For a convolution's filter.
const WINDOW: i64 = 3;
/// An inner tile of up to this may count intrinsics, and not elements.
const MOST_INTRINSICS: i64 = 16;

/// The type of each operand.
pub(super) fn of_contraction(
    contraction: &Contraction,
    pattern: &Pattern,
    space: &Space,
    tiles: i64,
) -> Option<Vec<Tensor>> {
    let loops =
        of_loops(&space.extents[..space.loops], &contraction.maps, pattern.config(), tiles)?;
    let mut operands = Vec::new();
    for (operand, map) in contraction.maps.iter().enumerate() {
        let mut sizes = map.operand_sizes(&loops)?;
        // The input of a convolution may be larger than its windows need.
        for (size, extent) in sizes.iter_mut().zip(space.operands.get(&operand)?) {
            *size = space.extents[*extent].at_least(*size)?;
        }
        operands.push(Tensor::fixed(&sizes, contraction.element(operand)?));
    }
    Some(operands)
}

/// For each of the root's operands, its sizes. Empty if the root has no maps that tell them.
pub(super) fn of_dag(dag: &Dag, pattern: &Pattern, space: &Space, tiles: i64) -> Vec<Vec<i64>> {
    let mut extents = vec![Extent::default(); dag.maps.first().map_or(0, |map| map.loops)];
    for (operand, (map, (_, stated))) in dag.maps.iter().zip(&dag.operands).enumerate() {
        for (dim, index) in map.results.iter().enumerate() {
            let Some(extent) = index.and_then(|index| extents.get_mut(index)) else { continue };
            if let Some(size) = stated.shape.as_ref().and_then(|shape| *shape.dims.get(dim)?) {
                *extent = extent.meet(&Bounds::exactly(size).into());
            }
            if let Some(tested) = space.operands.get(&operand).and_then(|dims| dims.get(dim)) {
                *extent = extent.meet(&space.extents[*tested]);
            }
        }
    }
    let sizes = || {
        let loops = of_loops(&extents, &dag.maps, pattern.config(), tiles)?;
        dag.maps.iter().map(|map| map.operand_sizes(&loops)).collect::<Option<_>>()
    };
    sizes().unwrap_or_default()
}

fn of_loops(
    extents: &[Extent],
    maps: &[AffineMap],
    config: Option<&Config>,
    tiles: i64,
) -> Option<Vec<i64>> {
    let mut sizes = Vec::new();
    for (index, extent) in extents.iter().enumerate() {
        let wish = if is_window(index, maps) { WINDOW } else { whole_tiles(index, config, tiles) };
        let of_whole_tiles =
            extent.meet(&Bounds { multiple: Some(wish), ..Bounds::default() }.into());
        sizes.push(of_whole_tiles.smallest().or(extent.at_least(wish)).or(extent.largest())?);
    }
    Some(sizes)
}

/// Such a loop indexes the first operand only within a sum, and does not index the last.
fn is_window(index: usize, maps: &[AffineMap]) -> bool {
    let [input, _, output] = maps else { return false };
    input.results.contains(&None)
        && [input, output].iter().all(|map| !map.results.contains(&Some(index)))
}

fn whole_tiles(index: usize, config: Option<&Config>, tiles: i64) -> i64 {
    let inner =
        |config: &Config| config.inner_tiles.iter().filter_map(|it| it.get(index)).copied().max();
    match (config.and_then(|config| config.tile_of(index)), config.and_then(inner)) {
        (Some(tile), _) => tile.saturating_mul(tiles),
        (None, Some(step @ 1..=MOST_INTRINSICS)) => step * UNTILED * tiles,
        (None, Some(step @ 1..)) => step.saturating_mul(tiles),
        (None, _) => UNTILED,
    }
}
