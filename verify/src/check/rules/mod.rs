//! One rule to a file. `docs/rules.md` has an entry for each, and `cli/tests/it/rules.rs` its cases.

use super::launch::Launch;
use super::program::{Kernel, Program, Site, targets};
use ukembed_catalog::Severity::{Error, Warning};
use ukembed_catalog::{Diagnostic, join, plural};
use ukembed_iree::model::Family;

macro_rules! rules {
    ($($(#[$doc:meta])* $list:ident: $kind:ty = [$($rule:ident),* $(,)?];)*) => {$(
        $(#[$doc])*
        pub(super) const $list: &[(&str, $kind)] = &[$(($rule::ID, $rule::check)),*];
    )*};
}

mod archs;
mod contradiction;
mod dimension_range;
mod dropped_types;
mod duplicate_function;
mod element_type;
mod empty_bounds;
mod endless_rewrite;
mod ignored_accumulator;
mod incomplete_annotation;
mod kernel_info;
mod missing_file;
mod missing_function;
mod missing_intrinsic;
mod native_arguments;
mod overlap;
mod partial_tile;
mod signature;
mod subgroup_size;
mod thread_count;
mod tile_size;
mod unknown_native;
mod unknown_op;
mod unused_kernel;
mod workgroup_memory;
mod zero_divisor;

pub(super) use kernel_info::check as check_kernel_info;
pub(super) use missing_file::merge as merge_missing_files;

type PatternRule = fn(&Site<'_>, &Program<'_>) -> Vec<Diagnostic>;
type CatalogRule = fn(&Program<'_>) -> Vec<Diagnostic>;

rules! {
    /// A pattern's own conditions make sense.
    WELL_FORMED: PatternRule = [
        unknown_native, native_arguments, unknown_op, dimension_range, zero_divisor, empty_bounds, contradiction,
    ];
    /// A pattern agrees with what it refers to.
    AGREEMENT: PatternRule = [
        endless_rewrite, incomplete_annotation, missing_file, signature, element_type, tile_size, partial_tile,
        ignored_accumulator,
    ];
    /// Files agree with each other and with their targets.
    CATALOG: CatalogRule = [
        missing_function, duplicate_function, unused_kernel, overlap, dropped_types, archs, missing_intrinsic,
        subgroup_size, thread_count, workgroup_memory,
    ];
}

pub(crate) fn ids() -> impl Iterator<Item = &'static str> + Clone {
    WELL_FORMED.iter().chain(AGREEMENT).map(|rule| rule.0).chain(CATALOG.iter().map(|rule| rule.0))
}

/// One dimension of an operand, beside the same dimension of the kernel's parameter.
struct Dimension {
    /// Such as "dimension 1 of operand 0".
    name: String,
    /// A position in `Space::extents`.
    extent: usize,
    /// `None` is dynamic.
    size: Option<i64>,
    /// What a workgroup gets of it. `None` is all.
    tile: Option<i64>,
}

/// The dimensions on which pattern and kernel can be compared, each extent and size once.
fn dimensions(site: &Site<'_>, kernel: &Kernel<'_>) -> Vec<Dimension> {
    let count = kernel.function.parameters.len();
    let tile = site.config.as_ref().and_then(|config| config.tile.as_ref());
    let Some(tile) = tile.filter(|tile| {
        site.space.loops >= tile.len() && site.pattern.operand_count.is_none_or(|n| n == count)
    }) else {
        return Vec::new();
    };
    let mut found: Vec<Dimension> = Vec::new();
    for (operand, extents) in &site.space.operands {
        // Which of the result and the accumulator is right is for `signature` to ask.
        if operand + 1 == count && signature::returns_another_type(site, kernel) {
            continue;
        }
        let Some(shape) =
            kernel.function.parameter(*operand).filter(|shape| shape.dims.len() == extents.len())
        else {
            continue;
        };
        for (dim, (extent, size)) in extents.iter().zip(shape.dims).enumerate() {
            if !found.iter().any(|known| (known.extent, known.size) == (*extent, size)) {
                let name = format!("dimension {dim} of {}", site.operand_name(*operand));
                found.push(Dimension {
                    name,
                    extent: *extent,
                    size,
                    tile: tile.get(*extent).copied().filter(|tile| *tile > 0),
                });
            }
        }
    }
    found
}
