//! More workgroup memory than the target has.

use crate::check::context::{Context, with_help};
use crate::check::gpu_code::{GpuCode, Parts};
use crate::linked::PlacedPattern;
use ukembed_diagnostics::{Diagnostic, Rule, Severity};
use ukembed_model::{Allocation, Config, Family, Space};

pub(super) fn check(code: &GpuCode<'_, '_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut allocations = Vec::new();
    if let Parts::Pattern(placed) = code.parts {
        allocations.extend(promoted(placed));
    }
    for function in &code.functions {
        allocations.extend_from_slice(&function.allocations);
    }
    let Some(largest) = allocations.iter().max_by_key(|allocation| allocation.bytes) else {
        return Vec::new();
    };
    let needed =
        allocations.iter().filter_map(|allocation| allocation.bytes).fold(0, u64::saturating_add);
    let faults =
        context.errors_by_processor(code, Rule::WorkgroupMemory, largest.at, &|_, facts| {
            let has = facts.workgroup_memory;
            (needed > has)
                .then(|| format!("a workgroup has {has} bytes of memory, and this needs {needed}"))
        });
    let mut findings = with_help(faults, "stage smaller tiles");
    for allocation in allocations.iter().filter(|allocation| allocation.bytes.is_none()) {
        let message = "the size of this workgroup memory is not static".into();
        findings.push(code.finding(Severity::Warning, Rule::Unchecked, allocation.at, message));
    }
    findings
}

/// The least that IREE's own code generation stages for a configuration with no kernel.
fn promoted(placed: &PlacedPattern<'_>) -> Option<Allocation> {
    let config = placed.pattern.config()?;
    let family = placed.pattern.family();
    let space = &placed.space;
    // A convolution's tiles may be for the matmul that IREE turns it into.
    if placed.pattern.kernel().is_some() || family == Some(Family::Convolution) {
        return None;
    }
    let sizes: Vec<_> =
        (0..space.extents.len()).map(|index| Some(staged_size(config, space, index))).collect();
    let shapes = config.promoted.iter().filter_map(|it| space.shape(*it as usize, &sizes));
    let staged = shapes.filter_map(|shape| shape.bytes());
    // Attention's two matmuls run in turn, and may share their memory.
    let bytes = match family {
        Some(Family::Attention) => staged.max(),
        _ => staged.reduce(u64::saturating_add),
    };
    Some(Allocation { bytes: Some(bytes?), rows: None, at: config.at })
}

fn staged_size(config: &Config, space: &Space, index: usize) -> i64 {
    let extent = &space.extents[index];
    let tiles =
        config.tile.iter().chain(&config.inner_tiles).filter_map(|tile| tile.get(index).copied());
    let size = match tiles.filter(|size| *size > 0).min() {
        Some(tile) => tile,
        // A loop that nothing tiles is staged whole.
        None if config.tile.is_some() && index < space.loops => extent.smallest().unwrap_or(1),
        None => 1,
    };
    size.min(extent.max.unwrap_or(i64::MAX)).max(1)
}
