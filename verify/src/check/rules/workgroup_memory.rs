//! More workgroup memory than the target has.

use super::*;
use crate::report::UNCHECKED;
use ukembed_iree::ir::Loc;
use ukembed_iree::model::Extent;

pub(super) const ID: &str = "workgroup-memory";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for launch in program.launches() {
        let allocations: Vec<_> = match launch {
            Launch::Pattern(site) => promoted(site).into_iter().collect(),
            _ => launch
                .functions(program)
                .iter()
                .flat_map(|function| function.allocations.clone())
                .collect(),
        };
        let Some((_, largest)) = allocations.iter().max() else { continue };
        let needed =
            allocations.iter().filter_map(|(bytes, _)| *bytes).fold(0, u64::saturating_add);
        let found = launch.fit(program, (Error, ID, *largest), |_, facts| {
            let has = facts.workgroup_memory;
            (needed > has)
                .then(|| format!("a workgroup has {has} bytes of memory, and this needs {needed}"))
        });
        findings.extend(found.into_iter().map(|fault| fault.help("stage smaller tiles")));
        findings.extend(allocations.iter().filter(|(bytes, _)| bytes.is_none()).map(|(_, at)| {
            launch.finding(
                Warning,
                UNCHECKED,
                *at,
                "the size of this workgroup memory is not static".into(),
            )
        }));
    }
    findings
}

/// The least that IREE's own code generation stages for a configuration with no kernel.
fn promoted(site: &Site<'_>) -> Option<(Option<u64>, Loc)> {
    let family = site.pattern.family();
    // A convolution's tiles may be for the matmul that IREE turns it into.
    let is_direct = site.pattern.kernel().is_none() && family != Some(Family::Convolution);
    let config = site.config.as_ref().filter(|_| is_direct)?;
    let size = |(i, extent): (usize, &Extent)| {
        let levels = config.tile.iter().chain([&config.reduction_tile]).chain(&config.other_tiles);
        let tile = levels.filter_map(|tile| tile.get(i).copied()).filter(|tile| *tile > 0).min();
        // A loop that nothing tiles is staged whole.
        let whole = extent.smallest().filter(|_| config.tile.is_some() && i < site.space.loops);
        Some(tile.or(whole).unwrap_or(1).min(extent.max.unwrap_or(i64::MAX)).max(1))
    };
    let sizes: Vec<_> = site.space.extents.iter().enumerate().map(size).collect();
    let staged = config
        .promoted
        .iter()
        .filter_map(|operand| site.space.shape(*operand as usize, &sizes)?.bytes());
    // Attention's two matmuls run in turn, and may share their memory.
    let is_shared = family == Some(Family::Attention);
    let bytes = if is_shared { staged.max() } else { staged.reduce(u64::saturating_add) };
    Some((Some(bytes?), config.at))
}
