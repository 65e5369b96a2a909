//! Tile sizes that give the kernel something other than the shapes in its signature.

use super::*;

pub(super) const ID: &str = "tile-size";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let loops = site.space.loops;
    let tile = site.config.as_ref().and_then(|config| Some((config.tile.as_ref()?, config.at)));
    if let Some((tile, at)) = tile.filter(|(tile, _)| loops > 0 && tile.len() > loops) {
        let message = format!(
            "`workgroup` has {}, and the op has {}",
            plural(tile.len(), "size"),
            plural(loops, "loop")
        );
        return vec![
            site.error(ID, at, message)
                .help("give one size for each loop, with 0 for one that is not tiled"),
        ];
    }
    let finding = |kernel: &Kernel<'_>| {
        let (name, selected) = (kernel.name(), site.pattern.kernel()?.at);
        let Some((_, at)) = tile.filter(|_| loops > 0) else {
            let why = if loops == 0 {
                "the pattern does not fix the op's loops"
            } else {
                "the pattern sets no `workgroup` tile"
            };
            let unchecked =
                site.unchecked(selected, format!("cannot check the tile sizes of `{name}`: {why}"));
            return (!site.is_faulty).then_some(unchecked);
        };
        dimensions(site, kernel).into_iter().find_map(
            |Dimension { name: dimension, extent, size, tile }| {
                let (size, extent) = (size?, &site.space.extents[extent]);
                let fault = |at, given: String| {
                    kernel
                        .signature(site.error(
                            ID,
                            at,
                            format!("{dimension} {given}, and `{name}` takes {size}"),
                        ))
                        .help("make the tile sizes and the kernel's signature agree")
                };
                // A tile that is larger than the op is cut down to it.
                match (tile, extent.fixed()) {
                    (Some(tile), fixed) => (tile.min(fixed.unwrap_or(tile)) != size)
                        .then(|| fault(at, format!("is tiled by {tile}"))),
                    (None, Some(fixed)) => (fixed != size).then(|| {
                        fault(extent.sources.last().copied().unwrap_or(at), format!("is {fixed}"))
                    }),
                    (None, None) => {
                        site.lacks(fault(at, "is not tiled and may have any size".into()))
                    }
                }
            },
        )
    };
    site.kernels.iter().filter_map(finding).collect()
}
