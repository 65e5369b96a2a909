//! More workgroup memory than the target has.

use super::*;
use crate::report::UNCHECKED;
use ukembed_iree::ir::Loc;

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
    let config = site.config.as_ref().filter(|_| site.pattern.descriptor().is_none())?;
    let tile = |i: usize| {
        config
            .tile
            .iter()
            .chain([&config.reduction_tile])
            .filter_map(|tile| tile.get(i).copied())
            .max()
    };
    let extents = site.space.extents.iter().enumerate();
    let sizes: Vec<_> = extents
        .map(|(i, extent)| Some(tile(i).unwrap_or(1).min(extent.max.unwrap_or(i64::MAX)).max(1)))
        .collect();
    let staged = config
        .promoted
        .iter()
        .filter_map(|operand| site.space.shape(*operand as usize, &sizes)?.bytes());
    Some((Some(staged.reduce(u64::saturating_add)?), config.at))
}
