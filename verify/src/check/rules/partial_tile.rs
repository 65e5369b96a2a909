//! A size that whole tiles do not cover. The kernel would read and write past the end of the last one.

use crate::check::tiles::{Dimension, dimensions};
use crate::linked::Pair;
use ukembed_diagnostics::{Diagnostic, Rule};

pub(super) fn check(pair: Pair<'_, '_>) -> Vec<Diagnostic> {
    // A tile that is larger than the op is cut down to it.
    let needs_whole_tiles = |dimension: &&Dimension| {
        dimension.size.is_some()
            && dimension.size != pair.placed.space.extents[dimension.extent].fixed()
    };
    let dimensions = dimensions(pair);
    let whole = dimensions.iter().filter(needs_whole_tiles);
    whole.filter_map(|dimension| uncovered(pair, dimension)).collect()
}

fn uncovered(pair: Pair<'_, '_>, dimension: &Dimension) -> Option<Diagnostic> {
    let placed = pair.placed;
    let tile = dimension.tile?;
    let extent = &placed.space.extents[dimension.extent];
    let smallest = [extent.smallest(), extent.second_smallest()];
    let example = smallest.into_iter().flatten().find(|size| size % tile != 0)?;
    let message =
        format!("{} may be {example}, which tiles of {tile} do not cover", dimension.name);
    let fault = pair.error(Rule::PartialTile, placed.pattern.config()?.at, message);
    Some(placed.unless_unmodelled(fault.help(format!("require it to be a multiple of {tile}"))))
}
