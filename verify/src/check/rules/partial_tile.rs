//! A size that whole tiles do not cover. The kernel would read and write past the end of the last one.

use super::*;

pub(super) const ID: &str = "partial-tile";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for kernel in &site.kernels {
        let dimensions = dimensions(site, kernel);
        // With an operand transposed, the tests are on other loops than they were meant for.
        let is_transposed = |one: &Dimension| {
            let differs = |other: &Dimension| other.extent == one.extent && other.size != one.size;
            one.tile.is_none()
                && site.space.extents[one.extent].fixed().is_none()
                && dimensions.iter().any(differs)
        };
        if dimensions.iter().any(is_transposed) {
            continue;
        }
        // Where tile and signature differ, `tile-size` has said so.
        for dimension in dimensions.iter().filter(|dimension| dimension.size == dimension.tile) {
            let (Some(tile), Some(config)) = (dimension.tile, &site.config) else { continue };
            let extent = &site.space.extents[dimension.extent];
            let Some(example) = [extent.smallest(), extent.next()]
                .into_iter()
                .flatten()
                .find(|size| size % tile != 0)
            else {
                continue;
            };
            let message =
                format!("{} may be {example}, which tiles of {tile} do not cover", dimension.name);
            let fault = kernel.signature(site.error(ID, config.at, message));
            faults.extend(site.lacks(fault.help(format!("require it to be a multiple of {tile}"))));
        }
    }
    faults
}
