//! The dimensions of an op's operands, beside those of its kernel's parameters.

use crate::linked::Pair;

pub(super) struct Dimension {
    /// Such as "dimension 1 of operand 0".
    pub name: String,
    /// A position in `Space::extents`.
    pub extent: usize,
    /// What the kernel takes. `None` is dynamic.
    pub size: Option<i64>,
    /// What a workgroup gets. `None` is all.
    pub tile: Option<i64>,
}

/// Those on which pattern and kernel can be compared, each extent and size once.
pub(super) fn dimensions(Pair { placed, kernel }: Pair<'_, '_>) -> Vec<Dimension> {
    let mut found: Vec<Dimension> = Vec::new();
    let Some(config) = placed.pattern.config() else { return found };
    if config.tile.as_ref().is_none_or(|tile| tile.len() > placed.space.loops) {
        return found;
    }
    for (&operand, extents) in &placed.space.operands {
        let Some(shape) = kernel.function.parameter_shape(operand) else { continue };
        for (dim, (&extent, &size)) in extents.iter().zip(&shape.dims).enumerate() {
            if !found.iter().any(|known| (known.extent, known.size) == (extent, size)) {
                let name = format!("dimension {dim} of {}", placed.operand_name(operand));
                found.push(Dimension { name, extent, size, tile: config.tile_of(extent) });
            }
        }
    }
    found
}
