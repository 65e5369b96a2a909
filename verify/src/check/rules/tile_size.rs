//! Tile sizes, or a data-tiled layout, that give the kernel other shapes than those in its signature.

use crate::check::context::Context;
use crate::check::tiles::{Dimension, dimensions};
use crate::linked::{Pair, PlacedFunction, PlacedPattern};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, plural};
use ukembed_iree::TileFit;
use ukembed_model::{IntrinsicFamily, KernelInfo, Layout, OpKind};

pub(super) fn check_loop_count(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let Some(config) = placed.pattern.config() else { return Vec::new() };
    let sizes = config.tile.as_ref().map_or(0, Vec::len);
    let loops = placed.space.loops;
    if loops == 0 || sizes <= loops {
        return Vec::new();
    }
    let message = format!(
        "`workgroup` has {}, and the op has {}",
        plural(sizes, "size"),
        plural(loops, "loop")
    );
    let fault = placed.error(Rule::TileSize, config.at, message);
    vec![fault.help("give one size for each loop, with 0 for one that is not tiled")]
}

/// Why the pattern does not say what its kernel gets, if it does not.
fn why_open(placed: &PlacedPattern<'_>) -> Option<&'static str> {
    if placed.space.loops == 0 {
        Some("the pattern does not fix the op's loops")
    } else if placed.pattern.config().is_none_or(|config| config.tile.is_none()) {
        Some("the pattern sets no `workgroup` tile")
    } else {
        None
    }
}

pub(super) fn check(pair: Pair<'_, '_>) -> Vec<Diagnostic> {
    if why_open(pair.placed).is_some() {
        return Vec::new();
    }
    Vec::from_iter(dimensions(pair).iter().find_map(|dimension| other_size(pair, dimension)))
}

pub(super) fn check_is_fixed(pair @ Pair { placed, kernel }: Pair<'_, '_>) -> Vec<Diagnostic> {
    let Some(why) = why_open(placed) else { return Vec::new() };
    let message = format!("cannot check the tile sizes of `{}`: {why}", kernel.name());
    let help = "`ukembed verify` checks them by compiling the kernel, if a program under `[probes]` has its op";
    let mut finding = pair.unchecked(pair.selected_at(), message).help(help);
    // PDL has no way to state the loops of an op that is no contraction.
    if placed.space.loops == 0 {
        finding.severity = Severity::Note;
    }
    vec![finding]
}

/// With no layout of the kernel's own, an op has its tiles only if IREE happens to choose them.
pub(super) fn check_has_layout(pair @ Pair { placed, kernel }: Pair<'_, '_>) -> Vec<Diagnostic> {
    let has_layout = kernel.function.info.as_ref().is_some_and(|info| info.layout.is_some());
    if has_layout || placed.pattern.root_kind() != Some(OpKind::DataTiled) {
        return Vec::new();
    }
    let message = format!(
        "cannot tell whether any op gets the tiles of `{}`: it has no `ukernel_info` with a data-tiled `mma`",
        kernel.name()
    );
    vec![placed.finding(Severity::Note, Rule::Unchecked, pair.selected_at(), message)]
}

fn other_size(pair: Pair<'_, '_>, dimension: &Dimension) -> Option<Diagnostic> {
    let Pair { placed, kernel } = pair;
    let size = dimension.size?;
    let extent = &placed.space.extents[dimension.extent];
    let at = placed.pattern.config()?.at;
    let fault = |at, given: &str| {
        let message = format!("{} {given}, and `{}` takes {size}", dimension.name, kernel.name());
        let fault = pair.error(Rule::TileSize, at, message);
        fault.help("make the tile sizes and the kernel's signature agree")
    };
    match (dimension.tile, extent.fixed()) {
        // A tile that is larger than the op is cut down to it.
        (Some(tile), fixed) if tile.min(fixed.unwrap_or(tile)) != size => {
            Some(fault(at, &format!("is tiled by {tile}")))
        }
        (None, Some(fixed)) if fixed != size => {
            let at = extent.sources.last().map_or(at, |id| placed.pattern.place_of(*id));
            Some(fault(at, &format!("is {fixed}")))
        }
        (None, None) => {
            Some(placed.unless_unmodelled(fault(at, "is not tiled and may have any size")))
        }
        _ => None,
    }
}

pub(super) fn check_info(
    kernel: &PlacedFunction<'_>,
    info: &KernelInfo,
    context: &Context<'_>,
) -> Vec<Diagnostic> {
    let (Some(layout), name) = (&info.layout, kernel.name()) else { return Vec::new() };
    let unchecked = |severity, why: &str| {
        let message = format!("cannot check that `{name}` takes the tiles of its layout");
        vec![kernel.finding(severity, Rule::Unchecked, kernel.function.at, message).note(why)]
    };
    if layout.types.as_ref().is_some_and(|types| !kernel.function.takes(types)) {
        return unchecked(Severity::Warning, "the layout is for other element types");
    }
    let detail = match (&context.answers.tile_fits[kernel.id], other_shape(kernel, layout)) {
        (Some(TileFit::Unanswered(said)), _) => return unchecked(Severity::Warning, said),
        (Some(TileFit::Differs(said)), _) => Some(format!("IREE says: {said}")),
        (None, None) => return unchecked(Severity::Note, "it leaves a size of a tile open"),
        (Some(TileFit::Fits) | None, difference) => difference,
    };
    let Some(detail) = detail else { return Vec::new() };
    let message = format!("`{name}` takes other tiles than the `mma` of its `ukernel_info` gives");
    let help = "correct the counts of intrinsics and subgroups there, or the kernel's types";
    vec![kernel.error(Rule::TileSize, message).note(detail).help(help)]
}

/// What IREE's verifier is not asked about, or passes over.
fn other_shape(kernel: &PlacedFunction<'_>, layout: &Layout) -> Option<String> {
    let operands = layout.outer_loops();
    let taken = kernel.function.parameters.len();
    if operands.len() != taken {
        let wanted = plural(operands.len(), "operand");
        return Some(format!("the layout is for {wanted}, and it takes {taken}"));
    }
    // IREE leaves each dimension of size 1 out of an MFMA's tile.
    let is_mfma =
        matches!(layout.intrinsic.family, IntrinsicFamily::Mfma | IntrinsicFamily::ScaledMfma);
    operands.iter().enumerate().find_map(|(operand, outer)| {
        match kernel.function.parameter_shape(operand)?.dims.get(outer.len()..) {
            None | Some([]) => Some(format!("operand {operand} has no dimensions for a tile")),
            Some(tile) if is_mfma && layout.sizes.is_some() && tile.contains(&Some(1)) => {
                Some(format!("the tile of operand {operand} has a dimension of size 1, and the layout gives none"))
            }
            Some(_) => None,
        }
    })
}
