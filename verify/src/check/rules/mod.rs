//! One rule to a file, in lists by what it looks at. The order within a list means nothing.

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
mod missing_file;
mod missing_function;
mod missing_intrinsic;
mod native_arguments;
mod nested_module;
mod never_matches;
mod overlap;
mod overwritten;
mod partial_tile;
mod signature;
mod subgroup_size;
mod thread_count;
mod tile_size;
mod unimported_symbol;
mod unknown_native;
mod unknown_op;
mod unused_kernel;
mod workgroup_memory;
mod zero_divisor;

pub(super) use missing_file::merge as merge_missing_files;
pub(super) use signature::operands_correspond;

use super::context::Context;
use super::findings::RuleFinding;
use super::gpu_code::GpuCode;
use crate::linked::{Pair, PlacedFunction, PlacedPattern};
use ukembed_diagnostics::Diagnostic;
use ukembed_model::KernelInfo;

type PatternRule = fn(&PlacedPattern<'_>, &Context<'_>) -> Vec<Diagnostic>;
type InfoRule = fn(&PlacedFunction<'_>, &KernelInfo) -> Vec<Diagnostic>;
type KernelRule = fn(&PlacedFunction<'_>, &KernelInfo, &Context<'_>) -> Vec<Diagnostic>;
type PairRule = fn(Pair<'_, '_>) -> Vec<Diagnostic>;
type RivalRule = fn(&[&PlacedPattern<'_>], &Context<'_>) -> Vec<RuleFinding>;
type CatalogRule = fn(&Context<'_>) -> Vec<RuleFinding>;
type FitRule = fn(&GpuCode<'_, '_>, &Context<'_>) -> Vec<Diagnostic>;

/// A pattern's conditions make sense, and what it refers to exists.
pub(super) const PATTERN: &[PatternRule] = &[
    contradiction::check,
    dimension_range::check,
    empty_bounds::check,
    incomplete_annotation::check,
    missing_file::check,
    missing_function::check,
    native_arguments::check,
    nested_module::check,
    never_matches::check,
    unknown_native::check,
    unknown_op::check,
    zero_divisor::check,
];

/// A kernel's `archs` are targets, on which a pattern selects it.
pub(super) const ARCHS: &[KernelRule] = &[archs::check_info];

/// The rest of its `ukernel_info` makes sense. Its faults are those that a pattern can have.
pub(super) const KERNEL_INFO: &[InfoRule] = &[
    dimension_range::check_info,
    element_type::check_info,
    empty_bounds::check_info,
    incomplete_annotation::check_info,
    zero_divisor::check_info,
];

/// A data-tiled kernel takes the tiles of its layout. This needs the rest of its info to be sound.
pub(super) const LAYOUT: &[KernelRule] = &[tile_size::check_info];

/// What a pattern does agrees with what it requires. These need its conditions to be sound.
pub(super) const SOUND_PATTERN: &[PatternRule] = &[
    element_type::check_intrinsics,
    endless_rewrite::check,
    never_matches::check_unmodelled,
    tile_size::check_loop_count,
];

/// IREE can call the kernel in place of the op.
pub(super) const CALL: &[PairRule] = &[signature::check, unimported_symbol::check];

/// Each operand agrees with its parameter. These need the call to be sound.
pub(super) const OPERANDS: &[PairRule] = &[
    element_type::check,
    ignored_accumulator::check,
    tile_size::check,
    tile_size::check_has_layout,
];

/// What `check` leaves open. From `lower` up a program settles it, or the lack of one is reported.
pub(super) const BELOW_LOWER: &[PairRule] = &[tile_size::check_is_fixed];

/// Tiles cover the op. This needs the operands to agree.
pub(super) const SOUND_TILES: &[PairRule] = &[partial_tile::check];

/// Sound patterns do not get in each other's way.
pub(super) const RIVALS: &[RivalRule] = &[overlap::check, overwritten::check];

/// Files agree with each other.
pub(super) const CATALOG: &[CatalogRule] = &[
    dropped_types::check,
    duplicate_function::check,
    missing_function::check_imports,
    unused_kernel::check,
];

/// Each target has what is asked of it.
pub(super) const FIT: &[FitRule] = &[
    archs::check,
    missing_intrinsic::check,
    subgroup_size::check,
    thread_count::check,
    workgroup_memory::check,
];
