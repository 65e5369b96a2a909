//! A size that whole tiles do not cover. The kernel would read and write past the end of the last one.

use crate::check::tiles::{Dimension, dimensions};
use crate::program::Pair;
use crate::rule::PARTIAL_TILE;
use ukembed_catalog::Diagnostic;

pub(super) fn check(pair: Pair<'_, '_>) -> Vec<Diagnostic> {
    let dimensions = dimensions(pair);
    // With an operand transposed, the tests are on other loops than they were meant for.
    let is_transposed = |one: &Dimension| {
        let differs = |other: &Dimension| other.extent == one.extent && other.size != one.size;
        one.tile.is_none()
            && pair.placed.space.extents[one.extent].fixed().is_none()
            && dimensions.iter().any(differs)
    };
    if dimensions.iter().any(is_transposed) {
        return Vec::new();
    }
    // Where tile and signature differ, that is for `tile-size` to say.
    let agreed = dimensions.iter().filter(|dimension| dimension.size == dimension.tile);
    agreed.filter_map(|dimension| uncovered(pair, dimension)).collect()
}

fn uncovered(Pair { placed, kernel }: Pair<'_, '_>, dimension: &Dimension) -> Option<Diagnostic> {
    let (tile, extent) = (dimension.tile?, &placed.space.extents[dimension.extent]);
    let example = [extent.smallest(), extent.second_smallest()]
        .into_iter()
        .flatten()
        .find(|size| size % tile != 0)?;
    let message =
        format!("{} may be {example}, which tiles of {tile} do not cover", dimension.name);
    let fault =
        kernel.against_signature(placed.error(PARTIAL_TILE, placed.pattern.config()?.at, message));
    Some(placed.lacks(fault.help(format!("require it to be a multiple of {tile}"))))
}
